"""``sktopic fit``."""

from pathlib import Path

import click

from sktopic._data.reading_options import remember_reading
from sktopic.cli._models import Recipe, recipe_options, save_model
from sktopic.cli._options import CORPUS, chunk_size_option, json_option, quiet_option
from sktopic.cli._output import MODEL, check_not_overwritten, check_output, output_option
from sktopic.cli._reading import Reader, reader_options
from sktopic.cli._topics import show_topics


@click.command()
@click.argument("file", type=CORPUS)
@output_option("MODEL", "Where to save the model, such as news.sktopic.")
@recipe_options
@reader_options
@chunk_size_option
@json_option
@quiet_option
def fit(
    file: Path,
    output: Path | None,
    recipe: Recipe,
    reader: Reader,
    chunk_size: int | None,
    as_json: bool,
) -> None:
    """Fit a model to documents, save it and list its topics.

    FILE is a spreadsheet (CSV, TSV, xlsx), a JSON, JSON Lines or Parquet file, a text file with
    one document per line, an LDA-C or UCI file, a literature export, or a folder of texts.

    \b
    Example:
      sktopic fit news.csv --topics 20 --output news.sktopic
    """  # noqa: D301
    check_output(output, MODEL, file, *reader.files)
    model = recipe.build()
    check_not_overwritten(getattr(model, "checkpoint", None), "checkpoint", output)
    if chunk_size is None:
        corpus = reader.read(file, model)
        recipe.fit(model, corpus, reader.labels(corpus))
        remember_reading(model, corpus)
    else:
        from sktopic.cli._chunked import check_learns_in_chunks, fit_in_chunks

        check_learns_in_chunks(model)
        chunks = reader.read_chunks(file, chunk_size, model)
        fit_in_chunks(model, recipe, chunks, chunk_size)
        remember_reading(model, chunks)
    save_model(model, output)
    show_topics(model, as_json)
