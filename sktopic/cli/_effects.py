"""``sktopic effects``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sktopic
from sktopic.cli._figures import check_figure_output, figure_option, write_figure
from sktopic.cli._models import running
from sktopic.cli._options import CORPUS, INPUT_FILE, json_option, quiet_option
from sktopic.cli._reading import Reader, find_column, reader_options
from sktopic.cli._tables import check_table_output, table_option, table_with, write_table
from sktopic.cli._terminal import note, show_table

if TYPE_CHECKING:
    import pandas as pd

EFFECTS = table_with("topic", "estimate", "std_error", "df", "scale")
FORMATS = dict.fromkeys(["estimate", "std_error", "low", "high", "observed", "seed_sd"], ".4f")
FORMATS |= {"p_value": ".2g", "p_adjusted": ".2g", "df": ".1f"}


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT_FILE)
@click.argument("file", type=CORPUS)
@click.argument("formula")
@click.option(
    "--at",
    metavar="NAME[=A,B]",
    multiple=True,
    help="Give the expected shares at these values of a column, or across all of them. Repeat it "
    "for a grid.",
)
@click.option(
    "--cluster",
    metavar="NAME",
    help="The column that documents share if they are not independent, such as their author.  "
    "[default: a passage's parent]",
)
@click.option("--weights", metavar="NAME", help="The column of sampling weights.")
@click.option(
    "--scale",
    type=click.Choice(["auto", "corrected", "theta"]),
    default="auto",
    show_default=True,
    help="Whether to undo the shrinkage of the model's shares towards its prior.",
)
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="LEVEL",
    default=0.95,
    show_default=True,
    help="The intervals' level.",
)
@table_option
@figure_option
@reader_options
@json_option
@quiet_option
def effects(
    model_file: Path,
    file: Path,
    formula: str,
    at: tuple[str, ...],
    cluster: str | None,
    weights: str | None,
    scale: Any,
    confidence: float,
    output: Path | None,
    figure: Path | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Estimate how the topics' shares vary with other columns.

    Each topic's share is regressed on FORMULA. The result is a table of coefficients, or with
    --at one of expected shares, with their intervals.

    \b
    Examples:
      sktopic effects survey.sktopic survey.csv "treatment + age" --figure effects.png
      sktopic effects news.sktopic news.csv "party + bs(year, df=5)" --at year --at party
    """  # noqa: D301
    check_table_output(output, as_json, EFFECTS, model_file, file, *reader.files)
    check_figure_output(figure, output, model_file, file, *reader.files)
    from sktopic.base._topics import Topics
    from sktopic.inspection import covariate_effects
    from sktopic.inspection._shares import headings, input_for

    estimator = sktopic.load(model_file)
    corpus = reader.read(file, estimator)
    # A formula may call a column by its heading in the file, too.
    aliases = {heading: name for name, heading in headings(corpus).items() if heading not in corpus}
    covariates = corpus.assign(**{heading: corpus[name] for heading, name in aliases.items()})
    with running(estimator):
        table = covariate_effects(
            estimator,
            input_for(estimator, corpus),
            formula,
            covariates=covariates,
            at=_cases(at, covariates, corpus, formula) if at else None,
            cluster=cluster and find_column(corpus, cluster, "--cluster"),
            weights=weights and find_column(corpus, weights, "--weights"),
            scale=scale,
            confidence=confidence,
        )
    note(_summary(table))
    if output or as_json:
        write_table(table, output, as_json)
    else:
        labels = dict(enumerate(Topics(estimator).labels()))
        shown = table.drop(columns=["name", "scale"]).assign(topic=table["topic"].map(labels))
        show_table(shown.to_dict("records"), FORMATS)
    if figure:
        from sktopic.plotting import CovariateEffectsDisplay

        write_figure(CovariateEffectsDisplay.from_table(table, estimator).figure_, figure)


def _cases(
    options: tuple[str, ...], covariates: "pd.DataFrame", corpus: "pd.DataFrame", formula: str
) -> dict[str, Any]:
    """Read the ``--at`` options, giving each value the type of its column."""
    import pandas as pd

    from sktopic._data.formula import DesignMatrix

    used = DesignMatrix(formula, covariates).values
    cases: dict[str, Any] = {}
    for option in options:
        given, _, listed = (part.strip() for part in option.partition("="))
        column = corpus[find_column(corpus, given, "--at")]
        alike = (name for name in used if find_column(corpus, name, "FORMULA") == column.name)
        values: Any = list(dict.fromkeys(value.strip() for value in listed.split(",")))
        if listed and column.dtype.kind in "fiu":
            values = pd.to_numeric(pd.Series(values), errors="coerce")
            if values.isna().any():
                raise click.UsageError(f"--at {given} takes numbers, with commas between them.")
        elif listed and column.dtype.kind == "b":
            values = [{"true": True, "false": False}.get(v.lower(), v) for v in values]
        if (name := next(alike, given)) in cases:
            raise click.UsageError(f"--at names {given} twice. Write its values as {given}=A,B.")
        cases[name] = values if listed else None
    return cases


def _summary(table: "pd.DataFrame") -> str:
    n_documents, n_clusters, n_chains = (
        table.attrs[name] for name in ("n_documents", "n_clusters", "n_chains")
    )
    parts = [f"Regressed {n_documents:,} documents"]
    parts += [f" in {n_clusters:,} clusters"] * (n_clusters < n_documents)
    parts += [f", by each of {n_chains} chains"] * (n_chains > 1)
    return f"{''.join(parts)}, on the {table['scale'].iloc[0]} scale."
