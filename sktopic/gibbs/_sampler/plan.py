"""Deciding how a corpus is sampled, and whether it can be, before anything large is allocated."""

import numpy as np
from numpy.typing import NDArray

from sktopic._data.counts import MAX_COUNT, Counts
from sktopic._utils.memory import require_memory
from sktopic.gibbs._sampler.grid import BYTES_PER_TOKEN, SamplingPlan
from sktopic.gibbs._sampler.tables import table_kinds

DEFAULT_N_TOPICS = 10
MAX_TOPICS = 2**16 - 1
LEAST_PRIOR, MOST_PRIOR = 1e-30, 1e30  # what single precision can carry
MAX_TOKENS = 2**40

FEWEST_TOPICS_FOR_SPARSE = 160

# Topic totals are delayed only where one token, or one batch, hardly moves them.
FEWEST_TOKENS_TO_DELAY = 2**15
FEWEST_TOKENS_A_TOPIC_TO_DELAY = 100  # for the dense sampler, which has all totals delayed

# The grid's side doubles at each of these numbers of tokens. It caps the threads that can
# be used, but a finer grid has shorter rounds and visits each document more often. A visit
# costs the sparse sampler two passes over the document's topics, so its steps come later.
DENSE_GRID_STEPS = (2**15, 2**17, 2**18, 3 * 2**18, 2**24, 2**28)
SPARSE_GRID_STEPS = (2**15, 2**18, 2**19, 2**22, 2**25, 2**28)


def plan(
    counts: Counts,
    word_totals: NDArray[np.int64],
    n_topics: int,
    sampler: str,
    coupled: bool = False,
) -> SamplingPlan:
    """Choose a layout from the data alone, or refuse data that exceeds a limit."""
    n_tokens = counts.n_tokens
    check_limits(word_totals)
    sparse, is_small = is_sparse(sampler, n_topics, n_tokens), n_tokens < FEWEST_TOKENS_TO_DELAY
    exact = is_small or (not sparse and n_tokens < FEWEST_TOKENS_A_TOPIC_TO_DELAY * n_topics)
    doublings = sum(
        n_tokens >= step for step in (SPARSE_GRID_STEPS if sparse else DENSE_GRID_STEPS)
    )
    # Documents that read their neighbours' counts cannot be sampled in parallel.
    n_blocks = 1 if exact or coupled else 2**doublings
    layout = SamplingPlan(sparse, n_blocks, exact)
    require_memory(
        _peak_bytes(layout, counts.doc_lengths, word_totals, n_topics),
        f"Fitting {n_topics:,} topics to {counts.shape[0]:,} documents, "
        f"{counts.shape[1]:,} words and {n_tokens:,} tokens",
        "Use fewer topics, a smaller vocabulary or a sample of the documents.",
    )
    return layout


def is_sparse(sampler: str, n_topics: int, n_tokens: int) -> bool:
    """Tell whether the sparse sampler is used."""
    if sampler != "auto":
        return sampler == "sparse"
    # A small corpus gets exact draws, which cost either sampler all topics.
    return n_topics >= FEWEST_TOPICS_FOR_SPARSE and n_tokens >= FEWEST_TOKENS_TO_DELAY


def check_limits(word_totals: NDArray[np.int64]) -> None:
    """Refuse a corpus that the counters cannot hold."""
    if (n_tokens := int(word_totals.sum())) > MAX_TOKENS:
        raise ValueError(
            f"X has {n_tokens:,} tokens, too large a number: the limit is {MAX_TOKENS:,}. "
            "Use a sample of the documents."
        )
    if word_totals.max() > MAX_COUNT:
        raise ValueError(
            f"The word in column {word_totals.argmax()} has {word_totals.max():,} tokens, too "
            f"large for the counters, whose limit is {MAX_COUNT:,}. Drop it as a stop word."
        )


def _peak_bytes(
    layout: SamplingPlan, doc_sizes: NDArray[np.int64], word_sizes: NDArray[np.int64], n_topics: int
) -> int:
    doc_table, word_table = table_kinds(layout.sparse)
    tables = doc_table.n_bytes(doc_sizes, n_topics) + word_table.n_bytes(word_sizes, n_topics)
    results = 8 * n_topics * (len(doc_sizes) + len(word_sizes))
    tokens = (BYTES_PER_TOKEN + 4) * int(doc_sizes.sum())  # 4 for two temporary topic copies
    return tokens + results + tables
