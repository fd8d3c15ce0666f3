"""``sktopic evaluate``."""

from pathlib import Path
from typing import Any

import click

import sktopic
from sktopic.cli._options import CORPUS, INPUT_FILE, json_option, quiet_option
from sktopic.cli._reading import Reader, input_for, reader_options
from sktopic.cli._terminal import show_json, show_table, shows_bars
from sktopic.cli._values import check_names, set_option


@click.command()
@click.argument("model_files", metavar="MODEL...", type=INPUT_FILE, nargs=-1)
@click.argument("file", type=CORPUS)
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="Such as cv, purity or neg_perplexity. May be repeated.  [default: npmi, "
    "topic_diversity, inverted_rbo, and with --label-column nmi]",
)
@set_option("An option of the metrics, as in top_n=20. May be repeated.")
@reader_options
@json_option
@quiet_option
def evaluate(
    model_files: tuple[Path, ...],
    file: Path,
    metrics: tuple[str, ...],
    parameters: dict[str, Any],
    reader: Reader,
    as_json: bool,
) -> None:
    """Score saved models on documents; greater is better.

    \b
    Example:
      sktopic evaluate lda.sktopic nmf.sktopic news.csv --metric npmi --metric cv
    """  # noqa: D301
    if not model_files:
        raise click.UsageError("Give at least one MODEL, and then the FILE to score it on.")
    from sktopic.metrics import evaluate as evaluate_models
    from sktopic.metrics import get_scorer_names

    names = [name.strip() for listed in metrics for name in listed.split(",")]
    check_names(names, get_scorer_names(), "sktopic", "metric")
    models = {str(path): sktopic.load(path) for path in model_files}
    corpus = reader.read(file, next(iter(models.values())))
    labels = reader.labels(corpus) if names or reader.label_column else None
    options: dict[str, Any] = {"metrics": names or None, "verbose": shows_bars()} | parameters
    records = []
    for name, model in models.items():
        table = evaluate_models({name: model}, input_for(model, corpus), labels, **options)
        records += table.reset_index().to_dict("records")
    if as_json:
        show_json(records)
    else:
        show_table(records)
