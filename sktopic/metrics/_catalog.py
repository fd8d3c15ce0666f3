"""The metrics that score one model, by scorer name. ``neg_`` changes a metric's sign."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sktopic._data.counts import Counts
from sktopic.base._likelihood import log_mixture, mean_log_probability
from sktopic.base._topics import Topics
from sktopic.metrics import _coherence, _diversity, _labels, _significance
from sktopic.metrics._checks import Scores, check_distributions
from sktopic.preprocessing._word_vectors import UnknownVector


def _perplexity(view: Topics, X: Any) -> float:
    model = view.model
    if view.tags.has_likelihood and not view.is_ours:
        # Its own perplexity is a variational bound, which does not compare with ours.
        phi = check_distributions(view.components, "phi")
        score = mean_log_probability(
            Counts.check(view.matrix(X)),
            lambda seen, _, held_out: log_mixture(
                np.asarray(model.transform(seen.as_given())), phi, held_out
            ),
        )
        return float(np.exp(-score))
    if not hasattr(model, "perplexity"):
        raise ValueError(f"{view.model_name} gives words no probability, and so no perplexity.")
    return model.perplexity(view.model_input(X))


def _kl_vacuous_empirical(phi: Any, counts: Any) -> Scores:
    """Return each topic's divergence from the corpus's word frequencies."""
    return _significance.kl_vacuous(phi, frequencies=counts)


def _wess_diversity(
    phi: Any, words: Any, embeddings: Any, unknown: UnknownVector = "drop"
) -> Scores:
    return _diversity.embedding_diversity(
        phi, embeddings, metric="wess", unknown=unknown, vocabulary=words
    )


METRICS: dict[str, Callable[..., Any]] = {
    "npmi": _coherence.npmi_coherence,
    "uci": _coherence.uci_coherence,
    "umass": _coherence.umass_coherence,
    "cv": _coherence.cv_coherence,
    "embedding_coherence": _coherence.embedding_coherence,
    "topic_diversity": _diversity.topic_diversity,
    "inverted_rbo": _diversity.inverted_rbo,
    "neg_jaccard_similarity": _diversity.jaccard_similarity,
    "embedding_diversity": _diversity.embedding_diversity,
    "wess_diversity": _wess_diversity,
    "kl_diversity": _diversity.kl_diversity,
    "log_odds_ratio": _diversity.log_odds_ratio,
    "exclusivity": _diversity.exclusivity,
    "kl_uniform": _significance.kl_uniform,
    "kl_vacuous": _significance.kl_vacuous,
    "kl_vacuous_empirical": _kl_vacuous_empirical,
    "kl_background": _significance.kl_background,
    "purity": _labels.topic_purity,
    "nmi": _labels.topic_nmi,
    "neg_perplexity": _perplexity,
}
