"""Writing a command's figure as PNG, SVG or PDF."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sktopic._files.atomic import atomic_write, check_writable, naming
from sktopic._utils.extras import import_extra
from sktopic.cli._output import Kind, check_output
from sktopic.cli._terminal import note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARK = "sktopic with Matplotlib"  # by which a later run knows that it may replace the file
MARKED_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
LARGEST_FIGURE = 2**26  # in bytes


def _is_figure(path: Path) -> bool:
    return path.stat().st_size < LARGEST_FIGURE and MARK.encode() in path.read_bytes()


def _check_name(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
    if name is None:
        return None
    if Path(name).suffix.lower() not in MARKED_FIELDS:
        raise click.BadParameter("the name must end in .png, .svg or .pdf.")
    check_writable(name)
    return Path(name).expanduser()


figure_option = click.option(
    "--figure", metavar="FILE", callback=_check_name, help="Also draw a PNG, SVG or PDF file."
)


def check_figure_output(
    path: Path | None, table: Path | None, *inputs: os.PathLike[str] | None
) -> None:
    """Refuse, before any work starts, a figure that cannot be drawn or may not be written."""
    if path is None:
        return
    if table is not None and os.path.realpath(path) == os.path.realpath(table):
        raise click.UsageError("The figure would replace the table. Give it another name.")
    check_output(path, Kind("a figure from sktopic", _is_figure), *inputs)
    import_extra("matplotlib", "plot").use("agg")  # which needs no screen


def write_figure(figure: "Figure", path: Path) -> None:
    """Write a figure in the format that its name ends in, and close it."""
    from matplotlib import pyplot

    suffix = path.suffix.lower()
    try:
        with naming(path), atomic_write(path) as file:
            figure.savefig(file, format=suffix[1:], dpi=200, metadata={MARKED_FIELDS[suffix]: MARK})
    finally:
        pyplot.close(figure)
    note(f"Wrote {path}.")
