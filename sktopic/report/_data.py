"""Collect everything that the report shows, as plain values for `static/report.js` to draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sktopic._utils.messages import check_count
from sktopic._utils.progress import progress_bar
from sktopic._utils.types import Floats
from sktopic._version import __version__
from sktopic.base._topics import Topics
from sktopic.inspection._map import directions, topic_coordinates
from sktopic.inspection._reading import Reading
from sktopic.inspection._table import coherences
from sktopic.report._documents import describe_documents
from sktopic.report._facts import (
    check_scores,
    describe_metrics,
    describe_set_aside,
    describe_settings,
)
from sktopic.report._json import clipped, rounded, to_json
from sktopic.report._words import describe_words

VERSION = 1
MOST_BYTES = 9_500_000  # with the page's own code, under 10 MB
LEAST_BYTES_FOR_DOCUMENTS = 1_000_000  # even if hundreds of topics have used up MOST_BYTES
MOST_TOPICS = 2000
N_NEIGHBOURS = 3


def report_data(
    estimator: Any,
    X: Any,
    *,
    title: str | None = None,
    extra_scores: Mapping[str, float] | None = None,
    max_documents: int = 20_000,
    verbose: bool = False,
) -> dict[str, Any]:
    """Return the report's content as strict JSON values; the arguments are `write_report`'s."""
    topics, given = Topics(estimator), check_scores(extra_scores)
    max_documents = check_count("max_documents", max_documents, least=0)
    if len(topics) > MOST_TOPICS:
        raise ValueError(
            f"The model has {len(topics):,} topics, but a report shows at most {MOST_TOPICS:,}. "
            "Use sktopic.inspection.topic_table."
        )
    reading, model = Reading(topics, X), topics.model_name

    with progress_bar(4, "Reporting", "step", verbose) as bar:
        shares = reading.shares
        bar.update(1)
        coherence = coherences(reading)
        bar.update(1)
        words, rankings = describe_words(reading)
        bar.update(1)
        data: dict[str, Any] = {
            "version": VERSION,
            "writer": f"sktopic {__version__}",
            "title": clipped(title or f"Topics found by {model}"),
            "model": model,
            "isSigned": topics.is_signed,
            "hasTexts": reading.texts is not None,
            "nDocuments": len(reading.theta),
            "setAside": describe_set_aside(reading, with_texts=max_documents > 0),
            "nWords": len(topics.words),
            "topics": _describe_topics(topics, shares, coherence, rankings),
            "words": words,
            "metrics": describe_metrics(reading, coherence, given),
            "settings": describe_settings(estimator, topics),
        }
        room = max(MOST_BYTES - len(to_json(data)), LEAST_BYTES_FOR_DOCUMENTS)
        data["documents"], best = describe_documents(reading, max_documents, room)
        for topic, documents in zip(data["topics"], best, strict=True):
            topic["documents"] = documents
        bar.update(1)
    return data


def _describe_topics(
    topics: Topics, shares: Floats, coherence: Floats, rankings: list[list[list[int]]]
) -> list[dict[str, Any]]:
    names, points = topics.given_names, topic_coordinates(topics.weights)
    rows = directions(topics.weights, topics.is_signed)
    similarity = (rows @ rows.T).round(6)
    np.fill_diagonal(similarity, 0)
    nearest = np.argsort(-similarity, axis=1, kind="stable")[:, :N_NEIGHBOURS].tolist()
    return [
        {
            "name": clipped(names[k]) if k in names else None,
            "share": rounded(shares[k], 4),
            "coherence": rounded(coherence[k]),
            "point": points[k].round(3).tolist(),
            "neighbours": [other for other in nearest[k] if similarity[k, other] > 0],
            "rankings": rankings[k],
        }
        for k in range(len(topics))
    ]
