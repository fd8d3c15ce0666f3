"""From any estimator that holds a model to one whose topics can be edited."""

from copy import deepcopy
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from sktopic._data.reading_options import ATTRIBUTE
from sktopic._utils.estimator import forget
from sktopic.base._tags import declared_columns
from sktopic.base._topics import Topics
from sktopic.editing._model import EditedModel


def editable(estimator: Any) -> tuple[Any, EditedModel]:
    """Return a copy of an estimator, and the model in it that an edit may change."""
    topics = Topics(estimator := getattr(estimator, "best_estimator_", estimator))
    if not topics.is_ours:
        raise ValueError(
            f"Only sktopic's models can be edited, and not {topics.model_name}. Fit one of them, "
            "such as sktopic.NMF or sktopic.VariationalLDA, which use scikit-learn's solvers."
        )
    model, last = topics.model, estimator
    while isinstance(last, Pipeline | FrozenEstimator):
        last = last[-1] if isinstance(last, Pipeline) else last.estimator
    if last is not model:
        raise ValueError(
            "The steps after the topic model were fitted on its old topics. Edit the steps up to "
            "it, as in pipeline[:-1], and fit the rest again."
        )
    if len(topics.before) == 1 and _can_absorb(model, topics):
        # A model that reads the texts itself can learn their new words.
        model = deepcopy(model)
        model.vectorizer_, model.words_ = deepcopy(topics.before[0]), topics.words
        model._words_are_named = True
        forget(model, "n_features_in_", "feature_names_in_", ATTRIBUTE)
    elif topics.before:
        steps = [(f"step{i}", FrozenEstimator(deepcopy(s))) for i, s in enumerate(topics.before)]
        return Pipeline([*steps, ("model", edited := EditedModel._of(model))]), edited
    edited = EditedModel._of(model)
    return edited, edited


def _can_absorb(model: Any, topics: Topics) -> bool:
    reads_only_counts = not isinstance(model, EditedModel) and not declared_columns(model)
    splits_texts = any(hasattr(topics.before[0], name) for name in ("tokenize", "build_analyzer"))
    return reads_only_counts and splits_texts and model.vectorizer_ is None


def label(topics: Topics, topic: int) -> str:
    """Return how the list of edits calls a topic, whose id may change later."""
    words = ", ".join(topics.words[topics.weights[topic].argsort(kind="stable")[:-4:-1]])
    return f"{topic} ({topics.given_names.get(topic, words)})"
