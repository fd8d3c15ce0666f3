"""CSV and TSV files, in whichever dialect a spreadsheet or a script wrote them."""

import csv
import io
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import Any

from sktopic._files.content import decode, iter_lines, read_bytes
from sktopic._files.sheet import (
    ROWS_TO_LOOK_AT,
    Row,
    find_header,
    has_name,
    looks_like_names,
    n_filled,
    plain_name,
)

DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.I)
_field_limit_lock = RLock()


class BrokenLineError(ValueError):
    """A line that cannot be split into cells."""


def split_rows(
    text: str, path: Path, names: Collection[str], delimiter: str | None = None
) -> list[Row]:
    """Return the non-empty rows. `names` are plain names that the header is likely to have."""
    first_line = 1
    if declared := _DECLARED_DELIMITER.match(text):
        text, delimiter, first_line = text[declared.end() :], delimiter or declared[1], 2
    with _cells_of_any_size():
        delimiter = delimiter or _detect_delimiter(text, path, names)
        if delimiter != "\t" or '"' not in text:
            return list(_parse(text, path, delimiter, first_line))

        # Many programs write TSV with no quoting, so a quotation mark may be just that.
        literal = list(_parse(text, path, delimiter, first_line, csv.QUOTE_NONE))
        literal_fits = (
            len(literal) > 1 and len(literal[-1][1]) > 1 and _agreement(literal, names) == 1
        )
        try:
            quoted = list(_parse(text, path, delimiter, first_line))
        except BrokenLineError:
            if literal_fits:
                return literal
            raise
    if literal_fits and len(quoted) != len(literal):
        line = next(
            a for (a, _), (b, _) in zip(literal, [*quoted, (0, [])], strict=False) if a != b
        )
        warnings.warn(
            f"{path}, line {line}: a quotation mark opened above would swallow this whole row, "
            "so quotation marks were read as ordinary text.",
            stacklevel=2,
        )
        return literal
    return quoted


def read_columns(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return a small file's rows by line number, each keyed by its columns' plain names."""
    rows = split_rows(decode(read_bytes(path, 2**26), path), path, required)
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
    # All quoted, or a spreadsheet that splits at semicolons would start new cells.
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


@contextmanager
def _cells_of_any_size() -> Iterator[None]:
    with _field_limit_lock:
        before = csv.field_size_limit(2**31 - 1)
        try:
            yield
        finally:
            csv.field_size_limit(before)


def _parse(
    text: str, path: Path, delimiter: str, first_line: int = 1, quoting: Any = csv.QUOTE_MINIMAL
) -> Iterator[Row]:
    lines = iter_lines(text)
    reader = csv.reader(
        lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise BrokenLineError(
            f"{path}, line {line}: a quotation mark is unclosed or out of place ({error}). "
            'Put the whole cell in quotes, and write "" for each quotation mark inside it.'
        ) from None


def _detect_delimiter(text: str, path: Path, names: Collection[str]) -> str:
    expected = "\t" if {".tsv", ".tab"} & {suffix.lower() for suffix in path.suffixes} else ","

    def fitness(delimiter: str) -> tuple[object, ...]:
        for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_NONE:
            rows: list[Row] = []
            with suppress(BrokenLineError):
                rows.extend(islice(_parse(text, path, delimiter, 1, quoting), ROWS_TO_LOOK_AT))
            if len(rows) > 1:
                break
        if not rows:
            return ()
        header, agreement = rows[find_header(rows, names)][1], _agreement(rows, names)
        is_table = len(header) > 1 and agreement >= 0.5
        named = has_name(header, names)
        return (
            named and len(header) > 1,
            named,
            is_table and looks_like_names(header),
            agreement == 1
            and len(header) == 1
            and looks_like_names(header)
            and not (set(header[0]) & set(DELIMITERS)),
            is_table,
            agreement,
            delimiter == expected,
        )

    return max(DELIMITERS, key=fitness)


def _agreement(rows: Sequence[Row], names: Collection[str]) -> float:
    """Return the share of rows, from the header on, that have as many cells as it has."""
    widths = [len(cells) for _, cells in rows[find_header(rows, names) :]]
    return widths.count(widths[0]) / len(widths)
