"""The work that the fits of one search share: vectorised folds and embedded documents.

Models know nothing of this. The search hands each fit a vectorizer that remembers its results,
and an encoder with a ``cache_dir``.
"""

import os
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from sktopic._data.columns import EMBEDDING_COLUMN
from sktopic._data.texts import Texts, find_texts, require_texts
from sktopic._utils.memo import Memo, identify
from sktopic.base import BaseTopicModel
from sktopic.base._embeddings import EmbeddingMixin
from sktopic.preprocessing import SentenceEncoder, TextVectorizer

VECTORIZERS_PER_FOLD, MOST_VECTORIZERS = 4, 100
MATRICES_PER_VECTORIZER = 3  # besides that of its training texts
_LISTS_OF_STEPS = {"steps", "transformer_list", "transformers", "transformers_"}


@dataclass(frozen=True)
class Cache:
    """A search's caches. Each process keeps its own vectorizers; embeddings are in a folder."""

    n_folds: int
    folder: str
    memo: Memo = field(default_factory=Memo)

    def share_vectorizers(self, estimator: Any) -> Any:
        """Return an unfitted estimator with vectorizers that remember their results."""

        def share(step: Any) -> Any:
            if isinstance(step, CountVectorizer | TextVectorizer):
                return self._remembering(step)
            if isinstance(step, BaseTopicModel):
                given = getattr(step, "vectorizer", "")
                own = step._default_vectorizer() if given is None else given
                return _with(step, vectorizer=self._remembering(own))
            return _inside(step, share)

        return _map_steps(estimator, share)

    def share_embeddings(self, estimator: Any, X: Any, is_kept: bool = False) -> Any:
        """Return an estimator whose encoders cache in the folder, unless they have their own.

        If it `is_kept` after its fit, only what `stop_sharing_embeddings` can reach is changed.
        """

        def share(step: Any) -> Any:
            if isinstance(step, SentenceEncoder):
                return step if step.cache_dir else _with(step, cache_dir=self.folder)
            if not isinstance(step, EmbeddingMixin):
                return step if is_kept else _inside(step, share)
            if isinstance(step.encoder, BaseEstimator):
                return _with(step, encoder=_map_steps(step.encoder, share))
            if not isinstance(step.encoder, str | os.PathLike):
                return step
            # An object in place of the name would not match the model's checkpoint, and would
            # silence the warning that given embeddings and the default encoder may differ.
            is_mixed = _has_embeddings(X) and step.encoder == type(step).encoder
            if is_mixed or (is_kept and getattr(step, "checkpoint", None)):
                return step
            encoder = _recast(step._sentence_encoder(), _FromName)
            return _with(step, encoder=_with(encoder, model=step.encoder, cache_dir=self.folder))

        return _map_steps(estimator, share)

    def stop_sharing_embeddings(self, fitted: Any) -> Any:
        """Undo `share_embeddings`, since the folder ends with the search."""

        def restore(step: Any) -> Any:
            if isinstance(step, _FromName):
                return step.model
            if isinstance(step, SentenceEncoder) and step.cache_dir == self.folder:
                return _with(step, cache_dir=None)
            if isinstance(step, EmbeddingMixin):
                return _with(step, encoder=_map_steps(step.encoder, restore))
            return step

        return _map_steps(fitted, restore)

    def embed_ahead(self, estimator: Any, X: Any) -> None:
        """Embed the corpus now, or parallel runs would all begin by embedding the same texts."""
        step = self.share_embeddings(estimator, X)
        while isinstance(step, Pipeline):
            step = step[0]
        if isinstance(step, EmbeddingMixin) and not _has_embeddings(X):
            X = [piece for text in require_texts(X) for piece in step._passages(text)]
            step = step.encoder
        with self.memo.lock:
            done = self.memo.items.setdefault("embedded", set())
            if isinstance(step, SentenceEncoder) and (key := identify(step)) not in done:
                done.add(key)
                clone(step).fit_transform(X)

    def _remembering(self, vectorizer: Any) -> Any:
        if isinstance(vectorizer, Mapping):  # one for each language
            return {language: self._remembering(own) for language, own in vectorizer.items()}
        is_ready = isinstance(vectorizer, FrozenEstimator | _Remembering)
        if is_ready or not isinstance(vectorizer, BaseEstimator):
            return vectorizer
        plain = type(vectorizer)
        body = {"__module__": plain.__module__, "_plain": plain, "_cache": self}
        with self.memo.lock:  # one subclass for all runs, as scorers cache their tokens by class
            if plain not in self.memo.items:
                self.memo.items[plain] = type(plain.__name__, (_Remembering, plain), body)
            return _recast(vectorizer, self.memo.items[plain])


