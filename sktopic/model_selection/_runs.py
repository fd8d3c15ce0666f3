"""One run: a candidate fitted with one seed on one fold, in this process or a worker."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from sktopic._data.reuse import Reuse, ReusedStep
from sktopic._utils.compat import safe_indexing
from sktopic.base._locate import locate
from sktopic.metrics._held_out import predicted_tokens, scores_tokens
from sktopic.model_selection._scoring import STABILITY, Scorers, explain, is_routing
from sktopic.preprocessing import TextVectorizer

Indices = NDArray[np.intp]
STABILITY_TOP_N = 10


@dataclass(frozen=True)
class Fold:
    """One of a splitter's splits, as a splitter."""

    train: Indices
    test: Indices
    source: Any

    def split(self, *data: Any, **metadata: Any) -> Iterator[tuple[Indices, Indices]]:
        """Yield the split."""
        yield self.train, self.test

    def get_n_splits(self, *data: Any, **metadata: Any) -> int:
        """Return 1."""
        return 1

    def get_metadata_routing(self) -> Any:
        """Accept what the splitter did, so that it is not taken for a mistake."""
        return get_routing_for_object(self.source)


@dataclass(frozen=True)
class Task:
    """What all runs of a search share."""

    X: Any
    y: Any
    params: dict[str, Any]
    scorers: dict[str, Callable[..., Any]]
    needs_topics: bool
    scores_training: bool
    raises: bool
    reuse: Reuse
    own_scores: tuple[str, ...]  # the names under which the estimator's `score` is taken
    version: int  # of the journal, whose defaults hold


@dataclass
class Run:
    """What a run sends back. The fitted model stays behind."""

    measures: dict[str, float] = field(default_factory=dict)
    fit_error: str | None = None
    scorer_errors: dict[str, str] = field(default_factory=dict)
    topics: list[list[str]] | None = None
    tokens: dict[str, str] = field(default_factory=dict)  # what each likelihood predicted
    warned: dict[tuple[str, int], tuple[str, type[Warning]]] = field(default_factory=dict)


def run(task: Task, estimator: Any, fold: Fold) -> Run:
    """Fit and score."""
    scorers = Scorers(task.scorers, task.raises)
    if not is_routing() and (weights := task.params.get("sample_weight")) is not None:
        scorers.weights = [np.asarray(weights)[rows] for rows in (fold.test, fold.train)]
    result = Run(scorer_errors=scorers.errors)
    with task.reuse.active(), warnings.catch_warnings(record=True) as caught:
        try:
            _reuse_vectorizers(estimator)
            values = cross_validate(
                estimator,
                task.X,
                task.y,
                cv=fold,
                scoring=scorers,
                params=task.params,
                error_score="raise",
                return_train_score=task.scores_training,
                return_estimator=True,
                n_jobs=1,
            )
            (fitted,) = values.pop("estimator")
            result.measures = {name: float(value) for name, (value,) in values.items()}
            result.tokens = _tokens(task, fitted, fold)
            if task.needs_topics:
                with scorers.guard(STABILITY):
                    result.topics = locate(fitted).top_words(STABILITY_TOP_N)
        except Exception as error:
            if task.raises:
                raise
            result.fit_error = explain(error)
    result.warned = {(w.filename, w.lineno): (str(w.message), w.category) for w in caught}
    return result


def _tokens(task: Task, fitted: Any, fold: Fold) -> dict[str, str]:
    names = [n for n, scorer in task.scorers.items() if getattr(scorer, "is_likelihood", False)]
    names += task.own_scores if scores_tokens(fitted) else ()
    if names:
        # The scorer has said what there is to say of these documents.
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            return dict.fromkeys(names, predicted_tokens(fitted, safe_indexing(task.X, fold.test)))
    return {}


def _reuse_vectorizers(estimator: Any) -> None:
    """Replace the vectorizers among an estimator's steps by stand-ins, in place."""
    kinds = {Pipeline: "steps", FeatureUnion: "transformer_list", ColumnTransformer: "transformers"}
    lists = (
        getattr(estimator, name) for kind, name in kinds.items() if isinstance(estimator, kind)
    )
    for name, step, *_ in next(lists, ()):
        if isinstance(step, CountVectorizer | TextVectorizer):
            estimator.set_params(**{name: ReusedStep(step)})
        else:
            _reuse_vectorizers(step)
