"""Which tokens a held-out score predicts. Two such scores compare only if these are the same."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from sktopic._data.texts import find_texts, rereadable
from sktopic._utils.description import fingerprint
from sktopic.base import BaseTopicModel
from sktopic.base._locate import TopicStep, locate

PERPLEXITY = "neg_perplexity"
WHY_NOT = "The fewer words a model knows, the easier they are to predict, whatever its topics."


def known_counts(step: TopicStep, X: Any) -> sparse.csr_array:
    """Return the documents × words matrix that a model is given for X."""
    documents = rereadable(step.model_input(X))
    if find_texts(documents) is None:
        return sparse.csr_array(check_array(documents, accept_sparse="csr"))
    if not isinstance(step.model, BaseTopicModel):
        raise ValueError(
            f"It is unknown how {type(step.model).__name__} counts words. Pass a count matrix."
        )
    return step.model._read_documents(documents).counts.matrix


def predicted_tokens(estimator: Any, X: Any) -> str:
    """Digest the tokens of X that a model knows, whatever its columns' names and order."""
    counts = known_counts(locate(estimator), X)
    by_word, by_document = (np.round(counts.sum(axis=axis), 6) for axis in (0, 1))
    return fingerprint([np.sort(by_word[by_word != 0]), by_document])


def scores_tokens(estimator: Any) -> bool:
    """Tell whether a fitted estimator's own ``score`` is a topic model's."""
    if isinstance(estimator, Pipeline):
        return scores_tokens(estimator[-1])
    if isinstance(estimator, FrozenEstimator):
        return scores_tokens(estimator.estimator)
    return isinstance(estimator, BaseTopicModel | LatentDirichletAllocation)


def require_same_tokens(scored: Mapping[Any, tuple[Any, Any]]) -> None:
    """Refuse to set perplexities side by side, given each model and its documents by name."""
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
