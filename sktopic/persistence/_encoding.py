"""From an estimator to JSON and arrays. doc/saving.md lists the kinds of node."""

import dataclasses
import math
import re
from collections.abc import Collection, KeysView, Mapping
from pathlib import PurePath
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

from sktopic._utils.compat import BaseSearchCV
from sktopic._utils.threads import using
from sktopic.persistence._archive import ARRAY_KINDS, MOST_DEPTH
from sktopic.persistence._checks import check_estimator
from sktopic.persistence._estimators import check_reach, take_apart
from sktopic.persistence._skops import Place, is_foreign, pack, unpack
from sktopic.persistence._tags import BIT_GENERATORS, CONSTANTS, tag_of, tag_of_class

PLAIN_TYPES = {type(None), bool, int, str}
FEWEST_STACKED = 50
OTHER_WAYS = (
    "You can save the steps before it, as in pipeline[:-1], or use pickle if you will trust the "
    "file."
)


class Encoder:
    """Turns values into JSON, and collects the arrays that it refers to."""

    def __init__(self) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self._names: dict[int, str] = {}  # by id, so that a shared array is stored once

    def encode(self, value: Any, place: Place) -> Any:
        """Return a value's node, or refuse it by its place."""
        if len(place) > MOST_DEPTH:
            raise _refusal(place[:3], "It holds itself, or is nested too deeply.")
        match value:
            case np.generic() if value.dtype.kind in "biufU":
                return self.encode(float(value) if value.dtype.kind == "f" else value.item(), place)
            case float() if not math.isfinite(value):
                return {"type": "float", "value": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case BaseEstimator():
                return self._estimator(value, place)
            case _ if tag := tag_of_class(type(value)):
                fields = self._named(_fields(value), place)
                return {"type": "record", "class": tag, "fields": fields}
            case list() | range() | KeysView() | pd.Index():
                return self._items(value, place)
            case tuple() if type(value) is tuple:
                return {"type": "tuple", "items": self._items(value, place)}
            case set() | frozenset():
                kind = "set" if isinstance(value, set) else "frozenset"
                return {"type": kind, "items": self._items(sorted(value, key=repr), place)}
            case Mapping():
                keys, values = self._items(value, place), self._items(value.values(), place)
                return {"type": "dict", "keys": keys, "values": values}
            case re.Pattern(pattern=str()):
                return {"type": "pattern", "pattern": value.pattern, "flags": value.flags}
            case PurePath():
                return {"type": "path", "path": value.as_posix()}
        if tag := tag_of(value.type if isinstance(value, np.dtype) else value, CONSTANTS):
            return {"type": "constant", "name": tag}
        return self._numeric(value, place)

    def _numeric(self, value: Any, place: Place) -> Any:
        """Return the node of something from NumPy, SciPy or a library of data frames."""
        parts: dict[str, Any]
        match value:
            case np.ndarray() if value.dtype.kind in ARRAY_KINDS:
                name = self._names.setdefault(id(value), f"arrays/{len(self.arrays)}.npy")
                self.arrays[name] = value
                return {"type": "array", "member": name}
            case np.ndarray() if value.dtype.kind in "OT":
                kind, parts = "objects", {"shape": value.shape, "items": value.ravel().tolist()}
            case _ if sparse.issparse(value):
                matrix, names = sparse.csr_array(value), ("shape", "data", "indices", "indptr")
                kind, parts = "sparse", {name: getattr(matrix, name) for name in names}
            case pd.Series():
                kind, parts = "series", {"index": value.index, "values": value.to_numpy()}
            case pd.DataFrame():
                columns = {name: column.to_numpy() for name, column in value.items()}
                kind, parts = "table", {"index": value.index, "columns": columns}
            case _ if nw.dependencies.is_into_dataframe(value):
                table = pd.DataFrame(nw.from_native(value).to_dict(as_series=False))
                return self.encode(table, place)
            case _ if nw.dependencies.is_into_series(value):
                return self.encode(nw.from_native(value, series_only=True).to_list(), place)
            case np.random.RandomState():
                kind, parts = "random_state", {"state": value.get_state(legacy=False)}
            case np.random.Generator() if tag_of(type(value.bit_generator), BIT_GENERATORS):
                kind, parts = "generator", {"state": value.bit_generator.state}
            case _:
                raise _refusal(place, _why_not(value))
        return {"type": kind} | {name: self.encode(part, place) for name, part in parts.items()}

    def _estimator(self, estimator: Any, place: Place) -> Any:
        if isinstance(estimator, BaseSearchCV):
            if not hasattr(estimator, "best_estimator_"):
                raise _refusal(place, "It has no best_estimator_. Fit it with refit=True.")
            return self.encode(estimator.best_estimator_, (*place, ".best_estimator_"))
        if is_foreign(estimator):
            return self._foreign(estimator, place)
        if (tag := tag_of_class(type(estimator))) is None:
            raise _refusal(place, _why_not(estimator))
        with using(estimator):  # half of a fit is no model
            parts = take_apart(estimator)
        node = {
            "type": "estimator",
            "class": tag,
            "parameters": self._named(parts.parameters, place),
            "attributes": self._named(parts.attributes, place),
            "output": parts.output,
        }
        try:  # so that no file is written that `load` would refuse
            check_reach(estimator)
            check_estimator(estimator)
        except ValueError as error:
            raise _refusal(place, str(error)) from None
        return node

    def _foreign(self, estimator: Any, place: Place) -> Any:
        try:
            content, held = pack(estimator, place)
            unpack(content, [value for value, _ in held], sklearn.__version__)  # as `load` will
        except Exception as error:  # skops has errors of its own
            raise _refusal(place, f"{error} {OTHER_WAYS}") from None
        return {
            "type": "skops",
            "scikit-learn": sklearn.__version__,
            "array": self.encode(np.frombuffer(content, np.uint8), place),
            "held": [self.encode(*value_and_place) for value_and_place in held],
        }

    def _named(self, values: Mapping[str, Any], place: Place) -> dict[str, Any]:
        return {name: self.encode(value, (*place, f".{name}")) for name, value in values.items()}

    def _items(self, items: Collection[Any], place: Place) -> Any:
        if len(items) >= FEWEST_STACKED and _are_like_vectors(items):
            return {"type": "rows", "array": self.encode(np.stack(list(items)), place)}
        return [
            item if type(item) in PLAIN_TYPES else self.encode(item, (*place, f"[{i}]"))
            for i, item in enumerate(items)
        ]


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, tuple):
        return record._asdict()  # type: ignore[attr-defined]
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _are_like_vectors(items: Collection[Any]) -> bool:
    """Tell whether these can be one array, as word vectors can, and not a member each."""
    are_vectors = all(isinstance(item, np.ndarray) and item.ndim == 1 for item in items)
    return are_vectors and len({(item.shape, item.dtype) for item in items}) == 1


def _why_not(value: Any) -> str:
    if isinstance(value, BaseEstimator):
        return (
            f"It is a {type(value).__name__}, and a file holds only the classes of sktopic and "
            f"scikit-learn. {OTHER_WAYS}"
        )
    what = f"a {type(value).__name__}"
    if callable(value):
        what = f"code ({getattr(value, '__qualname__', what)})"
    return (
        f"It is {what}, and a file holds only plain data. If only `fit` needs it, set it to "
        "None. Otherwise use a built-in option, or prepare the texts beforehand."
    )


def _refusal(place: Place, reason: str) -> ValueError:
    return ValueError(f"{''.join(place)} cannot be saved. {reason}")
