"""``sktopic topics``."""

from pathlib import Path
from typing import Any

import click

import sktopic
from sktopic._data.reading_options import remember_reading
from sktopic.cli._models import running, save_model
from sktopic.cli._options import CORPUS, INPUT_FILE, json_option, quiet_option
from sktopic.cli._output import MODEL, check_output, output_option
from sktopic.cli._reading import Reader, reader_options
from sktopic.cli._terminal import show_json, show_table
from sktopic.cli._values import split_assignment


def _parse_names(context: click.Context, option: click.Parameter, texts: list[str]) -> Any:
    pairs = list(map(split_assignment, texts))
    if not all(topic.isdecimal() for topic, _ in pairs):
        raise click.BadParameter("Write a topic's id before its name, as in 3=sport.")
    return {int(topic): name or None for topic, name in pairs}


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT_FILE)
@click.argument("file", type=CORPUS, required=False)
@click.option(
    "-n",
    "--words",
    type=click.IntRange(min=1),
    metavar="N",
    default=10,
    show_default=True,
    help="How many words to show for each topic.",
)
@click.option(
    "--method",
    type=click.Choice(["probability", "relevance", "frex"]),
    default="probability",
    show_default=True,
    help="How to rank the words; relevance and frex favour those specific to a topic.",
)
@click.option(
    "--name",
    "names",
    metavar="ID=NAME",
    multiple=True,
    callback=_parse_names,
    help="Name a topic. May be repeated.",
)
@click.option("--propose-names", is_flag=True, help="Name unnamed topics by phrases in FILE.")
@output_option("MODEL", "Where to save the model with its new names; may be MODEL itself.")
@reader_options
@json_option
@quiet_option
def topics(
    model_file: Path,
    file: Path | None,
    words: int,
    method: str,
    names: dict[int, str | None],
    propose_names: bool,
    output: Path | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """List the topics of a saved model, or name them.

    With FILE, the topics' shares and coherence are measured in its documents.

    \b
    Example:
      sktopic topics news.sktopic --name 3=sport --output news.sktopic
    """  # noqa: D301
    check_output(output, MODEL, file, *reader.files)
    from sktopic import inspection
    from sktopic.base._locate import locate
    from sktopic.cli._recall import memory_of
    from sktopic.inspection._shares import input_for

    estimator, X = sktopic.load(model_file), None
    if file is not None:
        X = input_for(estimator, corpus := reader.read(file, estimator))
        if reader.text_column is not None and not memory_of(estimator):
            remember_reading(locate(estimator).model, corpus)
    if names or propose_names or output:
        model = locate(estimator).model.set_topic_names(names)
        if propose_names:
            model.set_topic_names(inspection.propose_names(estimator, X))
        save_model(estimator, output)
    show_topics(estimator, as_json, X, top_n=words, method=method)


def show_topics(estimator: Any, as_json: bool, X: Any = None, **options: Any) -> None:
    """Print the table of topics."""
    from sktopic.base._topics import Topics
    from sktopic.inspection import topic_table

    with running(estimator):
        table = topic_table(estimator, X, **options)
    if as_json:
        show_json(table.to_dict("records"))
        return
    if not Topics(estimator).given_names:
        del table["name"]
    show_table(table.to_dict("records"), {"share": ".1%"})
