"""Which words of a document went to which topic."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._places import find_places
from sktopic.inspection._reading import Reading

if TYPE_CHECKING:
    import pandas as pd

NO_TOPIC = NO_PLACE = -1
PRODUCTS_AT_ONCE = 2**16  # few enough for the processor's cache
LEAST_PROBABILITY = 0.001  # a higher one would take most from documents with little of a topic


def word_topics(estimator: Any, X: Any) -> "pd.DataFrame":
    """Return the likeliest topic of each word of some documents, and its place in the text.

    Word w of document d has topic k with a probability in proportion to θ[d, k] φ[k, w]. For
    LSI these products are the topics' terms in the word's reconstruction, and only the positive
    ones count.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : str, texts, token lists, table or count matrix
        One text, or some documents.

    Returns
    -------
    words : pandas.DataFrame
        With the columns ``row`` (the document's position in `X`), ``word``, ``count``,
        ``start``, ``end``, ``topic``, ``name`` and ``probability``. Each occurrence has a line,
        in reading order, and is ``document[start:end]`` in a string or a list of tokens. Where
        places are unknown, as in a matrix, they are missing, and one line counts all of a word.
        Words that the model lacks, or that none of the document's topics has, are left out.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import word_topics
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> word_topics(model.fit(texts), "Loans for a dog")[["word", "start", "end", "name"]]
        word  start  end   name
    0  loans      0    5  money
    1    dog     12   15   pets
    """
    import pandas as pd

    topics = Topics(estimator)
    reading = Reading(topics, [X] if isinstance(X, str) else X)
    parts = []
    for row, places in enumerate(find_places(reading, range(len(reading.theta)))):
        unplaced = Counter(dict(zip(*reading.words_of(row), strict=True)))
        unplaced -= Counter(place.column for place in places)
        lines = [(column, 1, start, end) for start, end, column in places]
        lines += [(column, count, NO_PLACE, NO_PLACE) for column, count in unplaced.items()]
        columns, *others = np.array(lines, dtype=np.float64).reshape(-1, 4).T
        assigned = likeliest_topics(reading, row, columns)
        parts.append(np.column_stack([np.full(len(lines), row), columns, *others, *assigned]))

    names = ["row", "word", "count", "start", "end", "topic", "probability"]
    table = pd.DataFrame(np.vstack(parts), columns=names)
    table = table[table["topic"] != NO_TOPIC].reset_index(drop=True).replace(NO_PLACE, np.nan)
    count_type = np.int64 if reading.counts.dtype.kind in "iub" else np.float64
    table = table.astype({"row": int, "count": count_type, "topic": int})
    table = table.astype({"start": "Int64", "end": "Int64"})
    table["word"] = topics.words[table["word"].astype(int)]
    table.insert(6, "name", np.array(topics.names, dtype=object)[table["topic"]])
    return table


def likeliest_topics(
    reading: Reading, rows: ArrayLike, columns: ArrayLike
) -> tuple[NDArray[np.intp], Floats]:
    """Return the topic of some words in their documents, or `NO_TOPIC`, and its probability."""
    rows, columns = np.broadcast_arrays(rows, np.asarray(columns, dtype=np.intp))
    best, probabilities = np.empty(len(rows), dtype=np.intp), np.empty(len(rows))
    step = 1 + PRODUCTS_AT_ONCE // len(reading.topics)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        products = reading.topics.weights.T[columns[part]] * reading.theta[rows[part]]
        posterior = as_shares(np.maximum(products, 0))
        best[part], probabilities[part] = posterior.argmax(axis=1), posterior.max(axis=1)
    return np.where(probabilities > 0, best, NO_TOPIC), probabilities


def counts_by_topic(reading: Reading, topics: Iterable[int]) -> Iterator[sparse.csr_array]:
    """Yield the documents × words counts of one topic after another.

    An occurrence counts by its probability of having the topic, if that is not slight.
    """
    counts, weights = reading.counts, reading.topics.weights
    sizes = np.diff(counts.indptr)

    def products(k: int) -> Floats:
        return np.maximum(np.repeat(reading.theta[:, k], sizes) * weights[k][counts.indices], 0)

    totals = sum(map(products, range(len(weights))), np.zeros(counts.nnz))
    for k in topics:
        own = products(k)
        kept = np.flatnonzero(own > LEAST_PROBABILITY * totals)
        values = counts.data[kept] * own[kept] / totals[kept]
        starts = np.searchsorted(kept, counts.indptr)
        yield sparse.csr_array((values, counts.indices[kept], starts), counts.shape)
