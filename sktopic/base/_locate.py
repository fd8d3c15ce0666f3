"""Finding the topic model, and its words, inside a Pipeline or a fitted search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from sktopic._utils.compat import safe_indexing
from sktopic.base._documents import Words
from sktopic.base._foreign import is_topic_model, resembles_topic_model
from sktopic.base._model import BaseTopicModel


@dataclass(frozen=True)
class _Columns:
    """The part of a ColumnTransformer that hands some columns to one branch."""

    columns: Any

    def transform(self, X: Any) -> Any:
        is_column_already = len(getattr(X, "shape", ())) < 2  # a scorer's reference may be
        return X if is_column_already else safe_indexing(X, self.columns, axis=1)

    def get_feature_names_out(self, names: Any) -> Any:
        if np.asarray(self.columns).dtype.kind in "OU":
            return np.atleast_1d(self.columns)
        return None if names is None else np.asarray(names)[self.columns]


class Located(NamedTuple):
    """A fitted topic model, and the transformers that its input passes through."""

    model: Any
    before: Sequence[Any]


def locate(estimator: Any) -> Located:
    """Find the first topic model in an estimator, preferring ours and then scikit-learn's."""
    steps = list(_walk(estimator, []))
    for is_model in is_ours, is_topic_model, resembles_topic_model:
        for step, before in steps:
            if is_model(step):
                if is_ours(step) and not hasattr(step, "components_"):
                    raise NotFittedError(f"This {type(step).__name__} is not fitted. Call fit.")
                return Located(step, before)
    raise NotFittedError(
        f"This {type(estimator).__name__} holds no fitted topic model: nothing in it has "
        "`components_` or `top_words`. Fit it first, and a search with refit=True."
    )


def is_ours(model: Any) -> bool:
    """Tell whether a model is built on our base class, and so has its tags and hooks."""
    return isinstance(model, BaseTopicModel)


def find_vectorizer(steps: Sequence[Any]) -> int | None:
    """Return the position of the step that splits text into words, if there is one."""
    for position, step in enumerate(steps):
        if hasattr(step, "build_analyzer") or hasattr(step, "tokenize"):
            return position
        if any(hasattr(inner, "vocabulary_") for inner, _ in _walk(step, [])):
            raise ValueError(
                f"The model's words come from several branches of a {type(step).__name__}, so "
                "there is no one way to split text. Use one vectorizer; it may have n-grams."
            )
    return None


def words_after(steps: Sequence[Any]) -> Words | None:
    """Return the names of the columns that come out of some steps, if they have any."""
    names = None
    for step in steps:
        if hasattr(step, "vocabulary_") or hasattr(step, "build_analyzer"):
            if not hasattr(step, "get_feature_names_out"):
                raise ValueError(
                    f"A {type(step).__name__} keeps no words, so the topics have none. Use a "
                    "TextVectorizer or a CountVectorizer."
                )
            names = step.get_feature_names_out()
            continue
        names = getattr(step, "feature_names_in_", None) if names is None else names
        # A step that does not name its output is taken to keep the columns as they are.
        if names is not None and hasattr(step, "get_feature_names_out"):
            names = step.get_feature_names_out(names)
    return None if names is None else np.asarray(names, dtype=object)


def pass_through(steps: Sequence[Any], X: Any) -> Any:
    """Apply each step's `transform` in turn."""
    for step in steps:
        X = step.transform(X)
    return X


def _walk(estimator: Any, before: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Yield every estimator inside this one, with the transformers on the way to it."""
    for step in _unpack(estimator):
        if hasattr(step, "best_estimator_"):
            yield from _walk(step.best_estimator_, before)
        elif branches := _branches(step):
            for selection, inner in branches:
                yield from _walk(inner, before + selection)
        else:
            yield step, before
        before = [*before, step]


def _unpack(step: Any) -> list[Any]:
    """Flatten a step into a list of transformers. One with several branches stays whole."""
    if step is None or isinstance(step, str):  # "passthrough"
        return []
    if isinstance(step, FrozenEstimator):
        return _unpack(step.estimator)
    if isinstance(step, Pipeline):
        return [part for _, inner in step.steps for part in _unpack(inner)]
    if len(branches := _branches(step)) == 1:
        selection, inner = branches[0]
        return selection + _unpack(inner)
    return [step]


def _branches(step: Any) -> list[tuple[list[Any], Any]]:
    branches: list[tuple[list[Any], Any]] = []
    if isinstance(step, FeatureUnion):
        branches = [([], inner) for _, inner in step.transformer_list]
    elif isinstance(step, ColumnTransformer):
        fitted = getattr(step, "transformers_", ())
        branches = [([_Columns(columns)], inner) for _, inner, columns in fitted]
    return [branch for branch in branches if branch[1] != "drop"]
