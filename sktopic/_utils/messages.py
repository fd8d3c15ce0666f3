"""Warnings, pieces of error messages, and the checks of plain arguments."""

import inspect
import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

# A warning names the user's line, which is the first that lies outside these packages.
_OURS = Path(__file__).parents[1]
_CALLED_THROUGH = "sklearn.", "joblib.", "skorch.", "contextlib", "functools"


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Give a warning that points at the line of the user's code that led to it."""
    frame, level = inspect.currentframe(), 1
    while frame and (
        Path(frame.f_code.co_filename).is_relative_to(_OURS)
        or frame.f_globals.get("__name__", "").startswith(_CALLED_THROUGH)
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def name_some(words: Sequence[object], most: int = 10) -> str:
    """List words for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(repr, words[:most])) + rest


def check_option(name: str, value: object, options: Iterable[object]) -> None:
    """Refuse a value that is not among the options."""
    if value not in (options := list(options)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """Refuse anything but an integer within the limits."""
    if isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most):
        return int(value)
    wanted = "a positive integer" if least == 1 else f"an integer of at least {least}"
    if most is not None:
        wanted = f"an integer from {least} to {most:,}"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")
