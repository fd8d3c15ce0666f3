"""Where a table's documents begin: below a title and a header, or in its first row."""

import re
from collections.abc import Collection
from itertools import dropwhile, islice, pairwise
from pathlib import Path
from typing import Any

from sktopic._files.cells import kind_of
from sktopic._files.delimited import Rows
from sktopic._files.headings import style_of
from sktopic._files.sheet import (
    MOST_FULL_TITLE_ROWS,
    ROWS_TO_LOOK_AT,
    Row,
    find_header,
    has_name,
    is_blank,
    n_filled,
    plain_name,
    sure_names,
)
from sktopic._utils.messages import warn
from sktopic.datasets._first_row import DATA, HEADER, VALUE, evidence
from sktopic.datasets._surveys import is_import_row, is_units_row, stacked_header

_TITLE = re.compile(
    r"survey|export|report|result|questionnaire|sheet|table|generated|created|source|\bdata\b"
    r"|umfrage|befragung|enquête|sondage|encuesta|pesquisa|опрос|\b(?:19|20)\d\d\b|^#|:$",
    re.I,
)


def read_header(
    rows: Rows, path: Path, names: Collection[str], header_row: int | None
) -> tuple[int, list[Any]]:
    """Return how many rows are above the data, and the headings, which are blank if it has none."""
    if not (head := list(islice(rows(), ROWS_TO_LOOK_AT))):
        return 0, []
    if header_row is not None:
        n_titles = sum(1 for line, _ in rows() if line < header_row)
        head = list(islice(dropwhile(lambda row: row[0] < header_row, rows()), ROWS_TO_LOOK_AT))
        if not head or head[0][0] != header_row:
            raise ValueError(f"{path}: header_row={header_row} is empty, or past the end.")
        n_rows, header = _from(0, [cells for _, cells in head], surely=True)
        return n_titles + n_rows, header

    table = [cells for _, cells in head]
    likeliest = find_header(head, names)
    for place in range(likeliest + 1):
        if stacked_header(table[place:], surely=False) and _are_titles(head, place):
            return _from(place, table)
    place, odds = _best_header(head, likeliest, names)
    if odds >= HEADER and _are_titles(head, place):
        _warn_of_doubt(head, place, path, _is_named(table, place, names))
        return _from(place, table)
    # A first document with empty cells resembles a title, so each row above must be data too.
    width = len(table[likeliest])
    above = (evidence(table[i], table[i + 1 :]) for i in range(likeliest))
    if odds <= DATA and all(found <= DATA for found in above):
        return 0, [""] * width
    line, cells = head[0 if odds <= DATA else place]
    if width == 1:
        otherwise = "column_names=['text']"
    else:
        otherwise = f"column_names=[...] with {width} names, one of them 'text'"
    raise ValueError(
        f"{path}, line {line}: it is unclear whether this is the header or a document: "
        f"{str(cells)[:200]}. If it is the header, pass header_row={line}, or call the column of "
        f"documents 'text'. If the file has no header, pass {otherwise}."
    )


def _from(place: int, table: list[list[Any]], surely: bool = False) -> tuple[int, list[Any]]:
    """Take the header that starts at a place, with any further rows that belong to it."""
    stacked = stacked_header(table[place:], surely)
    end = place + (2 if stacked else 1)
    if end < len(table):
        end += is_import_row(table[end]) or is_units_row(table[end], table[end + 1 :])
    return end, stacked or table[place]


def _is_named(table: list[list[Any]], place: int, names: Collection[str]) -> bool:
    """Tell whether a row has "text" or the user's own name for it, other than as a label."""
    row, sure = table[place], sure_names(names)
    return any(
        has_name([cell], sure)
        and (len(row) == 1 or all(r == row or r[i : i + 1] != [cell] for r in table[place + 1 :]))
        for i, cell in enumerate(row)
    )


