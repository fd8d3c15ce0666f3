"""How a class declares that a saved model may hold it, and what `load` must check in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type)
Sizes = dict[str, int]  # the length of each named axis in one model

TAGGED: dict[str, type] = {}
EXPECTED: dict[type, dict[str, Any]] = {}


def saved(tag: str | None = None, /, **expected: Any) -> Callable[[Class], Class]:
    """Declare how a class is saved.

    `tag` is its name in files, which never changes. A dataclass, named tuple or inner estimator
    needs one; a model goes by its own name. The keywords say what attributes must be, here and in
    subclasses: an `Array`, the length of a named axis, an instance of a class, None, or one of a
    list of these. All that reaches native code belongs there. What shapes cannot say goes in a
    method ``_is_in_range(self, sizes)``, which is called for each base class that defines it.
    """

    def declare(cls: Class) -> Class:
        if tag is not None:
            if repr(TAGGED.get(tag, cls)) != repr(cls):  # a reloaded class may take its own
                raise ValueError(f"The tag {tag!r} belongs to {TAGGED[tag]}. Choose another.")
            TAGGED[tag] = cls
        EXPECTED[cls] = expected
        return cls

    return declare


@dataclass(frozen=True)
class Array:
    """An array of finite numbers, or of objects. Axes of one name are equally long in a model."""

    axes: str
    dtype: Any = np.float64
    least: float = -np.inf
    most: float = np.inf
    container: Any = np.ndarray

    def fits(self, value: Any, sizes: Sizes) -> bool:
        """Tell whether a value is such an array, and note its sizes."""
        axes = self.axes.split()
        if not isinstance(value, self.container) or value.ndim != len(axes):
            return False
        if value.shape != tuple(map(sizes.setdefault, axes, value.shape)):
            return False
        if not np.issubdtype(value.dtype, self.dtype):
            return False
        if self.dtype is np.object_ or not value.size:
            return True
        low, high = value.min(), value.max()
        return bool(np.isfinite([low, high]).all() and self.least <= low and high <= self.most)


def are_below(indices: Iterable[Any], end: int) -> bool:
    """Tell whether all are integers that index a sequence of this length."""
    return all(type(index) is int and 0 <= index < end for index in indices)
