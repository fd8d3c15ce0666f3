"""Finding the header among the rows of a CSV file or a workbook."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

Row = tuple[int, list[Any]]  # its line number, and its cells
ROWS_TO_LOOK_AT = 200
MOST_TITLE_ROWS = 30
MOST_FULL_TITLE_ROWS = 3  # as wide as the data, like `Exported:, 1 May`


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


def sure_names(names: Collection[str]) -> Collection[str]:
    """Return the names that surely mark a header: "text", or those that the user gave."""
    return ["text"] if "text" in names else names


def find_header(rows: Sequence[Row], names: Collection[str]) -> int:
    """Return the header's index among the non-empty rows. Any rows above it are titles."""
    top = [cells for _, cells in rows[:MOST_TITLE_ROWS]]
    sample = [cells for _, cells in rows[:ROWS_TO_LOOK_AT]]
    sample = sample[len(sample) // 2 :]
    filled = Counter(i for cells in sample for i, cell in enumerate(cells) if not is_blank(cell))
    usual = sorted(i for i, n in filled.items() if 2 * n > len(sample))
    width = max((i + 1 for i, n in filled.items() if 5 * n > len(sample)), default=0)

    def spans_the_data(cells: Sequence[Any]) -> bool:
        if len(cells) < width:
            return False
        missing = [i for i in usual if is_blank(cells[i])]
        return not missing or (missing == usual[:1] and len(usual) > 1)  # an index has no name

    first_full = next((place for place, cells in enumerate(top) if spans_the_data(cells)), 0)
    near = top[: first_full + MOST_FULL_TITLE_ROWS + 1]
    sure = [place for place, cells in enumerate(near) if has_name(cells, sure_names(names))]
    if sure:  # a title row may contain that name too, but has fewer cells
        return next((place for place in sure if n_filled(top[place]) > 1), sure[0])
    for place, cells in enumerate(near):
        is_likely = (
            n_filled(cells) > 1 and has_name(cells, [*names, "id"]) and looks_like_names(cells)
        )
        if is_likely and (place <= first_full or not _is_as_good(top[first_full], cells)):
            return place
    return first_full


def _is_as_good(cells: Sequence[Any], later: Sequence[Any]) -> bool:
    """Tell whether a row is a good enough header that a later header-like row must be data."""
    return looks_like_names(cells) and not has_name(later, ["id"])
