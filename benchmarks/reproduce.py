"""Repeat one of the thesis's experiments, and print our figures beside the published ones."""

import importlib
import pkgutil
from pathlib import Path

import click
import thesis
from thesis._run import SIZES, Run

EXPERIMENTS = {
    module.name.replace("_", "-"): f"thesis.{module.name}"
    for module in pkgutil.iter_modules(thesis.__path__)
    if not module.name.startswith("_")
}


@click.command(help=__doc__)
@click.argument("experiment", type=click.Choice(sorted(EXPERIMENTS)))
@click.option(
    "--size",
    type=click.Choice(SIZES),
    default="reduced",
    show_default=True,
    help="quick tries the script; reduced takes up to half an hour; full is the thesis's.",
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/reproduction",
    show_default=True,
    help="Where finished fits are kept. The same command goes on from there.",
)
@click.option("--jobs", default=1, show_default=True, help="Fits at a time.")
def main(experiment, size, folder, jobs):
    importlib.import_module(EXPERIMENTS[experiment]).main(Run(size, folder / size, jobs))


if __name__ == "__main__":
    main()
