"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
CORPUS = click.Path(exists=True, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
chunk_size_option = click.option(
    "--chunk-size",
    type=click.IntRange(min=1),
    metavar="N",
    help="Hold only N documents in memory at a time, for a very large FILE.",
)
quiet_option = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, value: context.meta.update(quiet=value),
    help="Show no progress.",
)


def gathered(name: str, cls: type, *options: Decorator) -> Decorator:
    """Return one decorator for several options, whose values reach a command as one dataclass."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gather(**values: Any) -> Any:
            own = {field.name: values.pop(field.name) for field in fields(cls)}
            return command(**values, **{name: cls(**own)})

        decorated: Callable[..., Any] = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate
