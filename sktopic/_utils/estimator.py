"""Declaring an estimator by its fields, so that a family writes each parameter once."""

import inspect
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from textwrap import indent
from typing import Any, TypeVar, dataclass_transform

from docstring_parser import Docstring, DocstringParam
from docstring_parser.numpydoc import NumpydocParser, Section

from sktopic._utils.compat import Interval

Class = TypeVar("Class", bound=type)

# For `_parameter_constraints`: the range of what is allocated or run, and of a mere upper limit.
COUNT = Interval(Integral, 1, 10**9, closed="both")
LIMIT = Interval(Integral, 1, None, closed="left")
RUN_CONSTRAINTS: dict[str, list[Any]] = {"n_jobs": [Integral, None], "verbose": ["verbose"]}

_PROSE = "See Also", "Notes", "References", "Examples"


@dataclass_transform(eq_default=False)
def estimator(cls: Class) -> Class:
    """Make a class a dataclass, whose docstring also lists what it inherits."""
    declared: Any = dataclass(eq=False, repr=False)(cls)
    own, described = _parsed(cls), documented(cls, "param")
    parameters = [
        _entry(described[name], "" if p.default is p.empty else f", default={p.default!r}")
        for name, p in inspect.signature(declared).parameters.items()
        if name in described
    ]
    sections = {
        "Parameters": "\n".join(parameters),
        "Attributes": "\n".join(map(_entry, documented(cls, "attribute").values())),
        **{meta.args[0]: meta.description for meta in own.meta if meta.args[0] in _PROSE},
    }
    bodies = (f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items() if body)
    parts = own.short_description, own.long_description, *bodies
    declared.__doc__ = "\n\n".join(filter(None, parts)) or None
    return declared


def documented(cls: type, kind: str) -> dict[str, DocstringParam]:
    """Return the entries of a kind, "param" or "attribute", of a class and of its bases."""
    entries = (entry for base in reversed(cls.__mro__) for entry in _parsed(base).params)
    return {entry.arg_name: entry for entry in entries if entry.args[0] == kind}


def forget(model: object, *attributes: str) -> None:
    """Remove what an earlier fit may have set, and this one may not."""
    for name in attributes:
        vars(model).pop(name, None)


@cache  # which also keeps what a class wrote itself, once `estimator` has added to it
def _parsed(cls: type) -> Docstring:
    parser = NumpydocParser()
    for title in _PROSE:
        parser.add_section(Section(title, title))  # as it is written
    return parser.parse(cls.__doc__)


def _entry(entry: DocstringParam, default: str = "") -> str:
    kind = f"{entry.type_name}{default.replace(chr(39), chr(34))}"
    return f"{entry.arg_name} : {kind}\n{indent(entry.description or '', '    ')}"
