"""Spectral initialisation: every token starts in the topic of its document's cluster."""

import numpy as np
from numpy.typing import NDArray

from sktopic.gibbs._sampler.chain import ChainState
from sktopic.gibbs._sampler.grid import Grid


def first_state(
    grid: Grid, clusters: NDArray[np.uint16] | None, n_topics: int, seed: int
) -> ChainState:
    """Give each token its document's cluster, or else a topic at random."""
    if clusters is None:
        return ChainState.random(grid, n_topics, seed)
    grid.topics[:] = clusters[grid.docs]
    return ChainState(grid.export_topics(), n_topics, 0, seed, grid.fingerprint)
