"""Checking that held-out scores predict the same tokens, without which they do not compare."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from sktopic._utils.description import fingerprint
from sktopic.base._locate import is_ours
from sktopic.base._tags import tags_of
from sktopic.base._topics import Topics

PERPLEXITY = "neg_perplexity"
WHY_NOT = "The fewer words a model knows, the easier they are to predict, whatever its topics."


def predicted_tokens(estimator: Any, X: Any) -> str:
    """Return a hash of the tokens of X that a model knows, whatever its columns' order."""
    counts = Topics(estimator).matrix(X)
    by_word, by_document = (np.round(counts.sum(axis=axis), 6) for axis in (0, 1))
    return fingerprint([np.sort(by_word[by_word != 0]), by_document])


def scores_tokens(estimator: Any) -> bool:
    """Tell whether an estimator's ``score`` is a topic model's, which depends on its words."""
    if isinstance(estimator, Pipeline):
        return scores_tokens(estimator[-1])
    if isinstance(estimator, FrozenEstimator):
        return scores_tokens(estimator.estimator)
    return is_ours(estimator) or tags_of(estimator).has_likelihood


def require_same_tokens(scored: Mapping[Any, tuple[Any, Any]]) -> None:
    """Refuse to compare perplexities of different tokens. `scored` maps names to (model, X)."""
    names: dict[str, Any] = {}
    for name, (model, X) in scored.items():
        names.setdefault(predicted_tokens(model, X), name)
    if len(names) > 1:
        first, second, *_ = names.values()
        raise ValueError(
            f"{first!r} and {second!r} know different words of these documents, so their "
            f"perplexities cannot be compared. {WHY_NOT} Fit them with the same vocabulary and "
            "preprocessing, or compare them by a coherence."
        )
