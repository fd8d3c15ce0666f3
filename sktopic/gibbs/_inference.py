"""Topic shares of new documents, with the topics held fixed."""

import numpy as np
from numpy.typing import NDArray

from sktopic._counts import Chunk, Counts, offsets
from sktopic._memory import require_memory
from sktopic._progress import progress_bar
from sktopic._rows import row_seeds
from sktopic._threads import Team
from sktopic.gibbs._modifiers import Modifiers
from sktopic.gibbs._tables import padded_floats
from sktopic.gibbs.kernels import load_kernels

BURN_IN_SHARE = 0.2
ENTRIES_PER_TASK = 2**14
MOST_FLOATS_PER_TASK = 2**23  # of the topics' probabilities for a task's words


def infer_counts(
    counts: Counts,
    components: NDArray[np.float64],
    alpha: NDArray[np.float64],
    modifiers: Modifiers,
    n_sweeps: int,
    seed: int,
    team: Team,
    verbose: bool,
) -> NDArray[np.float64]:
    """Return each document's expected number of tokens of each topic."""
    longest = int(counts.doc_lengths.max(initial=0))
    require_memory(6 * longest, f"A document of {longest:,} tokens", "Split it.")
    n_burn_in = int(BURN_IN_SHARE * n_sweeps)
    expected = np.zeros((counts.shape[0], len(alpha)))

    def sample(chunk: Chunk) -> None:
        rows, indptr, columns, repeats = chunk.sorted()
        used, words = np.unique(columns, return_inverse=True)
        load_kernels().Inference(
            offsets(counts.doc_lengths[rows]),
            np.repeat(words.astype(np.int32), repeats),
            padded_floats(components.T[used]),
            *modifiers.for_inference(rows, counts.doc_lengths, alpha),
            expected[rows],
            n_burn_in,
            n_sweeps,
            row_seeds(indptr, columns, repeats, seed),
        ).run(team.cancelled)
        expected[rows] /= n_sweeps - n_burn_in
        bar.update(len(indptr) - 1)

    size = min(ENTRIES_PER_TASK, MOST_FLOATS_PER_TASK // len(alpha))
    with progress_bar(len(expected), "Inferring", "document", verbose) as bar:
        team.map(sample, counts.chunks(size=size))
    return expected


def add_prior_and_normalize(
    expected: NDArray[np.float64], prior: float | NDArray[np.float64], axis: int
) -> NDArray[np.float64]:
    """Turn expected counts into the mean of their Dirichlet posterior, in place."""
    expected += prior
    expected /= expected.sum(axis=axis, keepdims=True)
    return expected
