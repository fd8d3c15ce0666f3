"""Whether a model's parts fit together as its classes declare, since native code relies on it."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from sktopic._data.reading_options import ATTRIBUTE, is_reading
from sktopic._utils.saved import EXPECTED, Array, Sizes, are_below, saved
from sktopic.base import BaseTopicModel
from sktopic.base._profiles import VectorProfile, WordProfile
from sktopic.persistence._estimators import take_apart
from sktopic.persistence._tags import is_of_version_1
from sktopic.preprocessing import TextVectorizer

saved(
    components_=Array("topics words"),
    doc_topic_=Array("documents topics"),
    _empty_rows=Array("empty", np.int64, least=0),
    words_=Array("words", np.object_),
    _words_are_named=bool,
    topic_names_=dict,
    topic_descriptions_=dict,
    fit_threshold_=Real,
    _profile=[None, WordProfile, VectorProfile],
    vectorizer_=[None, BaseEstimator],
)(BaseTopicModel)


def check_estimator(estimator: Any) -> None:
    """Raise ValueError unless the parameters are valid, and the fitted attributes agree."""
    cls = type(estimator)
    if hasattr(cls, "_parameter_constraints") and not is_of_version_1(cls):
        estimator._validate_params()
    if isinstance(estimator, BaseTopicModel) and take_apart(estimator).attributes:
        _check(estimator, sizes := {"one": 1, "two": 2, "four": 4})
        if not _has_topics(estimator, sizes):
            raise ValueError(f"{cls.__name__} holds a value that is out of its range.")
    if ATTRIBUTE in vars(estimator) and not is_reading(vars(estimator)[ATTRIBUTE]):
        raise ValueError(f"{cls.__name__}.{ATTRIBUTE} holds what no reader takes.")
    if isinstance(estimator, TextVectorizer):
        columns = getattr(estimator, "vocabulary_", {})
        if list(columns.values()) != list(range(len(columns))):
            raise ValueError("The columns of TextVectorizer.vocabulary_ are not 0, 1, 2, ...")


def _check(holder: Any, sizes: Sizes) -> None:
    classes = type(holder).__mro__[::-1]
    for cls in classes:
        for name, expected in EXPECTED.get(cls, {}).items():
            if not hasattr(holder, name) or not _fits(getattr(holder, name), expected, sizes):
                raise ValueError(f"{type(holder).__name__}.{name} does not fit the rest.")
    if not all(
        vars(c)["_is_in_range"](holder, sizes) for c in classes if "_is_in_range" in vars(c)
    ):
        raise ValueError(f"{type(holder).__name__} holds a value that is out of its range.")


def _fits(value: Any, expected: Any, sizes: Sizes) -> bool:
    match expected:
        case None:
            return value is None
        case list():
            return any(_fits(value, option, sizes) for option in expected)
        case str():
            return isinstance(value, Integral) and value == sizes[expected]
        case Array():
            return expected.fits(value, sizes)
    if isinstance(value, expected) and expected in EXPECTED:
        _check(value, sizes)
    return isinstance(value, expected)


def _has_topics(model: BaseTopicModel, sizes: Sizes) -> bool:
    stability = getattr(model, "topic_stability_", np.zeros(sizes["topics"]))
    names, notes = model.topic_names_, model.topic_descriptions_
    return (
        model.components_.size > 0
        and all(isinstance(text, str) for text in [*model.words_, *names.values(), *notes.values()])
        and are_below([*names, *notes], sizes["topics"])
        and 0 <= model.fit_threshold_ <= 1
        and Array("topics", least=0, most=1).fits(stability, sizes)
    )
