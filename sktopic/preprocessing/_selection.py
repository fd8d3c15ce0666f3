"""Choosing a vocabulary by how often its words occur."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from sktopic.preprocessing._tally import Frequencies

FEWEST_DOCUMENTS_TO_PRUNE = 50
LIMITS = "min_df", "max_df", "min_count", "max_count", "max_features"
_CURES = {
    "keep_numbers": "keep_numbers=True",
    "max_count": "max_count=None",
    "max_df": "max_df=1.0",
    "max_length": "max_length=None",
    "min_count": "min_count=1",
    "min_df": "min_df=1",
    "min_length": "min_length=1",
    "stop_words": "stop_words=None, extra_stop_words=None",
}


def select_words(
    settings: Any, found: Frequencies, n_documents: int, n_filled: int, automatic: bool
) -> list[int]:
    """Return the ids to keep, in alphabetical order.

    "auto" limits apply only if `automatic`, and are based on the `n_filled` non-empty documents.
    """
    words, totals, frequencies = found.words, found.totals, found.documents
    keep, suggestions = frequencies > 0, []
    for name, within in ("min_count", np.greater_equal), ("max_count", np.less_equal):
        if (limit := getattr(settings, name)) is not None:
            keep &= within(totals, limit)
            if not keep.any():
                raise nothing_left(settings, [name], n_documents)
    auto_min_df = 2 if n_filled < 500 else 3 if n_filled < 5000 else 5
    for name, within, auto in (
        ("min_df", np.greater_equal, auto_min_df),
        ("max_df", np.less_equal, 0.5),
    ):
        limit = getattr(settings, name)
        if limit != "auto":
            keep &= within(frequencies, _in_documents(limit, n_documents))
            if not keep.any():
                raise nothing_left(settings, [name], n_documents)
        elif automatic and n_filled >= FEWEST_DOCUMENTS_TO_PRUNE:
            suggestions.append(within(frequencies, _in_documents(auto, n_filled)))
    for allowed in suggestions:
        if 2 * totals[keep & allowed].sum() >= totals[keep].sum():
            keep &= allowed

    kept = sorted(np.flatnonzero(keep).tolist(), key=words.__getitem__)
    if settings.max_features is None:
        return kept
    most_frequent = np.argsort(-totals[kept], kind="stable")[: settings.max_features]
    return [kept[i] for i in np.sort(most_frequent)]


def nothing_left(settings: Any, culprits: Sequence[str], n_documents: int) -> ValueError:
    """Return the error for an empty vocabulary, which names the settings that emptied it."""
    if not culprits:
        return ValueError(
            "The documents have no tokens at all: they are empty, or hold only punctuation, "
            "markup, addresses or a placeholder such as 'N/A'. Check that you passed the right "
            "column."
        )
    named = [n if n == "stop_words" else f"{n}={getattr(settings, n)!r}" for n in culprits]
    return ValueError(
        f"The vocabulary is empty: {' and '.join(named)} removed the last words, and left no "
        f"tokens in {n_documents:,} documents. Pass TextVectorizer("
        f"{', '.join(_CURES[name] for name in culprits)}), which is a model's `vectorizer`."
    )


def _in_documents(limit: float, n_documents: int) -> float:
    return limit if isinstance(limit, Integral) else float(limit) * n_documents
