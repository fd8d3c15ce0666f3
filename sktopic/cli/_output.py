"""The ``--output`` option, and which files it may overwrite."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from sktopic._files.atomic import check_writable, is_stream
from sktopic._files.products import is_model, is_report, is_shares
from sktopic.cli._options import Decorator


class Kind(NamedTuple):
    """What a command writes."""

    name: str
    recognises: Callable[[Path], bool]


MODEL = Kind("a saved model", is_model)
REPORT = Kind("a report", is_report)
SHARES = Kind("a table as this command writes it", is_shares)


def output_option(metavar: str, help: str) -> Decorator:
    """Return the ``--output`` option, which checks that it is writable before any work starts."""

    def check(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
        if name is not None:
            check_writable(name)
        return None if name is None else Path(name).expanduser()

    return click.option("-o", "--output", metavar=metavar, callback=check, help=help)


def check_output(output: Path | None, kind: Kind, *inputs: os.PathLike[str] | None) -> None:
    """Allow overwriting only an earlier output of the same kind, and never an input.

    The check of the kind also protects inputs that parameters name, such as ``@seeds.toml``.
    """
    if output is None or is_stream(output):
        return
    check_apart(output, *inputs)
    target = _real(output)
    is_empty = not target.exists() or (target.is_file() and not target.stat().st_size)
    if not (is_empty or (target.is_file() and kind.recognises(target))):
        raise click.UsageError(
            f"{output} exists and is not {kind.name}, so it is not replaced. Give the output "
            "another name, or delete that file."
        )


def check_apart(written: Path, *inputs: os.PathLike[str] | None) -> None:
    """Refuse to write to an input, or to what would be a document of an input folder."""
    target = _real(written)
    for path in map(_real, filter(None, inputs)):
        if target.exists() and path.exists() and target.samefile(path):
            raise click.UsageError(
                f"The output would replace the input {written}. Give it another name."
            )
        if path.is_dir() and _is_document(target, path):
            raise click.UsageError(
                f"{written} would be read as one of the documents in its folder. Write it "
                "somewhere else."
            )


def check_not_overwritten(kept: object, what: str, output: Path | None) -> None:
    """Refuse an output path that is also the run's checkpoint or journal."""
    if output and isinstance(kept, str | os.PathLike) and _real(kept) == _real(output):
        raise click.UsageError(f"The output would replace the {what}. Give it another name.")


def _is_document(target: Path, folder: Path) -> bool:
    from sktopic._data.reading_options import suffix_of
    from sktopic.datasets._folders import TEXT_SUFFIXES, octis_file
    from sktopic.datasets._read import PAGE_SUFFIXES

    is_inside = any(parent.samefile(folder) for parent in target.parents if parent.exists())
    if not is_inside or octis_file(folder):
        return False
    if (suffix := suffix_of(target)) in PAGE_SUFFIXES:  # reports are left out of a folder
        return target.is_file() and not is_report(target)
    return suffix in TEXT_SUFFIXES or suffix[1:].isdigit()


def _real(path: str | os.PathLike[str]) -> Path:
    """Return the path that `atomic_write` would resolve, even through a missing folder."""
    return Path(os.path.realpath(Path(path).expanduser()))
