"""Each document's embedding: from its table, or else from the encoder."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from sktopic._data.columns import check_embeddings
from sktopic._data.texts import find_texts, is_missing
from sktopic.base._documents import Documents

MOST_REPEATS = 10  # of one word, in a text that is made from counts


class Embedded(NamedTuple):
    """The vectors, which rows the encoder made, and which of those had no text."""

    vectors: NDArray[np.float32]
    encoded: NDArray[np.bool_]
    blank: NDArray[np.bool_]


def document_embeddings(documents: Documents, find_encoder: Callable[[], Any]) -> Embedded:
    """Take the ``embedding`` column, and fill its gaps."""
    table = documents.table
    cells: list[Any] = [None] * documents.n_rows
    if table is not None and "embedding" in table.columns:
        column = table.get_column("embedding")  # as a list, it would take ten times the memory
        cells = column.to_list() if column.null_count() else list(column.to_numpy())
    encoded = np.array([not np.ndim(cell) and is_missing(cell) for cell in cells], dtype=bool)
    blank = np.zeros_like(encoded)
    if encoded.any():
        rows = np.flatnonzero(encoded)
        texts = _texts(documents, rows)
        blank[rows] = [not text.strip() for text in texts]
        try:
            vectors = check_embeddings(
                find_encoder().transform(texts), len(rows), "The encoder's embeddings"
            )
        except NotFittedError as error:
            raise ValueError(
                "The encoder is never fitted here. Fit it yourself, and wrap it in scikit-learn's "
                "FrozenEstimator, so that it stays fitted in a search."
            ) from error
        if encoded.all():
            return Embedded(vectors, encoded, blank)
        for row, vector in zip(rows, vectors, strict=True):
            cells[row] = vector
    return Embedded(check_embeddings(cells, len(cells), "The embeddings"), encoded, blank)


def _texts(documents: Documents, rows: NDArray[np.intp]) -> list[str]:
    if (texts := find_texts(documents.X)) is not None:
        return [text if isinstance(text := texts[row], str) else " ".join(text) for row in rows]
    chunks = [chunk.sorted() for chunk in documents.counts.chunks()]
    words = documents.require_words("to embed the documents")
    return [
        " ".join(np.repeat(words[columns[a:b]], np.minimum(repeats[a:b], MOST_REPEATS)))
        for _, starts, columns, repeats in chunks
        for a, b in pairwise(starts)
    ]
