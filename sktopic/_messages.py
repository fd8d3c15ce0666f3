"""Pieces of error messages, and the checks of plain arguments that give whole ones."""

from collections.abc import Iterable, Sequence
from numbers import Integral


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
