"""CSV and TSV files, in whichever dialect a spreadsheet or a script wrote them."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from threading import RLock
from typing import Any

from sktopic._files.cells import kind_of
from sktopic._files.content import Text, decode, read_bytes
from sktopic._files.sheet import (
    ROWS_TO_LOOK_AT,
    Row,
    find_header,
    has_name,
    looks_like_names,
    n_filled,
    plain_name,
)
from sktopic._utils.messages import warn

DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a single column, whose texts may contain any real delimiter
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.I)
_field_limit_lock = RLock()


class BrokenLineError(ValueError):
    """A line that cannot be split into cells."""


Rows = Callable[[], Iterator[Row]]
"""Starts a new pass over the rows."""


def split_rows(
    text: str, path: Path, names: Collection[str], delimiter: str | None = None
) -> list[Row]:
    """Return the non-empty rows. `names` are plain names that the header is likely to have."""
    return list(find_rows(Text(path, lambda: [text]), names, delimiter)())


def find_rows(text: Text, names: Collection[str], delimiter: str | None = None) -> Rows:
    """Detect the dialect, and return a function that iterates over the non-empty rows."""
    first_line = 1
    if declared := _DECLARED_DELIMITER.match(next(text.lines(), "")):
        delimiter, first_line = delimiter or declared[1], 2
    delimiter = delimiter or _detect_delimiter(text, names)
    quoted = partial(_parse, text, delimiter, first_line)
    # Many programs write TSV with no quoting, so a quotation mark may be ordinary text.
    literal = partial(quoted, quoting=csv.QUOTE_NONE)
    if delimiter != "\t" or not text.has('"') or not _is_table(literal, names):
        return quoted
    swallowed = None
    try:
        for (line, _), (quoted_line, _) in zip_longest(literal(), quoted(), fillvalue=(0, [])):
            if swallowed is None and line != quoted_line:
                swallowed = line
    except BrokenLineError:
        return literal
    if line and quoted_line:  # as many rows either way
        return quoted
    warn(
        f"{text.path}, line {swallowed}: a quotation mark opened above would swallow this whole "
        "row, so quotation marks were read as ordinary text.",
    )
    return literal


def read_columns(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return a small file's rows by line number, each keyed by its columns' plain names.

    Bytes that are not UTF-8 become escapes, which is enough for comparing cells with each other.
    """
    text = decode(read_bytes(path, 2**26), path, errors="backslashreplace")
    rows = split_rows(text, path, required)
    start = find_header(rows, required) if rows else 0
    header = [plain_name(cell) for cell in rows[start][1]] if rows else []
    for name in required:
        if header.count(name) != 1:
            raise ValueError(f"{path} must have one column named {name!r}, but has {header[:30]}.")
    for line, cells in rows[start + 1 :]:
        if n_filled(cells[len(header) :]):
            raise ValueError(f"{path}, line {line}: there are more cells than the header has.")
    blanks = dict.fromkeys(header, "")
    return [
        (line, blanks | dict(zip(header, cells, strict=False))) for line, cells in rows[start + 1 :]
    ]


def write_rows(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Write a new CSV file that Excel opens as UTF-8, and in which no cell is a formula."""
    with path.open("xb") as file:
        file.write(BOM_UTF8)
        file.writelines(csv_lines(rows))


def csv_lines(rows: Iterable[Sequence[str | float]]) -> Iterator[bytes]:
    """Yield each row in UTF-8. Numbers stay numbers, and no text is taken for a formula."""
    line = io.StringIO()
    # Quote every cell, or a spreadsheet that splits at semicolons would start new cells.
    writer = csv.writer(line, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue().encode(errors="backslashreplace")
        line.seek(0)
        line.truncate()


def _as_text(cell: str) -> str:
    cell = re.sub(r"([;\t\r\n])(?=[=+\-@])", r"\1'", cell.replace("\0", ""))
    return (
        f"'{cell}"
        if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell[:1] in ("\t", "\r")
        else cell
    )


def _parse(
    text: Text, delimiter: str, first_line: int = 1, quoting: Any = csv.QUOTE_MINIMAL
) -> Iterator[Row]:
    lines = islice(text.lines(), first_line - 1, None)
    reader = csv.reader(
        lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = first_line
    try:
        while (cells := _next_row(reader, text.longest_row)) is not None:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise BrokenLineError(
            f"{text.path}, line {line}: a quotation mark is unclosed or out of place ({error}). "
            'Put the whole cell in quotes, and write "" for each quotation mark inside it.'
        ) from None


def _next_row(reader: Iterator[list[str]], longest_cell: int) -> list[str] | None:
    """Raise csv's global limit on cell size for this row only, as other code runs between rows."""
    with _field_limit_lock:
        before = csv.field_size_limit(longest_cell)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(before)


def _is_table(rows: Rows, names: Collection[str]) -> bool:
    """Tell whether, from the header on, all rows have the same number of cells, at least two."""
    if len(head := list(islice(rows(), ROWS_TO_LOOK_AT))) < 2:
        return False
    start = find_header(head, names)
    width = len(head[start][1])
    return width > 1 and all(len(cells) == width for _, cells in islice(rows(), start, None))


def _detect_delimiter(text: Text, names: Collection[str]) -> str:
    suffixes = {suffix.lower() for suffix in text.path.suffixes}
    expected = "\t" if {".tsv", ".tab"} & suffixes else ","

    def fitness(delimiter: str) -> tuple[object, ...]:
        for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_NONE:
            rows: list[Row] = []
            with suppress(BrokenLineError):
                rows.extend(islice(_parse(text, delimiter, 1, quoting), ROWS_TO_LOOK_AT))
            if len(rows) > 1:
                break
        if not rows:
            return ()
        table = [cells for _, cells in rows[find_header(rows, names) :]]
        header = table[0]
        agreement = sum(len(cells) == len(header) for cells in table) / len(table)
        is_table = len(header) > 1 and agreement >= 0.5
        named = has_name(header, names)
        if not named and _is_punctuation(delimiter, text, rows):
            return ()
        return (
            named and len(header) > 1,
            named,
            is_table and (looks_like_names(header) or (agreement == 1 and len(table) > 2)),
            agreement == 1
            and len(header) == 1
            and looks_like_names(header)
            and not (set(header[0]) & set(DELIMITERS)),
            is_table,
            agreement,
            delimiter == expected,
        )

    return max(DELIMITERS + _NO_DELIMITER, key=fitness)


def _is_punctuation(mark: str, text: Text, rows: Sequence[Row]) -> bool:
    """Tell whether a comma or semicolon is punctuation within sentences, and not a delimiter."""
    head = text.head(20_000)
    if mark not in ",;" or not 0 < 0.7 * head.count(mark) <= head.count(f"{mark} "):
        return False
    if len({len(cells) for _, cells in rows}) == 1 and looks_like_names(rows[0][1]):
        return False
    split = [cells for _, cells in rows if len(cells) > 1]
    # A real delimiter appears in some row with no space after it.
    starts = [f"{cells[0][-20:]}{mark} " in head for cells in split[:5] if cells[0]]
    ends = [[cells[end] for cells in split] for end in (0, -1)]
    return bool(starts) and 2 * sum(starts) > len(starts) and all(map(_is_prose, ends))


def _is_prose(cells: list[str]) -> bool:
    n_words = sum(kind_of(cell) == "words" for cell in cells)
    return 2 * n_words > len(cells) and 2 * len(set(cells)) > len(cells)
