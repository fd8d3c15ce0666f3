"""Rows of cells, from a CSV file or a workbook: finding the header among them."""

import re
from collections.abc import Collection, Sequence
from typing import Any

Row = tuple[int, list[Any]]  # its line number, and its cells
ROWS_TO_LOOK_AT = 200
MOST_TITLE_ROWS = 30


def plain_name(name: object) -> str:
    """Return a column's name without regard to case, spaces and underscores."""
    return re.sub(r"[\s_-]+", "_", str(name).strip()).casefold()


def is_blank(cell: object) -> bool:
    """Tell whether a cell holds nothing but spaces."""
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def n_filled(cells: Sequence[Any]) -> int:
    """Count the cells that hold something."""
    return sum(not is_blank(cell) for cell in cells)


def has_name(cells: Sequence[Any], names: Collection[str]) -> bool:
    """Tell whether a row has a cell with one of these plain names."""
    return any(isinstance(c, str) and len(c) < 1000 and plain_name(c) in names for c in cells)


def looks_like_names(cells: Sequence[Any]) -> bool:
    """Tell whether a row could be a header: short labels or questions, and no numbers."""

    def is_name(cell: object) -> bool:
        if not isinstance(cell, str) or not re.search(r"[^\W\d]|#", cell):
            return False
        is_label = len(cell.split()) <= 4 and len(cell) <= 60 and cell.strip()[-1] not in ".!"
        return is_label or "?" in cell or cell.rstrip().endswith(":")

    return all(is_name(cell) for cell in cells if not is_blank(cell))


def find_header(rows: Sequence[Row], names: Collection[str]) -> int:
    """Return the header's place among non-empty rows; what is above it is a title."""
    top = [cells for _, cells in rows[:MOST_TITLE_ROWS]]
    widths = sorted(n_filled(cells) for _, cells in rows[:ROWS_TO_LOOK_AT])
    usual = widths[len(widths) // 2]
    for place, cells in enumerate(top):
        width = n_filled(cells)
        later_header = any(n_filled(c) > width and has_name(c, names) for c in top[place + 1 :])
        if has_name(cells, names) and (width > 1 or not later_header):
            return place
        # A row as full as the data is no title, though a header may leave one cell blank.
        if width > 1 and width >= usual - 1 and not later_header:
            is_note = width < usual and len(cells) < usual
            if not is_note:
                return place
    return 0
