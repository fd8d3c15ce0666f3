"""Where to cut a text: at a paragraph if one is near, or else a sentence, a clause or a word."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from sktopic.preprocessing._cleaning import blank_out

_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|h\d|tr|blockquote)\b[^<>]{0,500}+>", re.I)
_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


def cut(text: Any, max_words: int) -> list[Any]:
    """Cut a string or a list of tokens into passages that add up to it.

    Unless the whole is shorter, each has between a quarter of `max_words` and all of them.
    """
    if not isinstance(text, str):
        return cut_evenly(text, max_words)
    if len(text) <= max_words or (text.isascii() and len(text.split()) <= max_words):
        return [text]
    plain = without_markup(text)
    starts = np.fromiter((word.start() for word in _word().finditer(plain)), np.int64)
    least, first, cuts = -(-max_words // 4), 0, [0]
    while (n_left := len(starts) - first) > max_words:
        even = n_left // -(-n_left // max_words)
        sizes = least, even, min(max_words, n_left - least)
        low, place, high = (int(starts[first + size]) for size in sizes)
        first = int(np.searchsorted(starts, best_break(plain, low, place, high)))
        cuts.append(int(starts[first]))
    return [text[a:b] for a, b in pairwise([*cuts, len(text)])]


def cut_evenly(tokens: Sequence[str], most: int) -> list[Any]:
    """Cut a list into the fewest parts of nearly equal length."""
    n = max(1, -(-len(tokens) // most))
    return [list(tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n]) for i in range(n)]


def count_words(text: Any) -> int:
    """Return the length of a string or a list of tokens, as `cut` measures it."""
    return len(_word().findall(without_markup(text)) if isinstance(text, str) else text)


def without_markup(text: str) -> str:
    """Overwrite tags with white space, so that none is cut and ``<p>`` starts a paragraph."""
    if "<" not in text:
        return text
    text = _BLOCK_TAG.sub(lambda tag: "\n" * len(tag[0]), text)
    return blank_out(text, markup=True, addresses=False, social=False)


def best_break(text: str, low: int, place: int, high: int) -> int:
    """Return the strongest break from `low` to `high` that is nearest to `place`, or `place`."""
    start = max(0, low - 40)  # a break that ends at `low` begins before it
    for pattern in _breaks():
        ends = (found.end() for found in pattern.finditer(text, start, high + 2))
        if within := [end for end in ends if low <= end <= high]:
            return min(within, key=lambda end: abs(end - place))
    return place


@cache
def _word() -> Any:
    """Match what lies between spaces, or about a word's letters in a script that has none."""
    import regex

    other = rf"[^\s\x1c-\x1f{_CJK}{_UNSPACED}]"
    opening = r"[\p{Ps}\p{Pi}]"
    letters = rf"(?:[{_CJK}]{{1,2}}+|(?:[{_UNSPACED}]\p{{M}}*+){{1,4}}+)"
    return regex.compile(rf"{opening}?{letters}(?:(?!{opening})[\p{{P}}\p{{M}}])*+|{other}++")


@cache
def _breaks() -> list[Any]:
    """Return patterns that end where the next passage would start, the strongest first."""
    import regex

    closing = r"""[\p{Pe}\p{Pf}\p{Pi}"']{0,3}+"""
    stop = rf"[\p{{Sentence_Terminal}}…]{closing}"
    # "Mr.", "Prof.", "U.S.", "z. B." and the German "3." seldom end a sentence.
    short = r"(?<!(?:\b\p{Lu}\p{Ll}{1,3}|\b[\p{Lu}\p{Ll}]|\b\d\d?|\bvs)\.)"
    wide = r"[。！？｡][\p{Pe}\p{Pf}]{0,3}+(?![。！？｡])"
    patterns = [
        r"(?:\n[^\S\n]*+\n|[\f\u2029])\s*+",
        rf"[\p{{Sentence_Terminal}}…]{short}{closing}[^\S\n]*+\n\s*+(?!\p{{Ll}})",
        rf"[\p{{Sentence_Terminal}}…]{short}{closing}\s++(?!\p{{Ll}})|{wide}\s*+",
        rf"{stop}(?<!\b(?:Mrs?|Ms|Dr|St|Prof|\p{{L}})\.)\s++",
        r"[;:؛]\s++|[；：]\s*+|\n\s*+",
        rf"[,،–—]{closing}\s++|[，、]\s*+",
        r"\s++",
    ]
    return [regex.compile(pattern) for pattern in patterns]
