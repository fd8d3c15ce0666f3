"""All that is guessed about other libraries' models, which declare nothing about themselves."""

from typing import Any

import numpy as np
from sklearn.decomposition import NMF, PCA, LatentDirichletAllocation, MiniBatchNMF, TruncatedSVD

from sktopic._utils.types import Floats

_AnyNMF = NMF | MiniBatchNMF  # neither is a subclass of the other


def guess_tags(model: Any) -> dict[str, Any]:
    """Return the `TopicTags` in which a model differs from the defaults."""
    has_negatives = np.min(getattr(model, "components_", 0)) < 0
    is_signed = has_negatives or isinstance(model, PCA | TruncatedSVD)  # whatever their values
    return {
        "word_weights": "signed" if is_signed else "non_negative",
        "has_likelihood": isinstance(model, LatentDirichletAllocation),
    }


def is_topic_model(model: Any) -> bool:
    """Tell whether this is one of scikit-learn's topic models, and fitted."""
    return isinstance(model, LatentDirichletAllocation | _AnyNMF) and hasattr(model, "components_")


def resembles_topic_model(model: Any) -> bool:
    """Tell whether this has topics to show, as weights or as lists of words."""
    return hasattr(model, "components_") or hasattr(model, "top_words")


def topic_scales(model: Any) -> Floats | None:
    """Return the factors that make the columns of `transform` comparable, if they need any."""
    # NMF splits each topic's scale arbitrarily between its two factors.
    return model.components_.sum(axis=1) if isinstance(model, _AnyNMF) else None


def topic_sizes(model: Any) -> Floats | None:
    """Return each topic's expected number of training tokens, if the model keeps it."""
    if not isinstance(model, LatentDirichletAllocation):
        return None
    prior_mass = model.components_.shape[1] * model.topic_word_prior_
    return (model.components_.sum(axis=1) - prior_mass).clip(0)
