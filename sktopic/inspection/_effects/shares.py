"""What is regressed: the documents' topic shares, by each chain and on either scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment

from sktopic._data.counts import Counts
from sktopic._utils.messages import warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares

SCALES = "auto", "corrected", "theta"
UNUSED = 0.05  # a topic below this fraction of an even share is little more than its prior
MOST_INFLATION = 100  # the largest variance inflation factor that a topic's share may have
MOST_NEGATIVE = 0.05  # how far below zero the estimated shares of the corpus may sum


class TooAlikeError(ValueError):
    """The topics cannot be told apart by least squares."""


def matched_shares(models: Sequence[Topics], X: Any, scale: str) -> tuple[list[Floats], str]:
    """Return the shares by each chain of each model, under the first's ids, and their scale."""
    uncorrected = next((topics for topics in models if not can_correct(topics)), None)
    if scale == "corrected" and uncorrected is not None:
        raise ValueError(
            f"The shares of {uncorrected.model_name} cannot be corrected, since it does not draw "
            "words from a mixture of its topics. Use scale='theta'."
        )
    chosen = "theta" if scale == "theta" or uncorrected is not None else "corrected"
    try:
        first, *others = (chain_shares(topics, X, chosen) for topics in models)
    except TooAlikeError as error:
        if scale == "corrected":
            raise
        warn(f"{error} For now θ is used instead, so effects are drawn towards 0.")
        return matched_shares(models, X, "theta")
    for chains in others:
        order = _matching(np.mean(first, axis=0), np.mean(chains, axis=0))
        first = first + [shares[:, order] for shares in chains]
    return first, chosen


def can_correct(topics: Topics) -> bool:
    """Tell whether a model has the corrected scale."""
    return topics.is_ours and topics.model._is_dirichlet_mixture


def chain_shares(topics: Topics, X: Any, scale: str) -> list[Floats]:
    """Return a documents × topics array for each chain, with no covariate in its prior."""
    model, given = topics.model, topics.model_input(X)
    chains = map(Topics, model._chains() if hasattr(model, "_chains") else [model])
    if scale == "corrected":
        counts = topics.count(given)
        return [_corrected(chain, counts) for chain in chains]
    if hasattr(model, "_without_covariates"):
        return [np.asarray(chain.model._without_covariates(given)) for chain in chains]
    return [chain.theta(given) for chain in chains]


def _corrected(topics: Topics, counts: Counts) -> Floats:
    """Estimate the shares without shrinking them towards the prior.

    A document's expected word frequencies are θ @ φ, which weighted least squares inverts.
    """
    masses = topics.model._filled_doc_topic.mean(axis=0)
    in_use = masses > UNUSED / len(masses)
    phi = topics.weights[in_use]
    scores = as_shares((masses[in_use, None] * phi).T)  # p(topic | word)
    # The training words are sharper than φ, so inverting φ itself would exaggerate differences.
    beta = getattr(topics.model, "topic_word_prior_", 0)
    sizes = getattr(topics.model, "_topic_sizes", masses * counts.n_tokens)[in_use]
    floors = np.minimum(beta / np.maximum(sizes + beta * phi.shape[1], 1), phi.min(axis=1))
    gram, shares = phi @ scores, np.zeros((counts.shape[0], len(masses)))
    sharp_gram = as_shares(phi - floors[:, None]) @ scores
    if max(map(np.linalg.cond, (gram, sharp_gram))) < 1e12:
        shares[:, in_use] = counts.floats() @ scores @ linalg.inv(sharp_gram)
        inflation = linalg.inv(gram).diagonal() * gram.diagonal()
        overall = shares.sum(axis=0) / max(1, counts.n_tokens)
        if inflation.max() <= MOST_INFLATION and overall.clip(max=0).sum() >= -MOST_NEGATIVE:
            return shares / np.maximum(counts.doc_lengths, 1)[:, None]
    raise TooAlikeError(
        "The topics are too alike, or too smooth, for their shares to be corrected. Refit with "
        "fewer topics or a lower topic_word_prior."
    )


def _matching(reference: Floats, shares: Floats) -> Any:
    """Return the order of the topics that maximises their correlations with the reference's."""
    left, right = (array - array.mean(axis=0) for array in (reference, shares))
    norms = np.outer(linalg.norm(left, axis=0), linalg.norm(right, axis=0))
    return linear_sum_assignment(left.T @ right / norms.clip(1e-300), maximize=True)[1]
