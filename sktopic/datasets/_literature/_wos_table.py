"""Web of Science's tables: tab-delimited with tags for headings, or workbooks with names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sktopic._files.content import iter_lines
from sktopic._files.delimited import split_rows
from sktopic._files.sheet import Row, n_filled
from sktopic.datasets._literature._records import Record, to_record
from sktopic.datasets._literature._tagged import DIALECTS

SOURCES = DIALECTS["wos"].sources
TAGS = {
    "Publication Type": "PT",
    "Authors": "AU",
    "Author Full Names": "AF",
    "Article Title": "TI",
    "Source Title": "SO",
    "Author Keywords": "DE",
    "Keywords Plus": "ID",
    "Abstract": "AB",
    "Publication Year": "PY",
    "Early Access Date": "EA",
    "DOI": "DI",
    "UT (Unique WOS ID)": "UT",
    "UT (Unique ID)": "UT",
}
_READ = {tag for tags in SOURCES.values() for tag in tags}


def headings(head: str) -> list[str]:
    """Return the cells of the first line that has any."""
    line = head.lstrip().partition("\n")[0]
    return [cell.strip('" ') for cell in line.split("\t" if "\t" in line else _mark(line))]


def is_wos_header(cells: Sequence[Any]) -> bool:
    """Tell whether these are the headings of an export."""
    tags = {TAGS.get(cell, cell) for cell in cells}
    return "TI" in tags and ("UT" in tags or {"PT", "AU", "SO"} <= tags or {"PT", "AB"} <= tags)


def is_wos_table(head: str) -> bool:
    """Tell whether a text begins with such headings."""
    return is_wos_header(headings(head))


def read_wos_table(text: str, path: Path) -> Iterator[Record]:
    """Yield the records of a tab-delimited export, or of one that was saved again as CSV."""
    if "\t" not in (header := text.lstrip().partition("\n")[0]):
        return read_wos_rows(split_rows(text, path, ["ti", "article_title"], _mark(header)), path)
    # The export has no quoting, so a title may well begin with a quotation mark.
    rows = (
        (number, list(map(_unquoted, line.strip("\ufeff\n").split("\t"))))
        for number, line in enumerate(iter_lines(text), start=1)
        if not line.isspace()
    )
    return read_wos_rows(rows, path)


def read_wos_rows(rows: Iterable[Row], path: Path) -> Iterator[Record]:
    """Yield a record for each row below the header, with the other columns that it fills."""
    tags: list[str] = []
    for line, row in rows:
        cells = ["" if cell is None else str(cell).strip() for cell in row]
        if not tags or is_wos_header(cells):  # again, where exports were joined
            tags = [TAGS.get(cell, cell) for cell in cells]
            n_needed = max((i + 1 for i, tag in enumerate(tags) if tag in _READ), default=0)
            continue
        if len(cells) < n_needed or n_filled(cells[len(tags) :]):
            raise ValueError(
                f"{path}, line {line}: there are {len(cells)} cells, but the header has "
                f"{len(tags)}. Mend that record, or export the file again."
            )
        values = {tag: cell for tag, cell in zip(tags, cells, strict=False) if tag and cell}
        others = {tag: cell for tag, cell in values.items() if tag not in _READ}
        yield others | to_record(values, SOURCES)


def _mark(line: str) -> str:
    return max(",;", key=line.count)


def _unquoted(cell: str) -> str:
    """Undo the quoting of a spreadsheet that saved the file again."""
    is_quoted = re.fullmatch(r'"(?:[^"]++|"")*+"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell
