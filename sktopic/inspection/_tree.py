"""How alike the topics are, by their documents, and the tree in which they join."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.preprocessing import normalize

from sktopic._utils.threads import one_blas_thread
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._features import features_of, sampled
from sktopic.inspection._reading import Reading

if TYPE_CHECKING:
    import pandas as pd

N_WORDS = 5


def topic_tree(estimator: Any, X: Any) -> "pd.DataFrame":
    """Return the order in which the topics join, the most alike first.

    Each topic is the mean of its documents' embeddings, if the model reads any, or else of their
    TF-IDF weights. The distance of two is 1 minus the cosine of their differences from the whole
    corpus, so unrelated topics are about 1 apart. Groups join by their mean distance.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix
        The documents, usually those of training.

    Returns
    -------
    tree : pandas.DataFrame
        A row for each join: ``left``, ``right``, ``distance`` and ``n_topics``, which are SciPy's
        linkage matrix; ``topics``, the ids in the group; its ``share``, and its ``top_words``. With
        K topics, the numbers below K in ``left`` and ``right`` are topics, and K + i is row i.

    See Also
    --------
    sktopic.editing.reduce_topics : Merges the topics along this tree.
    sktopic.plotting.TopicTreeDisplay : Draws it.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import topic_tree
    >>> texts = ["My pet cat purrs.", "Banks raised loans.", "My pet dog barks."] * 10
    >>> seeds = {"cats": ["cat"], "money": ["loans"], "dogs": ["dog"]}
    >>> model = SeededLDA(seed_words=seeds, random_state=0).fit(texts)
    >>> topic_tree(model, texts)["topics"].tolist()
    [[0, 2], [0, 1, 2]]
    """
    return tree_of(Reading(Topics(estimator), X))


def tree_of(reading: Reading) -> "pd.DataFrame":
    """Return the table of `topic_tree`."""
    import pandas as pd

    topics, shares, joins = reading.topics, reading.shares, np.zeros((0, 4))
    if len(topics) > 1:
        distances = 1 - similarities(reading)[np.triu_indices(len(topics), 1)]
        joins = linkage(distances.clip(0), "average")
    groups, words = [[topic] for topic in range(len(topics))], []
    for left, right in joins[:, :2].astype(int):
        groups.append(group := sorted(groups[left] + groups[right]))
        weights = (shares[group] + 1e-12) @ topics.weights[group]
        words.append(topics.words[np.argsort(-weights, kind="stable")[:N_WORDS]].tolist())
    tree = pd.DataFrame(joins, columns=["left", "right", "distance", "n_topics"])
    joined = groups[len(topics) :]
    return tree.astype({"left": int, "right": int, "n_topics": int}).assign(
        topics=joined, share=[shares[group].sum() for group in joined], top_words=words
    )


def similarities(reading: Reading) -> Floats:
    """Return the cosine of each two topics' documents, measured from the corpus's mean."""
    rows = sampled(np.flatnonzero(~reading.is_empty))
    if not len(rows):
        raise ValueError("No document of X has a word that the model knows. Pass its own corpus.")
    features, given = features_of(reading)
    # Squared, so that a topic's small share of every other document does not blur it.
    weights = as_shares(np.square(reading.mixtures[rows])).astype(np.float32)
    sizes = np.maximum(weights.sum(axis=0), 1e-30)
    with one_blas_thread():
        sums = weights.T @ features(given[rows])
        directions = normalize(sums / sizes[:, None] - sums.sum(axis=0) / len(rows))
        return (directions @ directions.T).astype(float)
