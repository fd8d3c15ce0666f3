"""Finding the topic model, and its words, inside a Pipeline or a fitted search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from sktopic._data.reuse import ReusedStep
from sktopic._utils.compat import safe_indexing
from sktopic._utils.ranking import top_words
from sktopic.base._documents import Words, placeholder_words, text_reader
from sktopic.base._model import BaseTopicModel
from sktopic.preprocessing._vocabulary import Vocabulary, check_vocabulary


@dataclass(frozen=True)
class _Columns:
    """The part of a ColumnTransformer that hands some columns to one branch."""

    columns: Any

    def transform(self, X: Any) -> Any:
        is_column_already = len(getattr(X, "shape", ())) < 2  # as a reference may be
        return X if is_column_already else safe_indexing(X, self.columns, axis=1)

    def get_feature_names_out(self, names: Any) -> Any:
        if np.asarray(self.columns).dtype.kind in "OU":
            return np.atleast_1d(self.columns)
        return None if names is None else np.asarray(names)[self.columns]


@dataclass
class TopicStep:
    """A fitted topic model, with the transformers that its input passes through."""

    model: Any
    before: Sequence[Any]
    vocabulary: Vocabulary | None = None

    @cached_property
    def named_words(self) -> Words | None:
        """The words of the model's columns, or None if nobody knows them."""
        if self._knows_its_words:
            return np.asarray(self.model.words_, dtype=object)
        words: Words | None = getattr(self.model, "feature_names_in_", None)
        if words is None:
            words = self._words_from_earlier_steps()
        if words is None and self.vocabulary is not None:
            words = check_vocabulary(self.vocabulary)
        if words is not None and len(words) != self.components.shape[1]:
            raise ValueError(
                f"There are {len(words):,} words for the {self.components.shape[1]:,} columns "
                f"of {type(self.model).__name__}. Give one word for each as vocabulary=."
            )
        return words

    @property
    def words(self) -> Words:
        """The words of the model's columns, or else x0, x1 and so on."""
        if self.named_words is not None:
            return self.named_words
        return placeholder_words(self.components.shape[1])

    @property
    def components(self) -> NDArray[np.float64]:
        """The topics × words weights."""
        if not hasattr(self.model, "components_"):
            raise ValueError(f"This needs `components_`, which {type(self.model).__name__} lacks.")
        return np.asarray(self.model.components_)

    @property
    def has_words(self) -> bool:
        """Whether `top_words` gives real words."""
        return self._lists_its_words or self.named_words is not None

    def top_words(self, n: int) -> list[list[str]]:
        """Return each topic's best words."""
        if self._lists_its_words:
            return self.model.top_words(n)
        return top_words(self.components, self.words, n)

    def model_input(self, X: Any) -> Any:
        """Pass X through the steps before the model."""
        return pass_through(self.before, X)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the topic shares of X, given as the whole estimator takes it."""
        if not hasattr(self.model, "transform"):
            raise ValueError(f"This needs `transform`, which {type(self.model).__name__} lacks.")
        return np.asarray(self.model.transform(self.model_input(X)))

    def find_tokenizer(self) -> tuple[Sequence[Any], Any]:
        """Return the steps that work on text, and the vectorizer after them, or None."""
        for position, step in enumerate(self.before):
            if hasattr(step, "build_analyzer") or hasattr(step, "tokenize"):
                return self.before[:position], step
            if any(hasattr(inner, "vocabulary_") for inner, _ in _walk(step, [])):
                raise ValueError(
                    f"The model's words come from several branches of a {type(step).__name__}, so "
                    "there is no one way to split text. Use one vectorizer; it may have n-grams."
                )
        if isinstance(self.model, BaseTopicModel):
            return self.before, text_reader(self.model, self.words)
        own = self.model if hasattr(self.model, "tokenize") else None
        return self.before, getattr(self.model, "vectorizer_", own)

    @property
    def _knows_its_words(self) -> bool:
        return getattr(self.model, "_words_are_named", hasattr(self.model, "words_"))

    @property
    def _lists_its_words(self) -> bool:
        return hasattr(self.model, "top_words") and getattr(self.model, "_words_are_named", True)

    def _words_from_earlier_steps(self) -> Words | None:
        names = None
        for step in self.before:
            if hasattr(step, "vocabulary_") or hasattr(step, "build_analyzer"):
                if not hasattr(step, "get_feature_names_out"):
                    raise ValueError(
                        f"A {type(step).__name__} keeps no words, so the topics have none. Use a "
                        "TextVectorizer or a CountVectorizer."
                    )
                names = step.get_feature_names_out()
            elif names is None:
                names = getattr(step, "feature_names_in_", None)
                if names is not None and hasattr(step, "get_feature_names_out"):
                    names = step.get_feature_names_out(names)
            elif hasattr(step, "get_feature_names_out"):  # others are taken to keep the columns
                names = step.get_feature_names_out(names)
        return None if names is None else np.asarray(names, dtype=object)


def locate(estimator: Any, vocabulary: Vocabulary | None = None) -> TopicStep:
    """Return a fitted estimator's first model: sktopic's, else scikit-learn's, else any alike."""
    steps = list(_walk(estimator, []))
    tests: list[Callable[[Any], bool]] = [
        lambda step: isinstance(step, BaseTopicModel),
        lambda step: (
            isinstance(step, LatentDirichletAllocation | NMF) and hasattr(step, "components_")
        ),
        lambda step: hasattr(step, "components_") or hasattr(step, "top_words"),
    ]
    for is_model in tests:
        for step, before in steps:
            if is_model(step):
                if isinstance(step, BaseTopicModel) and not hasattr(step, "components_"):
                    raise NotFittedError(f"This {type(step).__name__} is not fitted. Call fit.")
                return TopicStep(step, before, vocabulary)
    raise NotFittedError(
        f"This {type(estimator).__name__} holds no fitted topic model: nothing in it has "
        "`components_` or `top_words`. Fit it first, and a search with refit=True."
    )


def pass_through(steps: Sequence[Any], X: Any) -> Any:
    """Apply each step's `transform` in turn."""
    for step in steps:
        X = step.transform(X)
    return X


def _walk(estimator: Any, before: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Yield every estimator inside this one, with the transformers on the way to it."""
    if isinstance(estimator, FrozenEstimator | ReusedStep):
        yield from _walk(estimator.estimator, before)
    elif hasattr(estimator, "best_estimator_"):
        yield from _walk(estimator.best_estimator_, before)
    elif isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from _walk(step, before)
            before = before + _unpack(step)
    elif branches := _branches(estimator):
        for selection, step in branches:
            yield from _walk(step, before + selection)
    else:
        yield estimator, before


def _unpack(step: Any) -> list[Any]:
    """Return a step as a plain row of transformers, if it does not fork."""
    if step is None or isinstance(step, str):  # "passthrough"
        return []
    if isinstance(step, FrozenEstimator | ReusedStep):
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