def _best_header(head: list[Row], likeliest: int, names: Collection[str]) -> tuple[int, float]:
    """Return the place of the row that is most like a header, and the evidence for it."""
    table = [cells for _, cells in head]

    def odds(place: int) -> float:
        return evidence(table[place], table[place + 1 :])

    if _is_named(table, likeliest, names):
        # In a first document, "text" may be a label; but the other cells then give it away.
        is_label = "text" in names and n_filled(table[likeliest]) > 1 and odds(likeliest) <= DATA
        has_values = {"number", "date", "address"} & set(map(kind_of, table[likeliest][:2]))
        return likeliest, DATA if is_label and has_values else HEADER
    first, following = odds(likeliest), likeliest + 1
    # Merged cells that group the columns may stand above their names.
    is_sparse = (
        following < len(table) and n_filled(table[likeliest]) < n_filled(table[following]) - 1
    )
    if is_sparse and (found := odds(following)) >= 3 * HEADER:
        return following, found
    if first < HEADER:  # a header with unnamed columns may have been passed over
        for place in reversed(range(likeliest)):
            is_wide = len(table[place]) >= len(table[likeliest]) and n_filled(table[place]) > 1
            if is_wide and (found := odds(place)) >= HEADER:
                return place, found
    if n_filled(table[likeliest]) > 2:
        return likeliest, first
    # In a narrow table, a title is as wide as the data. An empty line or its wording tells it.
    last = min(likeliest + MOST_FULL_TITLE_ROWS, len(table) - 2)
    gaps = [place for place, pair in enumerate(pairwise(head), start=1) if _are_apart(*pair)]
    below_titles = [place for place in gaps if likeliest < place <= last and len(gaps) <= 2]
    for place in range(likeliest, last):
        if not _is_title(table[place]):
            break
        below_titles.append(place + 1)
    found, place = max(((odds(place), place) for place in below_titles), default=(DATA, 0))
    is_clear = found >= HEADER + (place not in gaps)  # two rows would be lost by a mistake
    if is_clear and (first < HEADER + 2 or found >= first):
        return place, found
    if found > DATA and first < HEADER + 2 and (place in gaps or first <= DATA):
        return place, min(found, 0)
    return likeliest, first


def _are_apart(row: Row, following: Row) -> bool:
    return following[0] > row[0] + 1 + sum(str(cell).count("\n") for cell in row[1])


def _is_title(cells: list[Any]) -> bool:
    text = " ".join(str(cell)[:300].strip() for cell in cells if not is_blank(cell))
    style = style_of(text)
    find = _TITLE.match if style == "statement" else _TITLE.search  # not "The survey was long"
    return len(text.split()) <= 12 and style != "question" and bool(find(text))


def _are_titles(head: list[Row], n_rows: int) -> bool:
    """Tell that no document is among the rows above a header."""
    header, below = head[n_rows][1], [cells for _, cells in head[n_rows + 1 :]]
    is_apart = _are_apart(head[n_rows - 1], head[n_rows])

    def is_title(cells: list[Any]) -> bool:
        if n_filled(header) > 1:
            return n_filled(cells) < n_filled(header) or evidence(cells, below) > VALUE + 1
        may_be_title = style_of(str(cells[0])) != "statement"
        return _is_title(cells) or (may_be_title and (is_apart or has_name(header, ["text"])))

    return all(is_title(cells) for _, cells in head[:n_rows])


def _warn_of_doubt(head: list[Row], place: int, path: Path, is_named: bool) -> None:
    line, header = head[place]
    is_sure = is_named or "id" in map(plain_name, header)
    if place > (5 if is_sure else 2):
        doubt = f"the {place} rows above line {line} were taken for a title"
        cure = "header_row="
    elif len(header) == 1 and not is_named and _may_be_a_document(header[0]):
        doubt = f"line {line}, {header[0]!r:.200}, was taken for the header"
        cure = f"column_names=['text']; if it is right, header_row={line} says so"
    else:
        return
    warn(f"{path}: {doubt}. If that is wrong, pass {cure}.")


def _may_be_a_document(cell: Any) -> bool:
    # Customers ask and request things in the same words as forms do, but number no question.
    is_worded = kind_of(cell) == "words" and style_of(cell) != "heading"
    return is_worded and not re.match(r"Q\d+\w*[.:)] ", cell)
