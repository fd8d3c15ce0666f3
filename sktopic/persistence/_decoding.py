"""From JSON and arrays back to an estimator. Nothing in them is trusted."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from sktopic.persistence._archive import MOST_DEPTH, Arrays
from sktopic.persistence._checks import check_estimator
from sktopic.persistence._estimators import Parts, assemble
from sktopic.persistence._skops import unpack
from sktopic.persistence._tags import BIT_GENERATORS, CONSTANTS, class_of, look_up
from sktopic.persistence._upgrades import Upgrade

PATTERN_FLAGS = re.ASCII | re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE | re.UNICODE
MT19937_WORDS = 624


def decode(node: Any, arrays: Arrays, upgrades: Sequence[Upgrade] = (), depth: int = 0) -> Any:
    """Return the value that a node stands for."""
    if depth > 3 * MOST_DEPTH:  # a level of the model takes up to three of JSON
        raise ValueError("It is nested too deeply.")
    inner = partial(decode, arrays=arrays, upgrades=upgrades, depth=depth + 1)
    if isinstance(node, list):
        return [inner(item) if isinstance(item, list | dict) else item for item in node]
    if not isinstance(node, dict):
        return node

    def named(nodes: dict[str, Any]) -> dict[str, Any]:
        return {name: inner(value) for name, value in nodes.items()}

    def upgraded(parts: Parts) -> Parts:
        for upgrade in upgrades:
            upgrade(node["class"], parts)
        return parts

    match node["type"]:
        case "estimator" if issubclass(cls := class_of(node["class"]), BaseEstimator):
            parts = Parts(named(node["parameters"]), named(node["attributes"]), node["output"])
            check_estimator(estimator := assemble(cls, upgraded(parts)))
            return estimator
        case "record" if not issubclass(cls := class_of(node["class"]), BaseEstimator):
            return cls(**upgraded(Parts({}, named(node["fields"]), None)).attributes)
        case "estimator" | "record":
            raise ValueError(f"{node['class']} is no {node['type']}.")
        case "array":
            return arrays[node["member"]]
    return _build(named(node))


def _build(node: dict[str, Any]) -> Any:
    """Return a value, from a node whose parts are decoded already."""
    match node:
        case {"type": "skops", "array": np.ndarray() as content, "held": list(held)}:
            return unpack(content.tobytes(), held, node["scikit-learn"])
        case {"type": "float", "value": "nan" | "inf" | "-inf" as value}:
            return float(value)
        case {"type": "tuple" | "set" | "frozenset" as kind, "items": list(items)}:
            return {"tuple": tuple, "set": set, "frozenset": frozenset}[kind](items)
        case {"type": "dict", "keys": list(keys), "values": list(values)}:
            return dict(zip(keys, values, strict=True))
        case {"type": "pattern", "pattern": str(pattern), "flags": int(flags)}:
            return re.compile(pattern, flags & PATTERN_FLAGS)
        case {"type": "path", "path": str(path)}:
            return Path(path)
        case {"type": "constant", "name": name}:
            return look_up(name, CONSTANTS)
        case {"type": "rows", "array": np.ndarray() as array} if array.size:
            return list(array)
        case {"type": "objects", "shape": tuple(shape), "items": list(items)}:
            return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)
        case {"type": "sparse", "shape": tuple(shape)}:
            return _sparse(node["data"], node["indices"], node["indptr"], shape)
        case {"type": "series", "index": list(index), "values": np.ndarray() as values}:
            return pd.Series(values, index)
        case {"type": "table", "index": list(index), "columns": dict(columns)} if all(
            isinstance(column, np.ndarray) for column in columns.values()
        ):
            return pd.DataFrame(columns, index)
        case {"type": "random_state", "state": dict(state)}:
            random_state = np.random.RandomState(_bit_generator(state))
            random_state.set_state(state)
            return random_state
        case {"type": "generator", "state": dict(state)}:
            return np.random.Generator(_bit_generator(state))
    raise ValueError(f"A node of type {node['type']!r} is unknown or malformed.")


def _sparse(data: Any, indices: Any, indptr: Any, shape: tuple[int, int]) -> sparse.csr_array:
    matrix = sparse.csr_array((data, indices, indptr), shape)
    matrix.check_format()
    if np.any(matrix.indptr[1:] < matrix.indptr[:-1]):  # SciPy looks only if there are entries
        raise ValueError("A sparse matrix has rows out of order.")
    return matrix


def _bit_generator(state: dict[str, Any]) -> Any:
    if not 0 <= state["state"].get("pos", 0) <= MT19937_WORDS:  # NumPy would read from there
        raise ValueError("A random generator's position is outside its state.")
    generator = look_up(state["bit_generator"], BIT_GENERATORS)(0)
    generator.state = state
    return generator
