"""``sktopic report``."""

from dataclasses import fields
from pathlib import Path

import click
from click.core import ParameterSource

import sktopic
from sktopic._files.atomic import check_writable
from sktopic.cli._models import Recipe, recipe_options
from sktopic.cli._options import CORPUS, json_option, quiet_option
from sktopic.cli._output import REPORT, check_not_overwritten, check_output, output_option
from sktopic.cli._reading import Reader, reader_options
from sktopic.cli._terminal import note, show, show_json, shows_bars


@click.command()
@click.argument("paths", metavar="[MODEL] FILE", type=CORPUS, nargs=-1, required=True)
@output_option("PAGE", "The HTML file to write.  [default: FILE's name, as NAME.report.html]")
@click.option("--title", help="The page's heading.  [default: FILE's name]")
@click.option(
    "--max-documents",
    type=click.IntRange(min=0),
    metavar="N",
    default=20_000,
    show_default=True,
    help="The most documents to include; 0 keeps all text out of the page.",
)
@recipe_options
@reader_options
@json_option
@quiet_option
def report(
    paths: tuple[Path, ...],
    output: Path | None,
    title: str | None,
    max_documents: int,
    recipe: Recipe,
    reader: Reader,
    as_json: bool,
) -> None:
    """Write one HTML page in which to browse the topics.

    The page works offline. Without a saved MODEL, a model is first fitted to FILE.

    \b
    Example:
      sktopic report survey.xlsx --topics auto
    """  # noqa: D301
    *model_files, file = paths
    if len(model_files) > 1:
        raise click.UsageError("Give one FILE, and before it at most one MODEL.")
    source_of = click.get_current_context().get_parameter_source
    if model_files and any(source_of(f.name) != ParameterSource.DEFAULT for f in fields(Recipe)):
        raise click.UsageError(
            "MODEL is fitted already. Leave it out, or leave out the options that choose a model."
        )
    name = file.resolve().name
    if output is None:
        check_writable(output := Path(f"{Path(name.removesuffix('.gz')).stem}.report.html"))
    check_output(output, REPORT, *paths, *reader.files)
    from sktopic.inspection._shares import input_for
    from sktopic.preprocessing._text_reader import reading_once
    from sktopic.report import write_report

    estimator = sktopic.load(model_files[0]) if model_files else recipe.build()
    check_not_overwritten(getattr(estimator, "checkpoint", None), "checkpoint", output)
    corpus = reader.read(file, estimator)
    with reading_once():
        if not model_files:
            recipe.fit(estimator, corpus, reader.labels(corpus))
        note("Writing the report...")
        X, title = input_for(estimator, corpus), title or name
        write_report(
            estimator, X, output, title=title, max_documents=max_documents, verbose=shows_bars()
        )
    if as_json:
        show_json({"report": str(output)})
    else:
        show(str(output))
