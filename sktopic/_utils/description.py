"""Describing data, estimators and scorers as JSON, to tell whether a stored run is theirs.

A description does not depend on the process, or on how a library pickles its objects. Data goes
by its content, and a function by its name alone.
"""

import hashlib
import inspect
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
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
# The arguments of sktopic's classes that may name a file, or a folder, to be read.
NAMING_FILES = {"embeddings", "encoder", "model", "source"}


def describe(value: Any, depth: int = 0, is_fitted: bool = False) -> Any:
    """Return plain values as they are, large ones as digests, and objects by their arguments.

    What estimators have learned counts with `is_fitted`, and within one that is frozen.
    """
    from sklearn.frozen import FrozenEstimator  # which an ordinary fit need not load

    is_fitted |= isinstance(value, FrozenEstimator)
    inner = partial(describe, depth=depth + 1, is_fitted=is_fitted)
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
        return {"name": value.__name__}
    given = {k: v for k, v in _arguments(value).items() if k not in NOT_ABOUT_RESULTS}
    content = _content(value, inner if is_fitted else None)
    if any(kind.__module__.startswith("sktopic.") for kind in type(value).__mro__):
        content |= {name: files for name in given if (files := digest_files(name, given[name]))}
    return {
        "name": getattr(value, "__name__", type(value).__name__),
        "arguments": {name: inner(argument) for name, argument in given.items()},
    } | ({"content": content} if content else {})


def digest_files(parameter: str, value: Any) -> str | None:
    """Return a digest of the file or the folder that a parameter names, if it does."""
    if parameter.rpartition("__")[2] not in NAMING_FILES:
        return None
    if not isinstance(value, str | os.PathLike) or not value:
        return None
    path = Path(os.path.expanduser(value))  # noqa: PTH111, as it leaves an unknown ~name alone
    if os.path.isdir(path):  # noqa: PTH112, as it takes any string
        files = (file for file in sorted(path.rglob("*")) if file.is_file())
        shown = (f for f in files if not any(p[0] == "." for p in f.relative_to(path).parts))
        return fingerprint([digest_files(parameter, file) for file in shown])
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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


def _content(value: Any, describe_learned: Callable[[Any], Any] | None) -> dict[str, Any]:
    """Describe the data that an object holds besides its arguments."""
    vectors = getattr(value, "wv", value)
    if hasattr(vectors, "index_to_key") and hasattr(vectors, "vectors"):  # gensim's
        digest = hashlib.sha256(np.ascontiguousarray(vectors.vectors).data).hexdigest()
        return {"vectors": digest, "words": fingerprint(vectors.index_to_key)}
    if describe_learned is None:
        return {}
    return {
        name: describe_learned(learned)
        for name, learned in getattr(value, "__dict__", {}).items()
        if name.endswith("_")
        and not name.startswith("_")
        # Not single numbers or other dicts, which may be timings.
        and (name == "vocabulary_" or getattr(learned, "shape", ()) or hasattr(learned, "fit"))
    }
