"""The values of parameters, from ``--set NAME=VALUE`` and from files."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from sktopic._files.content import decode, read_bytes
from sktopic._files.structured import parse_settings
from sktopic.cli._options import Decorator

LARGEST_FILE = 2**26
PYTHON_WORDS = {"none": None, "true": True, "false": False}
WORD_PAIRS = "must_link", "cannot_link"


def set_option(help: str) -> Decorator:
    """Return ``--set``, which gives a command a dict of `parameters`."""

    def parse(context: click.Context, option: click.Parameter, texts: list[str]) -> dict[str, Any]:
        return {name: parse_value(name, text) for name, text in map(split_assignment, texts)}

    return click.option(
        "-s", "--set", "parameters", metavar="NAME=VALUE", multiple=True, callback=parse, help=help
    )


def split_assignment(text: str) -> tuple[str, str]:
    """Return what is before the first equals sign, and what is after it."""
    name, sign, value = text.partition("=")
    if not sign or not name.strip():
        raise click.BadParameter(f"{text!r} needs an equals sign, with no space around it.")
    return name.strip(), value


def parse_value(name: str, text: str, folder: Path = Path()) -> Any:
    """Read JSON, ``[bare, words]`` or ``@FILE``. Anything else is text."""
    if text.startswith("@"):
        return _read_value(name, folder / Path(text[1:]).expanduser())
    if text.lower() in PYTHON_WORDS:
        return PYTHON_WORDS[text.lower()]
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.startswith(("{", "[[")) or (text.startswith("[") and not text.endswith("]")):
            raise ValueError(f"The value of {name} is not valid JSON: {error}.") from None
    if text.startswith("["):
        return [item.strip().strip("'\"") for item in text[1:-1].split(",") if item.strip()]
    return float(text) if re.fullmatch(r"\.\d+", text) else text


def read_settings(path: Path) -> Any:
    """Return the content of a JSON file, or of a TOML file under any other name."""
    text = _read_text(path)
    try:
        return parse_settings(text, path)
    except ValueError as error:
        raise ValueError(f"{path} cannot be read. {error}") from None


def check_names(names: Iterable[str], known: Collection[str], owner: str, what: str) -> None:
    """Refuse an unknown name, and suggest the closest known one."""
    for name in names:
        if name not in known:
            nested = [other for other in known if other.endswith(f"__{name}")]
            close = nested or get_close_matches(name, known, n=1, cutoff=0.7)
            cure = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
            raise ValueError(f"{owner} has no {what} {name!r}. {cure}")


def _read_value(name: str, path: Path) -> Any:
    if path.suffix.lower() in (".json", ".toml"):
        return read_settings(path)
    if name in WORD_PAIRS:
        from sktopic.datasets._edges import read_utf8_edges

        return read_utf8_edges(path)
    return [line.strip() for line in _read_text(path).split("\n") if line.strip()]


def _read_text(path: Path) -> str:
    if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST_FILE):
        raise ValueError(f"{path} must be a file of at most {LARGEST_FILE >> 20} MiB.")
    if not (text := decode(read_bytes(path, LARGEST_FILE), path)).strip():
        raise ValueError(f"{path} is empty. Save it again, or leave it out.")
    return text
