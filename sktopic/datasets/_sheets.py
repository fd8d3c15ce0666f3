"""Tables: CSV, TSV and Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from sktopic._files.content import ExpansionError
from sktopic._files.delimited import Rows
from sktopic._files.sheet import Row, find_header, has_name, is_blank, n_filled
from sktopic._utils.messages import warn
from sktopic.datasets._header import read_header
from sktopic.datasets._pieces import Columns, Cutter, Pieces
from sktopic.datasets._totals import without_totals

MOST_EXCEL_ROWS = 2**20
_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(?:<v\s*/>|<v></v>)?</c>")


def to_pieces(
    rows: Rows,
    cutter: Cutter,
    likely_names: Collection[str],
    column_names: Sequence[str] | None,
    header_row: int | None,
) -> Pieces:
    """Find the header, unless the columns' names are given, and check each row against it."""
    if column_names is None:
        n_above, header = read_header(rows, cutter.path, likely_names, header_row)
    else:
        n_above, header = 0, list(column_names)
    names = [
        "" if name is None else name if isinstance(name, str) else str(name) for name in header
    ]
    n_named = max((i + 1 for i, name in enumerate(names) if name.strip()), default=len(names))

    def checked() -> Iterator[list[Any]]:
        for line, cells in without_totals(lambda: islice(rows(), n_above, None)):
            if n_above and n_named > 1 and cells == header:  # where two files were joined
                continue
            if len(cells) < n_named or n_filled(cells[len(header) :]):
                raise ValueError(
                    f"{cutter.path}, line {line}: there are {len(cells)} cells, but the "
                    f"{'header' if any(names) else 'table'} has {len(header)}. A cell that holds "
                    "the delimiter or a line break must be in quotes."
                )
            yield cells

    def pieces() -> Iterator[Columns]:
        for piece in cutter.cut(checked(), lambda cells: sum(map(len, map(str, cells)))):
            columns = zip(names, zip_longest(*piece), strict=False)
            yield [(name, list(cells)) for name, cells in columns]

    return pieces


def read_workbook(
    data: bytes, cutter: Cutter, sheet: str | None, likely_names: Collection[str]
) -> list[Row]:
    """Return the non-empty rows of the sheet that was named, or of the only one that will do."""
    import openpyxl

    path = cutter.path
    if not data.startswith(b"PK"):
        raise ValueError(
            f"{path} is not an xlsx workbook, or has a password. Save it as xlsx or CSV."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            cutter.check(sum(member.file_size for member in archive.infolist()))
            parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
            has_bare_formulas = any(map(_FORMULA_WITHOUT_VALUE.search, parts))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [page for page in book.worksheets if page.sheet_state == "visible"]
            pages = visible if sheet is None else [p for p in book.worksheets if p.title == sheet]
            sheets = {page.title: rows for page in pages if (rows := _rows(page, cutter))}
        if not book.worksheets:
            raise LookupError("it has no sheet")
    except (ExpansionError, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each fail in their own ways
        cause = str(error.__cause__ or error)
        raise ValueError(f"{path} is a damaged workbook ({cause:.200}). Save it again.") from None
    if has_bare_formulas:
        warn(
            f"{path} has formulas that were never calculated, and read as empty. Open it in a "
            "spreadsheet program and save it.",
        )

    if pages and (len(sheets) <= 1 or list(sheets) == ["Topics", "Codebook"]):  # from transform
        return next(iter(sheets.values()), [])
    headers = {title: rows[find_header(rows, likely_names)][1] for title, rows in sheets.items()}
    named = [title for title, header in headers.items() if has_name(header, likely_names)]
    # A sheet of notes has one column.
    named = named or [title for title, rows in sheets.items() if len(rows[0][1]) > 1]
    if len(named) != 1:
        raise ValueError(f"{path} has the sheets {book.sheetnames}. Name one of them with sheet=.")
    warn(f"{path} has the sheets {list(sheets)}; only {named[0]!r} was read.")
    return sheets[named[0]]


def _unescaped(cell: str) -> str:
    """Undo xlsx's _xHHHH_, each of which is a unit of UTF-16."""
    if "_x" in cell:
        cell = re.sub(r"_x([0-9A-Fa-f]{4})_", lambda escape: chr(int(escape[1], 16)), cell)
        cell = cell.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return cell.replace("\r\n", "\n")


def _rows(page: Any, cutter: Cutter) -> list[Row]:
    page.reset_dimensions()  # some programs state them wrongly, which would cut the sheet short
    rows: list[Row] = []
    n_cells = widest = 0
    for line, values in enumerate(page.iter_rows(values_only=True), start=1):
        if line > MOST_EXCEL_ROWS:
            raise LookupError(f"it has more than {MOST_EXCEL_ROWS:,} rows")
        n_cells += len(values)
        cells = [_unescaped(cell) if isinstance(cell, str) else cell for cell in values]
        if n_filled(cells):
            while is_blank(cells[-1]):
                cells.pop()
            rows.append((line, cells))
            widest = max(widest, len(cells))
        cutter.check(16 * max(n_cells, widest * len(rows)))
    return [(line, cells + [None] * (widest - len(cells))) for line, cells in rows]
