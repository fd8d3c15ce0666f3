"""Counting "Straße" and "STRASSE" as one word, in the spelling that the corpus uses most."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from sktopic.preprocessing._sequences import GAP, Sequences
from sktopic.preprocessing._tally import Frequencies


def fold_spelling(word: str) -> str:
    """Return the form that all spellings share."""
    return word.replace("ß", "ss")


def count_spellings(sequences: Sequences, with_sharp_s: Collection[str]) -> Counter[str]:
    """Count the uses of the words with ß."""
    if not with_sharp_s:
        return Counter()
    totals = np.bincount(sequences.ids + 1, minlength=len(sequences.words) + 1)[1:]  # a gap is -1
    uses = zip(sequences.words, totals.tolist(), strict=True)
    return Counter({word: total for word, total in uses if word in with_sharp_s})


def commonest_spellings(uses: Mapping[str, int], found: Frequencies) -> dict[str, str]:
    """Return the folded words that are mostly written with ß, given the `uses` of such forms."""
    best = {}
    with_ss = dict(zip(found.words, found.totals.tolist(), strict=True)) if uses else {}
    for word in sorted(uses, key=lambda word: (uses[word], word)):
        best[fold_spelling(word)] = word
        with_ss[fold_spelling(word)] -= uses[word]
    return {folded: word for folded, word in best.items() if uses[word] >= with_ss[folded]}


def spell(word: str, spellings: Mapping[str, str]) -> str:
    """Return a folded word or phrase as it is shown."""
    if "ss" not in word:
        return word
    return spellings.get(word) or "_".join(spellings.get(part, part) for part in word.split("_"))


def spellings_of(words: Iterable[str]) -> dict[str, str]:
    """Map folded forms to these words and phrase parts, except forms that two words share."""
    spelt = {
        part for word in words if "ß" in word or "ss" in word for part in (word, *word.split("_"))
    }
    folded = Counter(map(fold_spelling, spelt))
    pairs = ((fold_spelling(word), word) for word in sorted(spelt))
    return {key: word for key, word in pairs if "ss" in key and folded[key] == 1}


def respell(sequences: Sequences, changes: Mapping[str, str]) -> Sequences:
    """Replace some words, merging those that become equal."""
    if not changes:
        return sequences
    words = list(map(changes.get, sequences.words, sequences.words))
    if len(distinct := list(dict.fromkeys(words))) == len(words):
        return sequences._replace(words=words)
    ids = dict(zip(distinct, range(len(distinct)), strict=True))
    new_ids = np.array([*map(ids.get, words), GAP], dtype=np.int32)
    return Sequences(new_ids[sequences.ids], sequences.ends, distinct)
