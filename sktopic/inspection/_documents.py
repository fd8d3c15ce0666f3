"""Finding documents: a topic's best, and those most like a given one."""

import re
from collections.abc import Hashable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.messages import check_count
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._map import directions
from sktopic.inspection._reading import Reading
from sktopic.preprocessing._cleaning import strip_addresses, strip_social

if TYPE_CHECKING:
    import pandas as pd

Rows = NDArray[np.intp]
ENOUGH_WORDS = 10


def top_documents(
    estimator: Any,
    X: Any,
    topic: int | str | None = None,
    *,
    n: int = 5,
    min_words: int | None = None,
) -> "pd.DataFrame":
    """Return the documents in which a topic has the greatest share.

    If two shares are equal, the longer document comes first. A document with none of the topic
    is never listed. Of texts that differ only in case and spacing, only the first is listed.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix
        The documents to choose from.
    topic : int or str, default=None
        A topic's id or name; None for every topic.
    n : int, default=5
        How many documents for each topic.
    min_words : int, default=None
        Documents with fewer known words are left out, since one word is easily all of one
        topic. None means 10, or half of the median length if that is less.

    Returns
    -------
    documents : pandas.DataFrame
        With the columns ``topic``, ``name``, ``row`` (the position in `X`), ``share`` (for
        LSI, the score), and ``id`` and ``text`` if `X` has them.

    Examples
    --------
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import top_documents
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> top_documents(model.fit(texts), texts, "money", n=1)[["topic", "row", "text"]]
       topic  row                 text
    0      1    1  Banks raised loans.
    """
    topics, n = Topics(estimator), check_count("n", n)
    asked = range(len(topics)) if topic is None else [topics.check_id(topic)]
    reading = Reading(topics, X)
    candidates = long_enough(reading, min_words)
    found = [best_distinct_rows(reading, reading.theta[:, k], candidates, n) for k in asked]
    ids, rows = np.repeat(asked, list(map(len, found))), np.concatenate(found)
    names = np.array(topics.names, dtype=object)[ids]
    return _table(reading, topic=ids, name=names, row=rows, share=reading.theta[rows, ids])


def similar_documents(
    estimator: Any, X: Any, document: Any, *, n: int = 5, min_words: int | None = None
) -> "pd.DataFrame":
    """Return the documents whose topics are most like those of a given one.

    Similarity is Bhattacharyya's coefficient of the two θ, from 0 to 1, which ranks as the
    Hellinger distance does. For LSI it is their cosine. Only positive ones are listed.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix
        The documents to choose from.
    document : int, str, or one document in the form of `X`
        A position in `X`, or one of its ``id`` column as a string; that row is left out of the
        result. Anything else, such as another string, is a new document.
    n : int, default=5
        How many documents.
    min_words : int, default=None
        As for `top_documents`.

    Returns
    -------
    documents : pandas.DataFrame
        With the columns ``row`` (the position in `X`), ``similarity``, and ``id`` and ``text``
        if `X` has them.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import similar_documents
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> lda = LDA(2, random_state=0).fit(texts)
    >>> similar_documents(lda, texts, "My dog", n=1)["text"].tolist()
    ['The cat chased a dog.']
    """
    topics, n = Topics(estimator), check_count("n", n)
    reading = Reading(topics, X)
    source, row = _find(reading, document)
    if source.lengths[row] == 0 and not topics.tags.reads_embeddings:
        raise ValueError(
            "The document has no word that the model knows, so it is like no other. Give a "
            "longer text, a position in X, or a string from its id column."
        )
    query = directions(source.theta[[row]], topics.is_signed)[0]
    similarities = (directions(reading.theta, topics.is_signed) @ query).clip(-1, 1)
    candidates = long_enough(reading, min_words)
    if source is reading:
        candidates = candidates[candidates != row]
    rows = best_rows(reading, similarities, candidates, n)
    return _table(reading, row=rows, similarity=similarities[rows])


def long_enough(reading: Reading, min_words: int | None = None) -> Rows:
    """Return the rows that have enough words for their θ to mean something."""
    if min_words is not None:
        return np.flatnonzero(reading.lengths >= check_count("min_words", min_words, least=0))
    rows = np.flatnonzero(~reading.is_empty)
    # An embedding places a text even if its words are unknown, as in another language.
    if reading.topics.tags.reads_embeddings or not len(rows):
        return rows
    lengths = reading.lengths[rows]
    return rows[lengths >= min(ENOUGH_WORDS, np.median(lengths) / 2)]


def best_rows(reading: Reading, scores: Floats, candidates: Rows, n: int) -> Rows:
    """Return the `n` candidates with the highest positive scores. Ties go to the longest."""
    rows = candidates[scores[candidates] > 0]
    rounded = scores[rows].round(12)
    if len(rows) > n:
        in_reach = rounded >= np.partition(rounded, -n)[-n]
        rows, rounded = rows[in_reach], rounded[in_reach]
    return rows[np.lexsort((-reading.lengths[rows], -rounded))[:n]]


def best_distinct_rows(reading: Reading, scores: Floats, candidates: Rows, n: int) -> Rows:
    """Return the `best_rows` without duplicates, which could otherwise fill the whole list."""
    reach = n
    while True:
        rows, first = best_rows(reading, scores, candidates, reach), dict[Hashable, int]()
        for row in rows.tolist():
            first.setdefault(_content(reading, row), row)
            if len(first) == n:
                break
        if len(first) == n or len(rows) < reach:
            return np.fromiter(first.values(), dtype=np.intp)
        reach *= 4


def _content(reading: Reading, row: int) -> Hashable:
    if reading.texts is None:
        return frozenset(zip(*reading.words_of(row), strict=True))
    if isinstance(text := reading.texts[row], str):  # retweets differ in a name and a link
        return tuple(re.findall(r"\w+", strip_social(strip_addresses(text), True).casefold()))
    return tuple(text)


def _find(reading: Reading, document: Any) -> tuple[Reading, int]:
    """Return the documents that hold the given one, and its row there."""
    if isinstance(document, Integral):
        if not 0 <= int(document) < len(reading.theta):
            raise ValueError(
                f"X has no row {document}: the positions run from 0 to {len(reading.theta) - 1}. "
                f"If that is an id, give it as the string '{document}'."
            )
        return reading, int(document)
    if isinstance(document, str):
        ids = enumerate(reading.ids or [])
        rows = [row for row, id_ in ids if id_ is not None and str(id_) == document]
        if len(rows) > 1:
            raise ValueError(
                f"{len(rows):,} rows have the id {document!r}. Give a position, such as {rows[0]}."
            )
        if rows:
            return reading, rows[0]
    return Reading.of_one(reading.topics, document), 0


def _table(reading: Reading, **columns: Any) -> "pd.DataFrame":
    import pandas as pd

    for name, values in ("id", reading.ids), ("text", reading.texts):
        if values is not None:
            columns[name] = pd.Series([values[row] for row in columns["row"]], dtype=object)
    return pd.DataFrame(columns)
