"""What is regressed: the documents' topic shares, by each chain and on either scale."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment

from sktopic._data.counts import Counts
from sktopic._data.terms import CURVES, Term, columns_of, expression, function_of, read_terms
from sktopic._data.texts import table_of
from sktopic._utils.messages import warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares

SCALES = "auto", "corrected", "theta"
UNUSED = 0.05  # a topic below this fraction of an even share is little more than its prior
MOST_INFLATION = 100  # the largest variance inflation factor that a topic's share may have
MOST_NEGATIVE = 0.05  # how far below zero the estimated shares of the corpus may sum


class TooAlikeError(ValueError):
    """The topics cannot be told apart by least squares."""


class Shares(NamedTuple):
    """Documents × topics arrays for each chain, and the name of their scale."""

    chains: list[Floats]
    scale: str
    noisy: list[Floats] | None = None  # the same by another scale, whose errors hold instead


def matched_shares(models: Sequence[Topics], X: Any, formula: str, scale: str) -> Shares:
    """Return the shares by each chain of each model, under the ids of the first."""
    uncorrected = next((topics for topics in models if not can_correct(topics)), None)
    if scale == "corrected" and uncorrected is not None:
        raise ValueError(
            f"The shares of {uncorrected.model_name} cannot be corrected, since it does not draw "
            "words from a mixture of its topics. Use scale='theta'."
        )
    try:
        if scale != "corrected" and all(prior_has(topics, X, formula) for topics in models):
            # This θ is drawn towards the regression itself, so its effects are not shrunk. But
            # its residuals are, and they hide that the prior was learned from the same words.
            theta, corrected = _matched(models, X, "prevalence", "corrected")
            return Shares(theta, "theta", corrected)
        if scale != "theta" and uncorrected is None:
            return Shares(_matched(models, X, "corrected")[0], "corrected")
    except TooAlikeError as error:
        if scale == "corrected":
            raise
        warn(f"{error} For now θ is used instead, so effects are drawn towards 0.")
    return Shares(_matched(models, X, "theta")[0], "theta")


def can_correct(topics: Topics) -> bool:
    """Tell whether a model has the corrected scale."""
    topics = topics.unedited
    has_regression = topics.tags.has_likelihood and bool(topics.tags.formula_parameters)
    return topics.is_ours and (topics.model._is_dirichlet_mixture or has_regression)


def prior_has(topics: Topics, X: Any, formula: str) -> bool:
    """Tell whether the prior of these documents' θ has every term of a formula."""
    topics = topics.unedited
    formulas = (getattr(topics.model, name) for name in topics.tags.formula_parameters)
    if not (own := [term for written in formulas for term in read_terms(written or "")]):
        return False
    try:
        asked = read_terms(formula)
    except ValueError:  # it has what no model's formula may have
        return False
    table = table_of(topics.model_input(X))
    is_read = table is not None and set(columns_of(own)) <= set(table.columns)
    return is_read and all(any(_spans(have, term) for have in own) for term in asked)


def _spans(have: Term, asked: Term) -> bool:
    """Tell whether two terms are the same, but that a curve stands for any use of its column."""
    curves = [factor for factor in have if function_of(expression(factor)) in CURVES]
    smooth = set(columns_of([curves]))
    rest = {factor for factor in asked if not set(columns_of([[factor]])) <= smooth}
    return rest == set(have) - set(curves)


def chain_shares(topics: Topics, X: Any, scale: str) -> list[Floats]:
    """Return a documents × topics array for each chain.

    The scale is "corrected", "theta" from the words alone, or θ with the model's "prevalence".
    """
    model, given = topics.model, topics.model_input(X)
    if topics.unedited is not topics:
        return model._edited(
            given, chain_shares(Topics(model.model_), model._narrowed(given), scale)
        )
    chains = map(Topics, model._chains() if hasattr(model, "_chains") else [model])
    if scale == "corrected":
        counts = topics.count(given)
        return [_corrected(chain, counts) for chain in chains]
    if scale == "theta" and hasattr(model, "_without_covariates"):
        return [np.asarray(chain.model._without_covariates(given)) for chain in chains]
    return [chain.theta(given) for chain in chains]


def _matched(models: Sequence[Topics], X: Any, *scales: str) -> list[list[Floats]]:
    """Return all the chains on each scale, with topics matched by their shares on the first."""
    found = [chain_shares(models[0], X, scale) for scale in scales]
    reference = np.mean(found[0], axis=0)
    for topics in models[1:]:
        own = [chain_shares(topics, X, scale) for scale in scales]
        order = _matching(reference, np.mean(own[0], axis=0))
        for chains, more in zip(found, own, strict=True):
            chains += [shares[:, order] for shares in more]
    return found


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
