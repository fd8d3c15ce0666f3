"""What the many fits of one search share: vectorised folds and embedded documents.

Outside ``with reuse.active()``, every function here simply does the work.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from sktopic._data.texts import Texts, find_texts
from sktopic._utils.memo import Memo, identify

VECTORIZERS_PER_FOLD, MOST_VECTORIZERS = 4, 100
RESULTS_PER_VECTORIZER = 4  # the counts and the tokens, of both parts of a fold

_active: ContextVar["Reuse | None"] = ContextVar("reuse", default=None)


@dataclass
class _Fitted:
    settings: object
    texts: Texts
    vectorizer: Any
    matrix: Any
    results: deque[tuple[Callable[..., Any], Texts, Any]]


@dataclass
class Reuse:
    """A search's caches. Vectorizers stay in each process; embeddings are shared on disk."""

    n_folds: int
    folder: str
    memo: Memo = field(default_factory=Memo)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Let the code inside use the caches."""
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    @property
    def fitted(self) -> deque[_Fitted]:
        """The latest vectorizers."""
        room = min(VECTORIZERS_PER_FOLD * self.n_folds, MOST_VECTORIZERS)
        return self.memo.items.setdefault("fitted", deque(maxlen=room))


def embedding_folder() -> str | None:
    """Return where the running search keeps embeddings."""
    reuse = _active.get()
    return None if reuse is None else reuse.folder


def fit_once(
    fit: Callable[[Any, Any], tuple[Any, Any]], vectorizer: Any, X: Any
) -> tuple[Any, Any]:
    """Return ``fit(vectorizer, X)``: a fitted vectorizer and a matrix, neither to be changed."""
    if (reuse := _active.get()) is None or (texts := _texts(X)) is None:
        return fit(vectorizer, X)
    parameters = vectorizer.get_params(deep=False)
    settings = type(vectorizer), {name: identify(value) for name, value in parameters.items()}
    with reuse.memo.lock:
        for known in reuse.fitted:
            if known.settings == settings and known.texts == texts:
                return known.vectorizer, known.matrix
        vectorizer, matrix = fit(vectorizer, X)
        results: deque[Any] = deque(maxlen=RESULTS_PER_VECTORIZER)
        reuse.fitted.append(_Fitted(settings, texts, vectorizer, matrix, results))
    return vectorizer, matrix


def apply_once(function: Callable[[Any, Any], Any], step: Any, X: Any) -> Any:
    """Return ``function(step, X)``, which is remembered if the step came from `fit_once`."""
    if (reuse := _active.get()) is None:
        return function(step, X)
    with reuse.memo.lock:
        known = next((known for known in reuse.fitted if known.vectorizer is step), None)
        if known is not None and (texts := _texts(X)) is not None:
            if function is transform and texts == known.texts:
                return known.matrix.copy()
            for earlier, earlier_texts, result in known.results:
                if earlier is function and earlier_texts == texts:
                    return result.copy()
            known.results.append((function, texts, result := function(step, X)))
            return result.copy()
    return function(step, X)


def transform(step: Any, X: Any) -> Any:
    """Call the method of this name."""
    return step.transform(X)


class ReusedStep(BaseEstimator):
    """Stands in for a Pipeline's vectorizer, during a search's fits."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "estimator":
            raise AttributeError(name)
        return getattr(self.estimator, name)

    def __sklearn_clone__(self) -> "ReusedStep":
        return ReusedStep(clone(self.estimator))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the vectorizer's parameters."""
        return self.estimator.get_params(deep)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return repr(self.estimator)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self.estimator, "vocabulary_")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the vectorizer, or take one that is fitted already."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Do the same, and return the matrix."""
        self.estimator, matrix = fit_once(
            lambda step, X: (step, step.fit_transform(X, y)), clone(self.estimator), X
        )
        return matrix.copy()

    def transform(self, X: Any) -> Any:
        """Return the matrix of other documents."""
        return apply_once(transform, self.estimator, X)


def _texts(X: Any) -> Texts | None:
    try:
        return find_texts(X)
    except ValueError:  # such as bytes, which some vectorizers read
        return None
