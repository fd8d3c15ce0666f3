"""Finding the text in whatever a user passes: a list, an array, a series or a table."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sktopic._data.dask import is_collection
from sktopic._data.records import from_hugging_face, from_records, refuse_rows

Texts = list[str] | list[Sequence[str]]
"""Documents as strings, or as lists of tokens."""

TEXT_COLUMN = "text"
BATCH_SIZE = 2**20


class NoTextColumnError(ValueError):
    """A table has text, but not where a model looks for it."""


def rereadable(X: Any) -> Any:
    """Return X in a form that can be looked at more than once; records become a data frame."""
    if isinstance(X, list):
        return from_records(X)
    X = from_hugging_face(X)
    if isinstance(X, str | bytes | os.PathLike | Mapping | Set) and not sparse.issparse(X):
        cure = {str: "for one document, write [text]", dict: "pass its values, or a data frame"}
        raise ValueError(
            f"Expected a sequence of documents, but got a single {type(X).__name__}: "
            f"{cure.get(type(X), 'pass a list of strings, one for each document')}."
        )
    if is_collection(X):
        raise ValueError(
            "Only LDA.fit and a model's transform take a Dask collection. Pass a part of it that "
            "fits in memory, such as X.partitions[0].compute()."
        )
    if nw.dependencies.is_polars_lazyframe(X):
        return X.collect()
    if nw.dependencies.is_into_dataframe(X) or nw.dependencies.is_into_series(X):
        return X
    if isinstance(X, np.ndarray | Sequence) or sparse.issparse(X):
        return from_records(X)
    if hasattr(X, "__array__"):
        return np.asarray(X)
    return from_records(list(map(_refuse_table, X))) if isinstance(X, Iterable) else X


def _refuse_table(document: Any) -> Any:
    if not isinstance(document, str) and nw.dependencies.is_into_dataframe(document):
        raise ValueError(
            "X yields whole tables, as read_corpus does with chunk_size. Pass one at a time, to "
            "partial_fit or transform."
        )
    return document


def is_stream(X: Any) -> bool:
    """Tell whether X is a plain iterable of documents, and not a collection in memory."""
    in_memory = isinstance(X, Sequence | Mapping | Set) or hasattr(X, "shape")
    return isinstance(X, Iterable) and not in_memory and not hasattr(X, "__array__")


def batches(documents: Iterable[Any]) -> Iterator[list[Any]]:
    """Group documents into lists of about a million tokens or characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += 16 + (len(document) if isinstance(document, Sized) else 0)
        if size >= BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def find_texts(X: Any) -> Texts | None:
    """Return the documents in a rereadable X, or None if it holds numbers.

    The forms are told apart by content, since "text" is also a word in a frame of counts.
    """
    if sparse.issparse(X):
        return None
    if isinstance(X, list):  # first, as narwhals takes long to rule out every kind of frame
        return _from_sequence(X)
    if nw.dependencies.is_into_dataframe(X):
        return _from_table(X)
    if nw.dependencies.is_into_series(X):
        X = nw.from_native(X, series_only=True).to_list()
    if isinstance(X, np.ndarray):
        if X.ndim == 1 and X.dtype.kind == "f" and X.size and np.isnan(X).all():
            X = X.astype(object)  # an empty column, which pandas takes for numbers
        if X.dtype.kind not in "OSTU" or X.ndim not in (1, 2):
            return None
        X = X.ravel().tolist() if X.ndim == 2 and X.shape[1] == 1 else X.tolist()
    return _from_sequence(X) if isinstance(X, Sequence) else None


def require_texts(X: Any, name: str = "X") -> Texts:
    """Return the documents in X, which must not be a count matrix."""
    X = rereadable(X)
    texts = find_texts(X)
    if texts is None:
        raise ValueError(
            f"{name} must hold strings or lists of string tokens, or be a table with a "
            f"{TEXT_COLUMN!r} column, but this {type(X).__name__} holds no text."
        )
    return texts


def is_missing(cell: Any) -> bool:
    """Tell whether a cell is None, NaN or pandas' NA."""
    return cell is None or str(cell) in ("nan", "<NA>")


def is_tokenized(texts: Texts) -> bool:
    """Tell whether the documents are lists of tokens."""
    return bool(texts) and not isinstance(texts[0], str)


def table_of(X: Any) -> nw.DataFrame[Any] | None:
    """Return X if it is a table, and not a frame of counts."""
    if isinstance(X, list) or not nw.dependencies.is_into_dataframe(X):
        return None
    table = nw.from_native(X, eager_only=True)
    first_row = table.row(0) if len(table) else ()
    has_text = any(isinstance(cell, str | list | tuple | np.ndarray) for cell in first_row)
    return table if has_text else None


def _from_table(X: Any) -> Texts | None:
    table = nw.from_native(X, eager_only=True)
    names = table.columns
    if TEXT_COLUMN in names or len(names) == 1:
        column = table.get_column(TEXT_COLUMN if TEXT_COLUMN in names else names[0])
        if (texts := _from_sequence(column.to_list())) is not None:
            return texts
    if table_of(X) is not None:
        shown = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
        raise NoTextColumnError(
            f"The table has no {TEXT_COLUMN!r} column that holds text, and is not a matrix of "
            f"counts. Its columns are {shown}. Rename the one that holds the documents to "
            f"{TEXT_COLUMN!r}, or pass that column alone."
        )
    return None


def _from_sequence(documents: Sequence[Any]) -> Texts | None:
    for document in documents:
        if isinstance(document, str | bytes):
            return _checked(documents, (str,), "a string")
        if isinstance(document, list | tuple | np.ndarray) and len(document):
            if isinstance(document[0], tuple):
                raise ValueError(
                    "The documents hold pairs, not tokens. Convert a gensim corpus with "
                    "gensim.matutils.corpus2csc(corpus).T."
                )
            refuse_rows(documents)
            if not isinstance(document[0], str | bytes):
                return None
            break
    else:  # nothing but empty lists, numbers and missing values
        if documents and not any(isinstance(item, list | tuple | np.ndarray) for item in documents):
            return (
                _checked(documents, (str,), "a string") if all(map(is_missing, documents)) else None
            )
    token_lists = _checked(documents, (list, tuple, np.ndarray), "a list of tokens")
    return [item.tolist() if isinstance(item, np.ndarray) else item for item in token_lists]


def _checked(documents: Sequence[Any], kinds: tuple[type, ...], expected: str) -> list[Any]:
    for row, document in enumerate(documents):
        if isinstance(document, kinds):
            continue
        if isinstance(document, bytes):
            problem = "bytes. Decode it first"
        elif is_missing(document):
            problem = "missing (None or NaN). Drop the row, or make it empty as fillna('') does"
        else:
            problem = f"of type {type(document).__name__}. Give all documents the same form"
        raise ValueError(f"Document {row} should be {expected}, but is {problem}.")
    return list(documents)
