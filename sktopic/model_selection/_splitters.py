"""Splitters for a corpus's published split, and for no split at all."""

from collections.abc import Iterator
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import BaseCrossValidator

from sktopic._data.records import from_hugging_face, from_records

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


class _OneSplit(BaseCrossValidator):
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return 1."""
        return 1


class WholeCorpus(_OneSplit):
    """Fit on all documents and score on the same ones, as the thesis does for coherence.

    That suits scores of the topics themselves, such as coherence, diversity and stability.
    Perplexity and a classifier's scores need held-out documents, and would be flattered.

    Examples
    --------
    >>> from sktopic.model_selection import WholeCorpus
    >>> list(WholeCorpus().split(["a cat", "a dog"]))
    [(array([0, 1]), array([0, 1]))]
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield all rows as both parts."""
        yield np.arange(_n_rows(X)), np.arange(_n_rows(X))


class PublishedSplit(_OneSplit):
    """Fit on the rows marked "train" and score on those marked "val".

    Other rows, such as those marked "test", take no part. sktopic's searches leave them out
    of the refit too, so they can judge the result; scikit-learn's searches do not.

    Parameters
    ----------
    parts : array of shape (n_documents,), default=None
        The part of each row. None takes the ``split`` column of `X`.
    train : str, default="train"
        The part to fit on.
    validation : str, default="val"
        The part to score on.

    Examples
    --------
    >>> from sktopic.model_selection import PublishedSplit
    >>> list(PublishedSplit(["train", "test", "val"]).split(["a cat", "a dog", "a fox"]))
    [(array([0]), array([2]))]
    """

    def __init__(
        self, parts: ArrayLike | None = None, *, train: str = "train", validation: str = "val"
    ) -> None:
        self.parts = parts
        self.train = train
        self.validation = validation

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the one split."""
        X = from_records(from_hugging_face(X))
        if self.parts is not None:
            parts = np.asarray(self.parts).astype(str)
        elif nw.dependencies.is_into_dataframe(X) and "split" in X.columns:
            parts = np.asarray(X["split"]).astype(str)
        else:
            raise ValueError(
                "X has no 'split' column. Name each row's part: PublishedSplit(corpus['split'])."
            )
        if parts.shape != (_n_rows(X),):
            raise ValueError(f"X has {_n_rows(X):,} rows, but parts has shape {parts.shape}.")
        train, validation = (np.flatnonzero(parts == str(p)) for p in (self.train, self.validation))
        for name, rows in (self.train, train), (self.validation, validation):
            if not len(rows):
                raise ValueError(
                    f"No row is in the part {name!r}; the parts are "
                    f"{np.unique(parts)[:10].tolist()}. Choose among them with train= and "
                    "validation=, or cross-validate on the training rows."
                )
        yield train, validation


def _n_rows(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)
