"""Pieces of error messages."""

from collections.abc import Iterable, Sequence


def name_some(words: Sequence[object], most: int = 10) -> str:
    """List words for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(repr, words[:most])) + rest


def check_option(name: str, value: object, options: Iterable[object]) -> None:
    """Refuse a value that is not among the options."""
    if value not in (options := list(options)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
