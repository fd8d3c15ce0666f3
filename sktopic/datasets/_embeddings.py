"""Putting the user's own embeddings into a corpus."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd
from numpy.typing import ArrayLike

from sktopic._data.columns import check_embeddings, with_lists
from sktopic._data.texts import TEXT_COLUMN, require_texts, rereadable


def attach_embeddings(corpus: Any, embeddings: ArrayLike) -> Any:
    """Add an ``embedding`` column, so that each vector follows its document into every fold.

    Parameters
    ----------
    corpus : table, texts or token lists
        The documents.
    embeddings : array of shape (n_documents, width)
        A vector for each, in the same order.

    Returns
    -------
    corpus : table
        A new table of the same kind; for a list, a pandas one.

    Examples
    --------
    >>> from sktopic.datasets import attach_embeddings
    >>> attach_embeddings(["a cat", "a loan"], [[1, 0], [0, 1]]).columns.tolist()
    ['text', 'embedding']
    """
    if not nw.dependencies.is_into_dataframe(corpus := rereadable(corpus)):
        index = corpus.index if isinstance(corpus, pd.Series) else None
        corpus = pd.DataFrame({TEXT_COLUMN: require_texts(corpus, "corpus")}, index=index)
    table = nw.from_native(corpus, eager_only=True)
    vectors = check_embeddings(embeddings, len(table), "The embeddings")
    return with_lists(table, {"embedding": list(vectors)})
