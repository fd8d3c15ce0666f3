"""Results go to standard output and all else to standard error, with no control characters."""

import json
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

import click

from sktopic._files.atomic import naming
from sktopic._utils.plain import as_plain

STANDARD_OUTPUT = "Standard output"

# Control characters except tab and line feed, and the marks that change the direction of text.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Record = Mapping[str, Any]


def printable(text: str) -> str:
    """Escape the control characters that a terminal would act on."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str) -> None:
    """Print a result."""
    with naming(STANDARD_OUTPUT):
        _print(text, sys.stdout)


def tell(text: str) -> None:
    """Print a warning or an error."""
    _print(text, sys.stderr)


def note(text: str) -> None:
    """Say what is going on, unless the user asked for quiet."""
    if not _is_quiet():
        tell(text)


def shows_bars() -> bool:
    """Tell whether anyone would see a progress bar."""
    return sys.stderr.isatty() and not _is_quiet()


def show_json(result: Any) -> None:
    """Print a result as JSON."""
    show(json.dumps(as_plain(result), indent=2))


def show_table(records: Sequence[Record], formats: Mapping[str, str] | None = None) -> None:
    """Print records as a table, with numbers aligned right and text aligned left."""
    columns = []
    for name in records[0]:
        values = [as_plain(record[name]) for record in records]
        cells = [_cell(value, (formats or {}).get(name, ".3f")) for value in (name, *values)]
        width = max(map(_width, cells))
        is_text = any(isinstance(value, str | list) for value in values)
        gaps = ((cell, " " * (width - _width(cell))) for cell in cells)
        columns.append([cell + gap if is_text else gap + cell for cell, gap in gaps])
    show("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def _cell(value: Any, float_format: str) -> str:
    if isinstance(value, list):
        return ", ".join(_cell(item, float_format) for item in value)
    text = format(value, float_format) if isinstance(value, float) else str(value)
    return "-" if value is None else " ".join(printable(text).split())


def _width(text: str) -> int:
    spacing = (letter for letter in text if not unicodedata.combining(letter))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def _is_quiet() -> bool:
    return bool(click.get_current_context().meta.get("quiet"))


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    encodable = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    print(encodable, file=stream, flush=True)
