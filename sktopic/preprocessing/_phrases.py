"""Learning which neighbouring words belong together, and joining them."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from sktopic.preprocessing._sequences import GAP, Sequences
from sktopic.preprocessing._tally import PAIR_BASE, Frequencies

N_PASSES = 2  # the second pass joins the results of the first, for phrases of up to four words
Pairs = Mapping[tuple[str, str], float]


def count_pairs(sequences: Sequences) -> tuple[NDArray[np.int64], ...]:
    """Return the keys of adjacent word pairs, their counts and their document frequencies."""
    places, keys = _neighbours(sequences)
    order = np.argsort(keys, kind="stable")
    keys, documents = keys[order], np.searchsorted(sequences.ends, places[order], side="right")
    is_new_pair = np.diff(keys, prepend=-1) != 0
    pair = np.cumsum(is_new_pair) - 1
    is_new_document = is_new_pair | (np.diff(documents, prepend=-1) != 0)
    return keys[is_new_pair], np.bincount(pair), np.bincount(pair[is_new_document])


def learn_pairs(found: Frequencies, threshold: float, min_df: int) -> dict[tuple[str, str], float]:
    """Return the pairs of neighbours in enough documents, with an NPMI of `threshold` or more."""
    left, right = np.divmod(found.keys, PAIR_BASE)
    common = (found.pair_documents >= min_df) & (left != right)
    left, right = left[common], right[common]

    words, n_tokens = found.words, max(1, found.totals.sum())
    single, joint = found.totals / n_tokens, found.pair_totals[common] / n_tokens
    scores = np.log(joint / (single[left] * single[right])) / -np.log(joint)
    scored = zip(left.tolist(), right.tolist(), scores.tolist(), strict=True)
    return dict(sorted(((words[a], words[b]), s) for a, b, s in scored if s >= threshold))


def within_vocabulary(pairs: Pairs, words: Collection[str]) -> dict[tuple[str, str], float]:
    """Keep only the pairs that build words of the vocabulary; others would hide their parts."""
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
    lefts, rights = np.divmod(distinct, PAIR_BASE)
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
    """Return the positions of adjacent words within a document, and each pair's key."""
    ids, ends, _ = sequences
    adjacent = np.append((ids[:-1] != GAP) & (ids[1:] != GAP), False)
    adjacent[ends[ends > 0] - 1] = False
    places = np.flatnonzero(adjacent)
    return places, ids[places].astype(np.int64) * PAIR_BASE + ids[places + 1]
