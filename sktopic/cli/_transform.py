"""``sktopic transform``."""

import json
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sktopic
from sktopic._files.atomic import atomic_write, naming
from sktopic._files.delimited import csv_lines
from sktopic._utils.plain import as_cell, as_plain
from sktopic.cli._models import running
from sktopic.cli._options import CORPUS, INPUT_FILE, chunk_size_option, json_option, quiet_option
from sktopic.cli._output import SHARES, check_output, output_option
from sktopic.cli._reading import Reader, find_column, reader_options
from sktopic.cli._terminal import STANDARD_OUTPUT, note, printable
from sktopic.cli._workbook import check_size, is_excel_time, write_workbook

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES_OF_OTHER_FORMATS = {".xls", ".xlsb", ".xlsm", ".ods", ".parquet", ".tsv", ".jsonl", ".gz"}


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT_FILE)
@click.argument("file", type=CORPUS)
@output_option("FILE", "The CSV, xlsx or JSON file to write.  [default: standard output]")
@click.option(
    "--keep",
    metavar="NAME",
    multiple=True,
    help="Copy only this column of FILE, besides the ids. May be repeated.",
)
@reader_options
@chunk_size_option
@json_option
@quiet_option
def transform(
    model_file: Path,
    file: Path,
    output: Path | None,
    keep: tuple[str, ...],
    reader: Reader,
    chunk_size: int | None,
    as_json: bool,
) -> None:
    """Compute each document's topic shares.

    The result is a table, with a row for each document in FILE: its own columns, its
    largest topic, and its share of each topic.

    \b
    Example:
      sktopic transform news.sktopic today.csv --output shares.csv
    """  # noqa: D301
    check_output(output, SHARES, model_file, file, *reader.files)
    suffix = output.suffix.lower() if output else ""
    if suffix in SUFFIXES_OF_OTHER_FORMATS:
        raise click.UsageError(f"The output is CSV, xlsx or JSON; it cannot end in {suffix}.")
    if as_json and suffix == ".xlsx":
        raise click.UsageError("--json cannot go into a workbook. Leave it out, or name a .json.")
    estimator = sktopic.load(model_file)
    chunks: Iterable[pd.DataFrame]
    if chunk_size is None:
        chunks = [corpus := reader.read(file, estimator)]
        n_documents = len(corpus)
    else:
        checked = reader.read_chunks(file, chunk_size, estimator)
        chunks, n_documents = checked.with_bar("Transforming"), checked.n_documents
    tables = (_with_shares(estimator, chunk, keep, bars=chunk_size is None) for chunk in chunks)
    first = next(tables)
    rows = (row for table in chain([first], tables) for row in table.itertuples(False, None))
    if suffix == ".xlsx":
        check_size(1 + n_documents, first.shape[1])
    _write(list(first), rows, output, ".json" if as_json else suffix)


def _with_shares(
    estimator: Any, corpus: "pd.DataFrame", keep: Iterable[str], bars: bool
) -> "pd.DataFrame":
    """Return the columns to keep, and after them the model's."""
    from sktopic.inspection._shares import shares_table

    named = [find_column(corpus, name, "--keep") for name in keep]
    with running(estimator, bars):
        return shares_table(estimator, corpus, named)


def _write(header: list[str], rows: Iterable[Any], output: Path | None, suffix: str) -> None:
    def to_cell(value: Any) -> Any:
        cell = value if suffix == ".xlsx" and is_excel_time(value) else as_cell(value)
        return printable(cell) if output is None and isinstance(cell, str) else cell

    cells = (list(map(to_cell, row)) for row in chain([header], rows))
    opened = nullcontext(sys.stdout.buffer) if output is None else atomic_write(output)
    with naming(output or STANDARD_OUTPUT), opened as file:
        if suffix == ".xlsx":
            write_workbook(file, cells)
        elif suffix == ".json":
            file.writelines(_json_lines(header, rows))
        else:
            file.write(BOM_UTF8 if output else b"")  # the byte-order mark is for Excel
            file.writelines(csv_lines(cells))
        file.flush()
    if output is not None:
        note(f"Wrote {output}.")


def _json_lines(header: list[str], rows: Iterable[Any]) -> Iterator[bytes]:
    """Yield one JSON list, a record a line."""
    yield b"["
    for number, row in enumerate(rows):
        record = json.dumps(dict(zip(header, as_plain(row), strict=True)))
        yield f"{',' if number else ''}\n{record}".encode("ascii")
    yield b"\n]\n"
