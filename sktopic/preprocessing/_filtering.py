"""Removing short and duplicate documents, along with their labels and links."""

from collections.abc import Hashable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import clone

from sktopic._data.columns import EDGE_COLUMNS, document_ids, edge_cells, with_lists
from sktopic._data.texts import require_texts, rereadable
from sktopic._utils.compat import safe_indexing
from sktopic._utils.messages import check_count
from sktopic.preprocessing._vectorizer import TextVectorizer


def filter_documents(
    X: Any, *aligned: Any, min_words: int = 1, drop_duplicates: bool = True, vectorizer: Any = None
) -> Any:
    """Remove short and duplicate documents. No other step of sktopic drops a row.

    The first of several duplicates is kept, and inherits the others' ``links``, ``must_link`` and
    ``cannot_link``, in both directions. Links to a document that is too short are removed.

    Parameters
    ----------
    X : texts, token lists or table
        The documents.
    *aligned : arrays, lists or tables
        Anything else with a row for each document, such as labels.
    min_words : int, default=1
        The minimum number of words that a document must have after `vectorizer`.
    drop_duplicates : bool, default=True
        Whether to remove texts that equal an earlier one, ignoring case and spacing.
    vectorizer : transformer, default=None
        The vectorizer that counts the words; a clone is fitted. None drops only stop words.

    Returns
    -------
    X : same type as given
        The remaining documents. With `aligned`, a tuple that also has the remaining rows of each.

    References
    ----------
    S. Terragni, PhD thesis, section 6.2.1.

    Examples
    --------
    >>> from sktopic.preprocessing import filter_documents
    >>> filter_documents(["Cats purr", "Oh!", "cats  purr", "Dogs bark"], ["a", "b", "c", "d"])
    (['Cats purr', 'Dogs bark'], ['a', 'd'])
    """
    check_count("min_words", min_words, least=0)
    X = rereadable(X)
    texts = require_texts(X)
    for other in aligned:
        if (n_rows := other.shape[0] if hasattr(other, "shape") else len(other)) != len(texts):
            raise ValueError(
                f"There are {len(texts):,} documents, but {n_rows:,} rows beside them."
            )

    long_enough = np.ones(len(texts), dtype=bool)
    if min_words:
        counts = (
            TextVectorizer(min_df=1, max_df=1.0) if vectorizer is None else clone(vectorizer)
        ).fit_transform(texts)
        long_enough = np.ravel(counts.sum(axis=1)) >= min_words
    first_rows: dict[Hashable, int] = {}
    stand_ins = {  # maps each row that is long enough to the row that is kept for it
        row: first_rows.setdefault(content_of(texts[row]), row) if drop_duplicates else row
        for row in np.flatnonzero(long_enough).tolist()
    }
    kept = [row for row, stand_in in stand_ins.items() if row == stand_in]
    if not kept:
        raise ValueError(f"No document has {min_words} words or more. Lower min_words.")

    if nw.dependencies.is_into_dataframe(X):
        X = _move_edges(X, stand_ins)
    results = tuple(safe_indexing(rows, kept) for rows in (X, *aligned))
    return results if aligned else results[0]


def content_of(document: Any) -> Hashable:
    """Return a key that is equal for duplicate documents."""
    return " ".join(document.casefold().split()) if isinstance(document, str) else tuple(document)


def _move_edges(X: Any, stand_ins: dict[int, int]) -> Any:
    table = nw.from_native(X, eager_only=True)
    columns = [name for name in EDGE_COLUMNS if name in table.columns]
    if not columns:
        return X
    ids = document_ids(table)
    row_of = {id_: row for row, id_ in enumerate(ids)}
    moved: dict[str, list[Any]] = {} if "id" in table.columns else {"id": ids}
    for name in columns:
        edges: list[dict[Any, None]] = [{} for _ in ids]
        cells = edge_cells(table, name)
        for row, stand_in in stand_ins.items():
            for target in cells[row]:
                if target not in row_of:  # a document elsewhere, such as in another split
                    edges[stand_in][target] = None
                elif (other := stand_ins.get(row_of[target])) not in (None, stand_in):
                    edges[stand_in][ids[other]] = None
        moved[name] = [list(targets) for targets in edges]
    return with_lists(table, moved)
