"""``sktopic split``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sktopic.cli._options import CORPUS, chunk_size_option, json_option, quiet_option
from sktopic.cli._reading import FileOptions, Reader, file_options
from sktopic.cli._tables import check_table_output, table_option, table_with, write_tables

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("file", type=CORPUS)
@click.option(
    "--max-words",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most words in a passage.  [default: 150]",
)
@table_option
@file_options
@chunk_size_option
@json_option
@quiet_option
def split(
    file: Path,
    max_words: int | None,
    output: Path | None,
    options: FileOptions,
    chunk_size: int | None,
    as_json: bool,
) -> None:
    """Cut long documents into passages.

    The cuts fall between paragraphs or sentences. Each passage keeps its document's columns,
    and has that document's id as its parent_id.

    \b
    Example:
      sktopic split speeches.csv --max-words 150 --output passages.csv
    """  # noqa: D301
    from sktopic.preprocessing._splitting import DEFAULT_MAX_WORDS, ID_COLUMNS

    reader = Reader(**vars(options), split=max_words or DEFAULT_MAX_WORDS)
    check_table_output(output, as_json, table_with(*ID_COLUMNS), file, *reader.files)
    if chunk_size is None:
        passages = reader.read(file, None)
        write_tables([_headed(passages)], len(passages), output, as_json)
    else:
        chunks = reader.read_chunks(file, chunk_size, None)
        write_tables(map(_headed, chunks.with_bar("Writing")), chunks.n_documents, output, as_json)


def _headed(passages: "pd.DataFrame") -> "pd.DataFrame":
    """Restore the file's headings, but for that of the text, which is thus found again."""
    from sktopic.inspection._shares import headings

    if not isinstance(passages["text"].iloc[0], str):  # tokens, which --tokenized reads back
        passages = passages.assign(text=passages["text"].map(" ".join))
    names = {name: h for name, h in headings(passages).items() if h.lower() == name != "text"}
    return passages.rename(columns=names)