def with_plain_vectorizers(fitted: Any) -> Any:
    """Undo `share_vectorizers` in a copy of a fitted estimator, so that it can be saved."""

    def restore(step: Any) -> Any:
        if isinstance(step, BaseTopicModel) and hasattr(step, "vectorizer_"):
            own = {name: getattr(step, name, None) for name in ("vectorizer", "vectorizer_")}
            step = _with(step, **deepcopy(own))
            if isinstance(encoder := getattr(step, "encoder", None), _FromName):
                return _with(step, encoder=_recast(encoder, SentenceEncoder))
            return step
        return copy(step) if isinstance(step, _Remembering) else _inside(step, restore)

    return _map_steps(fitted, restore)


def is_known(value: Any) -> bool:
    """Tell whether an object's class is scikit-learn's or ours, and not a user's."""
    return type(value).__module__.startswith(("sklearn.", "sktopic."))


class _FromName(SentenceEncoder):
    """The encoder of a model that was given only a name or a folder."""


@dataclass
class _Fit:
    """A fitted vectorizer, and the matrices that it has made."""

    settings: object
    texts: Texts
    labels: object
    state: dict[str, Any]
    matrix: Any
    others: deque[tuple[Texts, Any]]


class _Remembering:
    """Mixed into a vectorizer's class, so that models and scorers treat it as that class.

    A copy or a pickle of it is a plain vectorizer.
    """

    _plain: ClassVar[type]
    _cache: ClassVar[Cache]
    _shared_fit: _Fit | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        texts, settings, memo = self._texts(X), self._settings(), self._cache.memo
        # One-vs-rest gives the same texts other labels, from which a user's class may learn.
        labels = None if is_known(self) else identify(y)
        key = settings, texts, labels
        room = min(VECTORIZERS_PER_FOLD * self._cache.n_folds, MOST_VECTORIZERS)
        with memo.lock:
            fits = memo.items.setdefault("fits", deque(maxlen=room))
            fit = next((f for f in fits if (f.settings, f.texts, f.labels) == key), None)
            if fit is None:
                matrix = (plain := copy(self)).fit_transform(*((X,) if y is None else (X, y)))
                if texts is None or len(texts) < 2:  # not a fold
                    vars(self).update(vars(plain), _shared_fit=None)
                    return matrix
                others: deque[Any] = deque(maxlen=MATRICES_PER_VECTORIZER)
                fits.append(fit := _Fit(settings, texts, labels, vars(plain), matrix, others))
        vars(self).update(fit.state, _shared_fit=fit)
        return fit.matrix.copy()

    def transform(self, X: Any) -> Any:
        fit, texts = self._shared_fit, self._texts(X)
        if fit is None or texts is None or fit.settings != self._settings():
            return copy(self).transform(X)
        with self._cache.memo.lock:
            known = (m for seen, m in [(fit.texts, fit.matrix), *fit.others] if seen == texts)
            if (matrix := next(known, None)) is None:
                fit.others.append((texts, matrix := copy(self).transform(X)))
        return matrix.copy()

    def _texts(self, X: Any) -> Texts | None:
        """Return the texts, if they are all that the vectorizer can read in X."""
        if is_known(self) or not hasattr(X, "columns"):
            with suppress(ValueError):  # such as bytes, which some vectorizers read
                return find_texts(X)
        return None

    def _settings(self: Any) -> object:
        return self._plain, {k: identify(v) for k, v in self.get_params(deep=False).items()}

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        plain = _recast(self, self._plain)
        vars(plain).pop("_shared_fit", None)
        return object.__new__, (self._plain,), plain.__getstate__()


def _map_steps(estimator: Any, change: Callable[[Any], Any]) -> Any:
    """Return an estimator with each step changed. The original stays as it is."""
    if isinstance(estimator, FrozenEstimator):
        inner = _map_steps(estimator.estimator, change)
        return estimator if inner is estimator.estimator else FrozenEstimator(inner)
    if not isinstance(estimator, Pipeline | FeatureUnion | ColumnTransformer):
        return change(estimator)
    lists = {
        key: [(name, _map_steps(step, change), *rest) for name, step, *rest in vars(estimator)[key]]
        for key in _LISTS_OF_STEPS & vars(estimator).keys()
    }
    return _with(estimator, **lists)


def _inside(step: Any, change: Callable[[Any], Any]) -> Any:
    """Change the steps within a meta-estimator, such as a one-vs-rest classifier."""
    inner = getattr(step, "estimator", None)
    return step if inner is None else _with(step, estimator=_map_steps(inner, change))


def _with(estimator: Any, /, **attributes: Any) -> Any:
    """Return a shallow copy with other attributes, or the estimator if they are the same."""
    if all(getattr(estimator, name, value) is value for name, value in attributes.items()):
        return estimator
    changed = _recast(estimator, type(estimator))
    vars(changed).update(attributes)
    return changed


def _recast(estimator: Any, kind: type) -> Any:
    """Return a shallow copy that is of this class."""
    changed: Any = object.__new__(kind)
    vars(changed).update(vars(estimator))
    return changed


def _has_embeddings(X: Any) -> bool:
    return EMBEDDING_COLUMN in getattr(X, "columns", ())
