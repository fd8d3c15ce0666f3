"""A search's scorers: sktopic's and scikit-learn's by name, and callables, mixed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import sklearn
import sklearn.metrics
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from sktopic._utils.compat import accepts_sample_weight
from sktopic.base import BaseTopicModel
from sktopic.base._tags import tags_of
from sktopic.metrics import get_scorer_names, make_topic_scorer
from sktopic.metrics._corpus import SearchedRows
from sktopic.metrics._scorers import TopicScorer
from sktopic.model_selection._sharing import is_known, with_plain_vectorizers

SOLE = "score"  # the name of a scorer that was not given in a list or a dict
STABILITY = "topic_stability"


def default_scoring(estimator: Any) -> str | None:
    """Return what ``scoring=None`` means. None stands for the estimator's own ``score``."""
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[-1][1]
    # Such a model has no score, or one that always improves with more topics.
    is_unscored = isinstance(estimator, BaseTopicModel) and not tags_of(estimator).has_likelihood
    return "npmi" if is_unscored else None


def named(scoring: Any) -> dict[str, Any]:
    """Give a name to each entry of `scoring`."""
    if isinstance(scoring, Mapping):
        pairs = list(scoring.items())
    elif isinstance(scoring, list | tuple):
        pairs = [(_name(entry), entry) for entry in scoring]
    else:
        return {SOLE: scoring}
    if not pairs or len(dict(pairs)) < len(pairs) or not all(isinstance(k, str) for k, _ in pairs):
        raise ValueError(
            f"Each scorer needs a name of its own, but they are {[k for k, _ in pairs]}. Pass a "
            "dict from names to scorers."
        )
    return dict(pairs)


def resolve(entries: Mapping[str, Any], estimator: Any) -> dict[str, Callable[..., Any]]:
    """Return a scorer for each entry but stability, which compares several fits."""
    scorers = {}
    for name, entry in entries.items():
        if not isinstance(entry, str) or entry in sklearn.metrics.get_scorer_names():
            scorers[name] = sklearn.metrics.check_scoring(estimator, entry)
        elif entry in get_scorer_names():
            scorers[name] = make_topic_scorer(entry)
        elif entry != STABILITY:
            own = [*get_scorer_names(), STABILITY]
            close = get_close_matches(entry, own + sklearn.metrics.get_scorer_names(), n=1)
            raise ValueError(
                f"{entry!r} is not a scorer. {f'Did you mean {close[0]!r}? ' if close else ''}"
                f"Choose from scikit-learn's, or {', '.join(own)}."
            )
    return scorers


def with_reference(
    scorers: dict[str, Callable[..., Any]], corpus: Callable[[], Any]
) -> dict[str, Callable[..., Any]]:
    """Make each coherence without a reference count words in the corpus, not the test fold."""
    lacking = {n: s for n, s in scorers.items() if isinstance(s, TopicScorer) and s.lacks_reference}
    if not lacking:
        return scorers
    rows = SearchedRows(corpus())
    return scorers | {name: scorer.counting_in(rows) for name, scorer in lacking.items()}


@dataclass
class Scorers:
    """One callable for `cross_validate`. A scorer that fails gives NaN, and spares the rest."""

    scorers: dict[str, Callable[..., Any]]
    raises: bool = False
    errors: dict[str, str] = field(default_factory=dict)
    weights: list[Any] = field(default_factory=list)  # sample weights for each call, in order

    def __call__(self, estimator: Any, X: Any, y: Any = None, **params: Any) -> dict[str, float]:
        """Return every score by name."""
        routed = process_routing(self, "score", **params) if params and is_routing() else None
        weights = {"sample_weight": self.weights.pop(0)} if self.weights else {}
        scores: dict[str, float] = {}
        for name, scorer in self.scorers.items():
            metadata = routed[f"scorer {name}"]["score"] if routed else {}
            if weights and accepts_sample_weight(scorer):
                metadata = weights
            with self.guard(name):
                # A user's function may save the model, so it gets no vectorizer of the search's.
                model = estimator if is_known(scorer) else with_plain_vectorizers(estimator)
                result = scorer(model, *((X,) if y is None else (X, y)), **metadata)
                several = result if isinstance(result, Mapping) else {name: result}
                scores |= {key: float(value) for key, value in several.items()}
        return dict.fromkeys(self.errors, np.nan) | scores

    @contextmanager
    def guard(self, name: str) -> Iterator[None]:
        """Record an exception as this scorer's."""
        try:
            yield
        except Exception as error:
            if self.raises:
                raise
            self.errors.setdefault(name, explain(error))

    def get_metadata_routing(self) -> MetadataRouter:
        """Ask for the metadata that the scorers ask for."""
        return MetadataRouter(owner="scorers").add(
            method_mapping=MethodMapping().add(caller="score", callee="score"),
            **{f"scorer {name}": scorer for name, scorer in self.scorers.items()},
        )


def is_routing() -> bool:
    """Tell whether scikit-learn's metadata routing is on."""
    return bool(sklearn.get_config()["enable_metadata_routing"])


def explain(error: BaseException) -> str:
    """Return an exception as a trial records it."""
    return f"{type(error).__name__}: {error}"[:2000]


def _name(entry: Any) -> Any:
    if isinstance(entry, str):
        return entry
    return getattr(entry, "name", None) or getattr(entry, "__name__", None)
