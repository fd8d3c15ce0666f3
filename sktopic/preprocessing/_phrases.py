"""Learning which neighbouring words belong together, and joining them."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from sktopic.preprocessing._sequences import GAP, Sequences

N_PASSES = 2  # the second joins what the first has made, for phrases of up to four words
Pairs = Mapping[tuple[str, str], float]


def learn_pairs(
    sequences: Sequences, threshold: float, min_df: int
) -> dict[tuple[str, str], float]:
    """Return the pairs of neighbours in enough documents, with an NPMI of `threshold` or more."""
    ids, ends, words = sequences
    places, keys = _neighbours(sequences)
    order = np.argsort(keys, kind="stable")
    keys, documents = keys[order], np.searchsorted(ends, places[order], side="right")
    is_new_pair = np.diff(keys, prepend=-1) != 0
    pair = np.cumsum(is_new_pair) - 1
    n_documents = np.bincount(pair, is_new_pair | (np.diff(documents, prepend=-1) != 0))
    left, right = np.divmod(keys[is_new_pair], max(1, len(words)))
    common = (n_documents >= min_df) & (left != right)
    left, right = left[common], right[common]

    totals = np.bincount(ids[ids != GAP], minlength=len(words))
    single, joint = totals / max(1, totals.sum()), np.bincount(pair)[common] / max(1, totals.sum())
    scores = np.log(joint / (single[left] * single[right])) / -np.log(joint)
    found = zip(left.tolist(), right.tolist(), scores.tolist(), strict=True)
    return {(words[a], words[b]): score for a, b, score in found if score >= threshold}


def within_vocabulary(pairs: Pairs, words: Collection[str]) -> dict[tuple[str, str], float]:
    """Keep the pairs that make up given words; others would only hide their parts."""
    parts = [word.split("_") for word in words if "_" in word]
    wanted = {"_".join(p[i : i + n]) for p in parts for n in (2, 3, 4) for i in range(len(p))}
    return {pair: score for pair, score in pairs.items() if "_".join(pair) in wanted}


def join_pairs(sequences: Sequences, pairs: Pairs, stop_words: Collection[str] = ()) -> Sequences:
    """Make one token of each listed pair, or a gap if that is a stop word.

    Of two pairs that overlap, the first is joined.
    """
    ids = {word: i for i, word in enumerate(sequences.words)}
    places, keys = _neighbours(sequences)
    distinct, position = np.unique(keys, return_inverse=True)
    joined = np.full(len(distinct), GAP, dtype=np.int32)
    lefts, rights = np.divmod(distinct, max(1, len(ids)))
    for i, (a, b) in enumerate(zip(lefts.tolist(), rights.tolist(), strict=True)):
        if (pair := (sequences.words[a], sequences.words[b])) in pairs:
            joined[i] = ids.setdefault("_".join(pair), len(ids))
    new_ids = joined[position]
    places, new_ids = places[new_ids != GAP], new_ids[new_ids != GAP]

    # In a run of overlapping pairs, every other one is taken.
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    taken = (places - run_starts) % 2 == 0
    result, swallowed = sequences.ids.copy(), np.zeros(len(sequences.ids), dtype=bool)
    is_stop_word = np.array([word in stop_words for word in ids], dtype=bool)
    result[places[taken]] = np.where(is_stop_word[new_ids[taken]], GAP, new_ids[taken])
    swallowed[places[taken] + 1] = True
    return Sequences(result, sequences.ends, list(ids)).without(swallowed)


def _neighbours(sequences: Sequences) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return where two words of one document stand side by side, and a number for the pair."""
    ids, ends, words = sequences
    adjacent = np.append((ids[:-1] != GAP) & (ids[1:] != GAP), False)
    adjacent[ends[ends > 0] - 1] = False
    places = np.flatnonzero(adjacent)
    return places, ids[places].astype(np.int64) * len(words) + ids[places + 1]
