"""Importing what only an optional extra installs."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs the package {error.name}, which comes with sktopic's {extra!r} extra. "
            f'Run: pip install "sktopic[{extra}]" (in a clone: pip install ".[{extra}]")'
        ) from error
