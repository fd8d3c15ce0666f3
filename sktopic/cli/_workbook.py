"""Writing rows as an Excel workbook, in which text stays text."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from typing import IO, Any

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 2**20, 2**14, 2**15 - 1  # Excel's limits
MOST_DIGITS = 15
# Characters that XML cannot hold, and text that would be mistaken for xlsx's _xHHHH_ escape.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse what a sheet cannot hold. The header is one of the rows."""
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS:
        raise ValueError(
            f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} cells, and this would have "
            f"{n_rows:,} of {n_columns:,}. Write a .csv file instead."
        )


def is_excel_time(value: Any) -> bool:
    """Tell whether a sheet can hold this date or time: it has no zones or years before 1900."""
    if not isinstance(value, date | time | timedelta) or str(value) == "NaT":
        return False
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900


def write_workbook(file: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    """Write one sheet, whose first row stays in view."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Topics")
    sheet.freeze_panes = "A2"

    def cell(value: Any, row: int) -> Any:
        if isinstance(value, int) and abs(value) >= 10**MOST_DIGITS:  # an id would be rounded
            value = str(value)
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(text) > MOST_CHARACTERS:
            raise ValueError(
                f"Row {row:,} has a cell of over {MOST_CHARACTERS:,} characters, which is Excel's "
                "limit. Leave its column out with --keep, or write a .csv file."
            )
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # or "=..." would be a formula
        return written

    try:
        for number, row in enumerate(rows, start=1):
            sheet.append([cell(value, number) for value in row])
    finally:
        sheet.close()
    workbook.save(file)
