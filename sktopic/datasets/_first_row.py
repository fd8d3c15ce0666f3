"""Whether a row is a header or a document, judged against the rows below it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sktopic._files.cells import CHARACTERS_TO_LOOK_AT, WORD, kind_of
from sktopic._files.headings import SURE_STYLES, style_of

HEADER, DATA = 3, -1  # the least and the greatest evidence for each; between them it is unclear
VALUE = -6  # the evidence of a number above numbers, or of a label that comes again
COLUMNS_TO_JUDGE_BY = 60
RARE, COMMON = 0.05, 0.15
# The evidence that a cell of some style gives where its like is rare below it, and where common.
_EVIDENCE = {
    "heading": (5, 2),
    "request": (4, -1),
    "prompt": (4, 0),
    "topic": (1.5, -0.5),
    "label": (1, 0),
    "question": (2, -4),
    "phrase": (0, -3),
    "statement": (0, -4),
}
_LIKE = {
    "prompt": {"prompt", "question"},
    "question": {"prompt", "question"},
    "topic": {"topic", "label", "phrase"},
    "statement": {"statement", "phrase", "question", "prompt", "request"},
}


def evidence(row: Sequence[Any], below: Sequence[Sequence[Any]]) -> float:
    """Return roughly the log odds that a row is the header."""
    cells = evidence_by_cell(row, below)
    # A survey may have many questions that are worded like its answers, so these do not add up.
    wording = sum(found for found in cells if VALUE < found < 0)
    return 1 + sum(cells) - wording + max(wording, -5)


def evidence_by_cell(row: Sequence[Any], below: Sequence[Sequence[Any]]) -> list[float]:
    """Return what speaks for each cell being a heading: above 0 for it, below 0 against."""
    if len(row) > 1:  # joined files repeat their header
        below = [cells for cells in below if cells != row]
    columns = [
        [cells[place] if place < len(cells) else None for cells in below]
        for place in range(min(len(row), COLUMNS_TO_JUDGE_BY))
    ]
    numbered = _numbered(row)
    return [
        3 * (len(row) == 1 or kind_of(column[0]) == "words")
        if place in numbered and column
        else _of_cell(row[place], column)
        for place, column in enumerate(columns)
    ]


def _numbered(row: Sequence[Any]) -> set[int]:
    """Return where the columns are numbered: from 0 by pandas, or from 1 as a survey's items."""
    cells = ["" if cell is None else str(cell) for cell in row]
    for first, fewest in (0, len(cells) - (cells[0] == "")), (1, 4):
        start = end = cells.index(str(first)) if str(first) in cells else len(cells)
        while end < len(cells) and cells[end] == str(first + end - start):
            end += 1
        if end - start >= fewest:
            return set(range(start, end))
    return set()


def _of_cell(cell: Any, column: list[Any]) -> float:
    kind, kinds = kind_of(cell), list(map(kind_of, column))
    if kind == "blank":  # an index has no name
        return float(set(kinds) == {"number"})
    if kind == "missing":
        return -3
    values = [c for c, k in zip(column, kinds, strict=True) if k not in ("blank", "missing")]
    alike = [c for c, k in zip(column, kinds, strict=True) if k == kind]
    if kind == "code" and re.fullmatch(r"[^\W\d]\D*\d{1,3}(?:\D\w*)?", cell.strip()):
        # Q1 is a heading, unless it stands above its like, as R1 does above R2.
        letters = re.split(r"\d", cell)[0]
        if not any(re.split(r"\d", code)[0] == letters for code in alike):
            is_question = re.fullmatch(r"(?:[qvxfp]|col|var|field|column|text)\W*_?", letters, re.I)
            return 4 if is_question else 2 if not alike else 0
    if kind == "number" and _is_year(cell) and not any(map(_is_year, alike)):
        return 0
    if kind != "words":
        return VALUE if alike else -3 if kind in ("address", "date") and len(values) > 0 else 0

    style, counts = style_of(cell), Counter(values)
    if cell in counts:  # a label, which comes again
        return VALUE if style != "heading" else -3 if counts[cell] > 1 else 0
    singles = [value for value in alike if counts[value] == 1]
    if not column and style == "statement":
        return -4
    if not values:
        return 5 if style in SURE_STYLES else 0 if style == "statement" else 1
    if not alike:  # words above numbers, dates or ids
        return 8 if style == "heading" else 5 if len(values) > 2 else 3
    if not singles and len(values) >= 4 * len(counts) and len(counts) <= 12:  # above categories
        return 5 if style in SURE_STYLES else 3 if len(values) < 30 else 4
    if not singles and style not in SURE_STYLES:
        return float(style != "statement")
    like = _LIKE.get(style, {style})
    n_words = _n_words(cell)
    if style == "statement" and n_words <= 3:  # such as "Too slow", which heads nothing
        like = like | {"label"}
    asks = "question" in like and style != "statement"
    n_like = sum(style_of(value) in like or (asks and "?" in value[:200]) for value in alike)
    rare, common = _EVIDENCE[style]
    if style == "question" and n_words <= 4:  # such as "What went wrong?"
        common = -1
    if not n_like and rare < 2 and style != "statement":
        is_dwarfed = len(alike) > 2 and min(map(_n_words, alike)) >= max(15, 3 * n_words)
        if is_dwarfed or (len(alike) >= 20 and style != "phrase"):
            return 2
    share = n_like / len(values)
    return rare if share < RARE else common if share >= COMMON else (rare + common) / 2


def _n_words(cell: str) -> int:
    return len(WORD.findall(cell[:CHARACTERS_TO_LOOK_AT]))


def _is_year(cell: Any) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", str(cell)))
