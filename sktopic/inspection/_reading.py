"""Documents as a fitted model reads them. Each view is worked out once, when it is asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._documents import read_documents, tokenize
from sktopic._locate import pass_through
from sktopic._tables import document_ids
from sktopic._texts import NoTextColumnError, Texts, find_texts, is_tokenized, rereadable
from sktopic.base import BaseTopicModel
from sktopic.inspection._topics import Floats, Topics
from sktopic.preprocessing._sequences import Sequences


class Reading:
    """X, given as the whole estimator takes it, beside the estimator's topics."""

    def __init__(self, topics: Topics, X: Any) -> None:
        if X is None:
            raise ValueError("This needs documents. Pass them as X.")
        self.topics, self.X = topics, rereadable(X)

    @cached_property
    def theta(self) -> Floats:
        """The documents' topic shares, or signed scores."""
        theta = self.topics.theta(self.X)
        if not len(theta):
            raise ValueError("X has no documents. Pass at least one.")
        return theta

    @cached_property
    def texts(self) -> Texts | None:
        """The documents as the user wrote them, or None if they are counts."""
        try:
            return find_texts(self.X)
        except NoTextColumnError:  # a Pipeline may know which column to take
            return self._prepared

    @cached_property
    def ids(self) -> list[Any] | None:
        """The table's ``id`` column, if it has one; in a frame of counts that is a word."""
        if self.texts is None or not nw.dependencies.is_into_dataframe(self.X):
            return None
        table = nw.from_native(self.X, eager_only=True)
        return document_ids(table) if "id" in table.columns else None

    @cached_property
    def vectorizer(self) -> Any:
        """What splits the texts, or None if they cannot be split into single words."""
        vectorizer = self._tokenizer[1]
        splits = any(hasattr(vectorizer, name) for name in ("tokenize", "build_analyzer"))
        return vectorizer if splits and self._prepared is not None else None

    @cached_property
    def tokens(self) -> Sequence[Sequence[str]] | None:
        """Each document's words in order, if that is known."""
        if self.vectorizer is None or self._prepared is None:
            return None
        return tokenize(self.vectorizer, self._prepared)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Documents × the model's words; from texts, true counts even if the model saw TF-IDF."""
        step, terms = self.topics.step, self.tokens
        if terms is None:
            given = step.model_input(self.X)
            if isinstance(step.model, BaseTopicModel):
                return read_documents(step.model, given).counts.floats(np.int64)
            matrix = sparse.csr_array(given, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            return matrix
        texts = self._prepared or []
        if getattr(self.vectorizer, "ngram_range", (1, 1))[1] > 1 and not is_tokenized(texts):
            terms = list(map(self.vectorizer.build_analyzer(), texts))
        return Sequences.of_tokens(terms).counts({w: i for i, w in enumerate(self.topics.words)})

    @cached_property
    def lengths(self) -> NDArray[Any]:
        """How many of the model's words each document has."""
        return self.counts.sum(axis=1)

    def words_of(self, row: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the columns of a document's words, and their counts."""
        entries = slice(*self.counts.indptr[row : row + 2])
        return self.counts.indices[entries], self.counts.data[entries]

    @cached_property
    def _tokenizer(self) -> tuple[Sequence[Any], Any]:
        try:
            return self.topics.step.find_tokenizer()
        except ValueError:  # several vectorizers side by side: only their counts can be had
            return [], None

    @cached_property
    def _prepared(self) -> Texts | None:
        try:
            return find_texts(rereadable(pass_through(self._tokenizer[0], self.X)))
        except NoTextColumnError:
            return None
