"""Declaring an estimator by its fields, so that a family writes each parameter once."""

import inspect
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar, dataclass_transform

from sktopic._utils.compat import Interval

Class = TypeVar("Class", bound=type)

# Ranges for `_parameter_constraints`: of what is allocated or run, and of a mere upper limit.
COUNT = Interval(Integral, 1, 10**9, closed="both")
LIMIT = Interval(Integral, 1, None, closed="left")

_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+) : .*(?:\n    .*)*", re.MULTILINE)


@dataclass_transform(eq_default=False)
def estimator(cls: Class) -> Class:
    """Give a class an ``__init__`` that stores its fields, with those of its bases.

    Its docstring gains the bases' entries under Parameters and Attributes, and its
    `_parameter_constraints` and `_search_space` theirs. None takes a dimension out of the space.
    """
    declared: Any = dataclass(eq=False, repr=False)(cls)
    parameters = inspect.signature(declared).parameters
    for name in "_parameter_constraints", "_search_space":
        # What each class wrote itself is kept, or a second base would undo the first's changes.
        setattr(cls, f"_own{name}", vars(cls).get(name, {}))
        tables = (vars(b).get(f"_own{name}", vars(b).get(name, {})) for b in reversed(cls.__mro__))
        merged = {key: value for table in tables for key, value in table.items()}
        setattr(cls, name, {k: v for k, v in merged.items() if v is not None and k in parameters})

    declared._own_doc = cls.__doc__
    sections = _sections(cls)
    for title in "Parameters", "Attributes":
        bodies = (_sections(base).get(title, "") for base in reversed(cls.__mro__))
        entries = {match[1]: match[0] for body in bodies for match in _ENTRY.finditer(body)}
        if title == "Parameters":
            entries = {
                k: _with_default(entries[k], p) for k, p in parameters.items() if k in entries
            }
        sections[title] = "\n".join(entries.values())
    order = [t for t in dict.fromkeys(["", "Parameters", "Attributes", *sections]) if sections[t]]
    parts = (f"{t}\n{'-' * len(t)}\n{sections[t]}" if t else sections[t] for t in order)
    declared.__doc__ = "\n\n".join(part.strip() for part in parts)
    return declared


def forget(model: object, *attributes: str) -> None:
    """Remove what an earlier fit may have set, and this one may not."""
    for name in attributes:
        vars(model).pop(name, None)


def _sections(cls: type) -> dict[str, str]:
    pieces = ["", *_SECTION.split(inspect.cleandoc(vars(cls).get("_own_doc", cls.__doc__) or ""))]
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _with_default(entry: str, parameter: inspect.Parameter) -> str:
    head, _, body = entry.partition("\n")
    if parameter.default is parameter.empty:
        return entry
    default = repr(parameter.default).replace("'", '"')
    return f"{head.split(', default=')[0]}, default={default}\n{body}"
