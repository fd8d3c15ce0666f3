"""Describing data, estimators and scorers as JSON, to tell whether a stored run is theirs.

A description does not depend on the process, or on how a library pickles its objects.
"""

import dis
import hashlib
import inspect
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

LONGEST_LISTED, DEEPEST = 50, 12
# These change how a result is reached, and not the result.
NOT_ABOUT_RESULTS = {
    "cache_dir",
    "checkpoint",
    "checkpoint_interval",
    "device",
    "memory",
    "n_jobs",
    "pre_dispatch",
    "verbose",
}
_WRITING = {"STORE_SUBSCR", "add", "append", "extend", "pop", "setdefault", "update"}


def describe(value: Any, depth: int = 0) -> Any:
    """Return plain values as they are, large ones as digests, and objects by their arguments."""
    inner = partial(describe, depth=depth + 1)
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type | ModuleType) or depth > DEEPEST:
        return {"name": getattr(value, "__name__", type(value).__name__)}
    if isinstance(value, Mapping | Set):
        items = value.items() if isinstance(value, Mapping) else value
        if len(value) > LONGEST_LISTED:
            return {"digest": fingerprint(sorted(fingerprint(item) for item in items))}
        kind = "dict" if isinstance(value, Mapping) else "set"
        return {kind: sorted(map(inner, items), key=repr)}
    if isinstance(value, list | tuple) and len(value) <= LONGEST_LISTED:
        return {"list" if isinstance(value, list) else "tuple": list(map(inner, value))}
    if isinstance(value, list | tuple | bytes) or hasattr(value, "shape"):
        return {"digest": fingerprint(value)}
    if isinstance(value, re.Pattern):
        return {"name": value.pattern, "flags": value.flags}
    if isinstance(value, partial):
        return {"name": "partial", "of": inner((value.func, value.args, value.keywords))}
    if inspect.ismethod(value):
        return {"name": value.__name__, "of": inner(value.__self__)}
    if isinstance(value, FunctionType):
        return {"name": value.__name__} | _own_code(value, depth)
    arguments = {k: inner(v) for k, v in _arguments(value).items() if k not in NOT_ABOUT_RESULTS}
    return {"name": getattr(value, "__name__", type(value).__name__), "arguments": arguments}


class Unstored(str):
    """The name of a choice, such as an estimator, that a journal only describes."""

    description: Any


def restore(description: Any) -> Any:
    """Return a plain value from its description, and for any other its name."""
    try:
        return _plain(description)
    except KeyError:
        name = Unstored(description.get("name", "object"))
        name.description = description
        return name


def _plain(description: Any) -> Any:
    if not isinstance(description, dict):
        return description
    for kind in tuple, list, dict, set:
        if kind.__name__ in description:
            return kind(map(_plain, description[kind.__name__]))
    return float(description["float"])


def agree(old: Any, new: Any) -> bool:
    """Compare descriptions, but for arguments that only one version of a class has."""
    if isinstance(old, dict) and isinstance(new, dict):
        shared = old.keys() & new.keys()
        return bool(shared or not old or not new) and all(agree(old[k], new[k]) for k in shared)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(agree, old, new))
    return isinstance(old, bool) == isinstance(new, bool) and bool(old == new)


def changed_arguments(old: Any, new: Any) -> dict[str, Any]:
    """Return the old description's plain values that differ, by their names for `set_params`."""
    before, now = plain_arguments(old), plain_arguments(new)
    return {
        k: v for k, v in before.items() if k in now and not agree(describe(v), describe(now[k]))
    }


def plain_arguments(description: Any, prefix: str = "") -> dict[str, Any]:
    """Return the plain values in an estimator's description, and in those of its parts."""
    found: dict[str, Any] = {}
    match description:
        case {"arguments": {"steps": {"list": list(steps)}}}:
            for name, step in (pair.get("tuple") or pair["list"] for pair in steps):
                found |= plain_arguments(step, f"{prefix}{name}__")
        case {"arguments": dict(arguments)}:
            for name, argument in arguments.items():
                if not isinstance(value := restore(argument), Unstored):
                    found[prefix + name] = value
                found |= plain_arguments(argument, f"{prefix}{name}__")
    return found


def fingerprint(data: Any) -> str:
    """Return a digest of the content of texts, arrays, sparse matrices and tables."""
    digest = hashlib.sha256()
    for piece in _pieces(data):
        digest.update(len(piece).to_bytes(8, "little") + piece)
    return digest.hexdigest()[:32]


def _pieces(data: Any) -> Iterator[bytes]:
    if isinstance(data, str | bytes):  # first, as narwhals's tests are too slow for every token
        yield data.encode(errors="surrogatepass") if isinstance(data, str) else data
    elif nw.dependencies.is_into_series(data):
        yield from _pieces(nw.from_native(data, series_only=True).to_numpy())
    elif nw.dependencies.is_into_dataframe(data):
        for column in nw.from_native(data, eager_only=True).iter_columns():
            yield from _pieces((column.name, column.to_numpy()))
    elif sparse.issparse(data):
        matrix = sparse.csr_array(data, copy=True)
        matrix.sum_duplicates()
        yield from _pieces((str(matrix.shape), matrix.indptr, matrix.indices, matrix.data))
    elif isinstance(data, np.ndarray) and data.dtype.kind in "biuf":
        yield str(data.shape).encode()
        for start in range(0, data.size, 2**20):
            yield data.flat[start : start + 2**20].astype("<f8").tobytes()
    elif isinstance(data, np.ndarray):
        yield from _pieces(data.tolist())
    elif isinstance(data, list | tuple):
        if data and all(isinstance(item, int | float) for item in data):
            yield from _pieces(np.array(data, dtype=float))
        else:
            yield str(len(data)).encode()
            for item in data:
                yield from _pieces(item)
    elif hasattr(data, "__array__"):
        yield from _pieces(np.asarray(data))
    elif hasattr(data, "isoformat"):  # dates and times
        yield str(data).encode()
    else:
        yield ascii(type(data).__name__ if hasattr(data, "shape") else describe(data)).encode()


def _arguments(value: Any) -> dict[str, Any]:
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    try:
        names: Iterable[str] = inspect.signature(type(value)).parameters
    except (TypeError, ValueError):  # a built-in
        return {}
    stored = getattr(value, "__dict__", {})
    return {name: stored[key] for name in names for key in (f"_{name}", name) if key in stored}


def _own_code(function: FunctionType, depth: int) -> dict[str, Any]:
    """Digest a user's function. An installed one goes by its name, and so survives upgrades."""
    code = function.__code__
    if "-packages" in code.co_filename or (function.__module__ or "").startswith("sktopic."):
        return {}
    steps, found = list(dis.get_instructions(code)), inspect.getclosurevars(function)
    # What the function itself changes, such as a log or a count of its calls, is no setting.
    assigned = {step.argval for step in steps if step.opname in ("STORE_DEREF", "STORE_GLOBAL")}
    writes = _WRITING & {*code.co_names, *(step.opname for step in steps)}
    uses = {**found.globals, **found.nonlocals, **(function.__kwdefaults__ or {})}
    uses |= {str(i): default for i, default in enumerate(function.__defaults__ or ())}
    settings = {
        name: describe(value, depth + DEEPEST // 4)
        for name, value in uses.items()
        if name not in assigned and not (writes and isinstance(value, list | dict | set))
    }
    # Bytecode can be compared only within one version of Python.
    return {"uses": settings, f"code {sys.implementation.cache_tag}": _digest_code(code)}


def _digest_code(code: CodeType) -> str:
    constants = [_digest_code(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return fingerprint([code.co_code, code.co_names, constants])
