"""``sktopic transform``."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sktopic
from sktopic.cli._models import running
from sktopic.cli._options import CORPUS, INPUT_FILE, chunk_size_option, json_option, quiet_option
from sktopic.cli._output import SHARES
from sktopic.cli._reading import Reader, find_column, is_split, reader_options
from sktopic.cli._tables import check_table_output, table_option, write_tables

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT_FILE)
@click.argument("file", type=CORPUS)
@table_option
@click.option(
    "--keep",
    metavar="NAME",
    multiple=True,
    help="Copy only this column of FILE, besides the ids. May be repeated.",
)
@click.option(
    "--by-parent", is_flag=True, help="Sum the shares of passages for each whole document."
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
    by_parent: bool,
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
    check_table_output(output, as_json, SHARES, model_file, file, *reader.files)
    estimator = sktopic.load(model_file)
    chunks: Iterable[pd.DataFrame]
    if chunk_size is None:
        corpus = reader.read(file, estimator)
        chunks = [_with_shares(estimator, corpus, keep, by_parent, bars=True)]
        n_rows = len(chunks[0])
    else:
        checked = reader.read_chunks(file, chunk_size, estimator)
        n_rows = checked.count_parents() if by_parent else checked.n_documents
        read = checked.with_bar("Transforming")
        chunks = (_with_shares(estimator, chunk, keep, by_parent, bars=False) for chunk in read)
    write_tables(chunks, n_rows, output, as_json)


def _with_shares(
    estimator: Any, corpus: "pd.DataFrame", keep: Iterable[str], by_parent: bool, bars: bool
) -> "pd.DataFrame":
    """Return the columns to keep, and after them the model's."""
    from sktopic.inspection._parents import parents_table
    from sktopic.inspection._shares import shares_table

    if by_parent and not is_split(corpus):
        raise click.UsageError("--by-parent needs passages. Add --split N, or run sktopic split.")
    named = [find_column(corpus, name, "--keep") for name in keep]
    with running(estimator, bars):
        return (parents_table if by_parent else shares_table)(estimator, corpus, named)
