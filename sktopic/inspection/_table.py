"""The table of topics."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._reading import Reading
from sktopic.inspection._words import Method, ranked_columns
from sktopic.metrics import npmi_coherence

if TYPE_CHECKING:
    import pandas as pd

COHERENCE_WORDS = 10


def topic_table(
    estimator: Any, X: Any = None, *, top_n: int = 10, method: Method = "probability"
) -> "pd.DataFrame":
    """Return a table of the topics, with their names, shares, top words and coherence.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix, default=None
        The documents in which shares and coherence are measured. Without them the shares are
        those of training, over all batches of a stream, and there is no coherence.
    top_n : int, default=10
        How many words to list for each topic.
    method : {"probability", "relevance", "frex"}, default="probability"
        How to rank them; see `rank_words`.

    Returns
    -------
    table : pandas.DataFrame
        A row for each topic, in the order of their ids: ``topic``, ``name``, ``share``,
        ``coherence`` and ``top_words``, a list. The share is the mean of θ, or for LSI the
        topic's part of the squared scores; scikit-learn's NMF has none without `X`. Coherence
        is the NPMI of the ten most probable words in windows of ten, or for counts in whole
        documents; it is NaN for a topic of fewer than two words. An `LDA` of several chains
        adds its ``stability``.

    Examples
    --------
    >>> from sktopic import NMF
    >>> from sktopic.inspection import topic_table
    >>> texts = ["A cat, a cat and a dog."] * 15 + ["Loans, loans and banks."] * 5
    >>> topic_table(NMF(2, random_state=0).fit(texts), texts, top_n=2).round(2)
       topic  name  share  coherence       top_words
    0      0  nmf0   0.75        1.0      [cat, dog]
    1      1  nmf1   0.25        1.0  [loans, banks]
    """
    import pandas as pd

    topics = Topics(estimator)
    words = [topics.words[best].tolist() for best in ranked_columns(topics, top_n, method)]
    columns: dict[str, Any] = {"topic": range(len(topics)), "name": topics.names}
    if X is not None:
        reading = Reading(topics, X)
        columns |= {"share": reading.shares, "coherence": coherences(reading)}
    elif topics.training_shares is not None:
        columns["share"] = topics.training_shares
    if hasattr(topics.model, "topic_stability_"):
        columns["stability"] = topics.model.topic_stability_
    return pd.DataFrame(columns | {"top_words": words})


def coherences(reading: Reading) -> Floats:
    """Return each topic's NPMI in the documents, or NaN if it has no pair of words."""
    topics = reading.topics
    lists = [topics.words[best].tolist() for best in ranked_columns(topics, COHERENCE_WORDS)]
    scores, scored = np.full(len(lists), np.nan), [k for k, w in enumerate(lists) if len(w) > 1]
    if scored:
        reference: dict[str, Any] = {"texts": reading.tokens}
        if reading.tokens is None:
            reference = {"texts": reading.counts, "vocabulary": topics.words, "window_size": None}
        scores[scored] = npmi_coherence([lists[k] for k in scored], average=False, **reference)
    return scores
