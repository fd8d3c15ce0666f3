"""Reading texts of several languages, each with its own vectorizer and its own columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

from sktopic._data.counts import offsets
from sktopic._data.texts import Texts, require_texts
from sktopic._utils.saved import saved
from sktopic.base._documents import Words, count_texts, tokenize


@saved("Languages")
class Languages(BaseEstimator):
    """Fitted vectorizers by language. Seen from outside, one vectorizer for all their words.

    "Stacked" columns are the languages' vocabularies side by side, so that a word which two
    languages share has two.
    """

    def __init__(self, vectorizers: dict[str, Any]) -> None:
        self.vectorizers = vectorizers

    @property
    def vocabularies(self) -> list[Words]:
        """Each language's words."""
        return [np.asarray(v.get_feature_names_out(), object) for v in self.vectorizers.values()]

    @property
    def starts(self) -> NDArray[np.int64]:
        """Where each language's stacked columns start, and where the last end."""
        return offsets([len(words) for words in self.vocabularies])

    def get_feature_names_out(self, input_features: object = None) -> Words:
        """Return the distinct words."""
        return np.unique(np.concatenate(self.vocabularies))

    def merger(self) -> sparse.csr_array:
        """Return the matrix that sums stacked columns into those of the distinct words."""
        _, columns = np.unique(np.concatenate(self.vocabularies), return_inverse=True)
        return sparse.csr_array((np.ones_like(columns), columns, np.arange(len(columns) + 1)))

    def count(self, texts: Texts, languages: NDArray[np.intp]) -> sparse.csr_array:
        """Return the stacked counts of texts, given the number of each one's language."""
        counts = [
            count_texts(vectorizer, words, [texts[row] for row in rows])
            for (rows, vectorizer), words in zip(
                self._parts(languages), self.vocabularies, strict=True
            )
        ]
        return stack([c.matrix if c.weights is None else c.weights for c in counts], languages)

    def guess(self, texts: Texts, rounded: bool = False) -> NDArray[np.intp]:
        """Return the number of the language whose vocabulary has most of each text's tokens."""
        pairs = zip(self.vectorizers.values(), self.vocabularies, strict=True)
        found = (count_texts(vectorizer, words, texts) for vectorizer, words in pairs)
        return np.argmax([(c.rounded() if rounded else c).doc_lengths for c in found], axis=0)

    def transform(self, X: Any) -> sparse.csr_array:
        """Count the distinct words in texts of unknown languages."""
        texts = require_texts(X)
        return self.count(texts, self.guess(texts)) @ self.merger()

    def tokenize(self, X: Any) -> list[Sequence[str]]:
        """Split texts of unknown languages."""
        texts, found = require_texts(X), dict[int, Sequence[str]]()
        for rows, vectorizer in self._parts(self.guess(texts)):
            found.update(zip(rows, tokenize(vectorizer, [texts[r] for r in rows]), strict=True))
        return [found[row] for row in range(len(texts))]

    def _parts(self, languages: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], Any]]:
        for number, vectorizer in enumerate(self.vectorizers.values()):
            yield np.flatnonzero(languages == number), vectorizer


def stack(counts: Sequence[Any], languages: NDArray[np.intp]) -> sparse.csr_array:
    """Put each language's rows back in their places, with its columns after the last one's."""
    by_language = sparse.csr_array(sparse.block_diag(counts, format="csr"))
    return by_language[np.argsort(np.argsort(languages, kind="stable"))]
