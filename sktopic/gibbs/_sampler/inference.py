"""Topic shares of new documents, with the topics held fixed."""

import numpy as np
from numpy.typing import NDArray

from sktopic._data.counts import Chunk, Counts
from sktopic._data.rows import row_seeds
from sktopic._utils.memory import require_memory
from sktopic._utils.progress import progress_bar
from sktopic._utils.threads import Team
from sktopic.gibbs._kernels import load_kernels
from sktopic.gibbs._sampler.modifiers import Modifiers

BURN_IN_SHARE = 0.2
ENTRIES_PER_TASK = 2**14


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
    if components.shape != (len(alpha), counts.shape[1]):  # the kernel would read past its end
        raise ValueError(
            f"components_ has the shape {components.shape}, but the model has {len(alpha):,} "
            f"topics and {counts.shape[1]:,} words. Leave its shape as `fit` made it."
        )
    longest = int(counts.doc_lengths.max(initial=0))
    require_memory(6 * longest, f"A document of {longest:,} tokens", "Split it.")
    n_burn_in = int(BURN_IN_SHARE * n_sweeps)
    expected = np.zeros((counts.shape[0], len(alpha)))
    kernels, used = load_kernels(), counts.used_columns()
    require_memory(
        4 * len(used) * len(alpha),
        f"A copy of the topics for {len(used):,} words",
        "Transform the documents in batches, which gives the same rows.",
    )
    places, word_topic = kernels.gather_words(np.asarray(components, dtype=np.float64), used)

    def sample(chunk: Chunk) -> None:
        rows, indptr, columns, repeats = chunk = chunk.sorted()
        kernels.Inference(
            chunk,
            places,
            word_topic,
            *modifiers.for_inference(rows, counts.doc_lengths, alpha),
            expected[rows],
            n_burn_in,
            n_sweeps,
            row_seeds(indptr, columns, repeats, seed),
        ).run(team.cancelled)
        expected[rows] /= n_sweeps - n_burn_in
        bar.update(len(indptr) - 1)

    with progress_bar(len(expected), "Inferring", "document", verbose) as bar:
        team.map(sample, counts.chunks(size=ENTRIES_PER_TASK))
    return expected


def add_prior_and_normalize(
    expected: NDArray[np.float64], prior: float | NDArray[np.float64], axis: int
) -> NDArray[np.float64]:
    """Turn expected counts into the mean of their Dirichlet posterior, in place."""
    expected += prior
    expected /= expected.sum(axis=axis, keepdims=True)
    return expected
