"""All that a file may name, outside skops's parts. A tag stays, wherever its class moves."""

from importlib import import_module
from typing import Any

import numpy as np

import sktopic
from sktopic._utils import catalog
from sktopic._utils.saved import TAGGED
from sktopic.persistence._archive import UnknownNameError

# These hold topic models or feed them, so they open under any scikit-learn, and without skops.
AROUND_MODELS = {
    "sktopic.preprocessing": ["TextVectorizer", "SentenceEncoder", "EntityMarker"],
    "sklearn.pipeline": ["Pipeline"],
    "sklearn.frozen": ["FrozenEstimator"],
    "sklearn.feature_extraction.text": [
        *("CountVectorizer", "TfidfVectorizer", "HashingVectorizer", "TfidfTransformer")
    ],
}
# Version 1 stored these by their public attributes. Now they are only read that way.
OF_VERSION_1 = {
    "sklearn.linear_model": ["LinearRegression", "LogisticRegression", "Ridge"],
    "sklearn.preprocessing": ["MaxAbsScaler", "MinMaxScaler", "Normalizer", "StandardScaler"],
    "sklearn.svm": ["LinearSVC"],
}

# What a vectorizer may have as its dtype, tokenizer or analyzer.
CONSTANTS: dict[str, Any] = {
    "bool": bool,
    "int": int,
    "float": float,
    "list": list,
    "str.split": str.split,
    "str.lower": str.lower,
    **{f"numpy.{name}": getattr(np, name) for name in ("float32", "float64")},
    **{f"numpy.{u}int{n}": getattr(np, f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)},
}

BIT_GENERATORS: dict[str, type] = {"MT19937": np.random.MT19937, "PCG64": np.random.PCG64}


def class_of(tag: str) -> type:
    """Return the class that a file names. A model's parts declare their tags as it is imported."""
    if cls := _by_name(tag, AROUND_MODELS | OF_VERSION_1):
        return cls
    if tag not in TAGGED:
        catalog.models()
        import_module("sktopic.editing")
    return look_up(tag, TAGGED)


def tag_of_class(cls: type) -> str | None:
    """Return the tag under which a class is written, if it has one. A subclass has none."""
    return cls.__name__ if _by_name(cls.__name__) is cls else tag_of(cls, TAGGED)


def is_of_version_1(cls: type) -> bool:
    """Tell whether a class has a tag only in old files."""
    return any(cls.__name__ in names for names in OF_VERSION_1.values())


def look_up(tag: str, table: dict[str, Any]) -> Any:
    """Return what a tag stands for."""
    if tag not in table:
        raise UnknownNameError(f"names {tag!r:.100}")
    return table[tag]


def tag_of(value: object, table: dict[str, Any]) -> str | None:
    """Return the tag of this very object, if it has one."""
    return next((tag for tag, known in table.copy().items() if known is value), None)


def _by_name(name: str, homes: dict[str, list[str]] = AROUND_MODELS) -> type | None:
    if name in catalog.MODEL_NAMES:
        return getattr(sktopic, name)
    home = next((module for module, names in homes.items() if name in names), None)
    return getattr(import_module(home), name) if home else None
