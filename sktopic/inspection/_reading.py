"""Documents as a fitted model reads them. Each view is worked out once, when it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import Counts
from sktopic._data.dask import is_collection
from sktopic._data.texts import (
    NoTextColumnError,
    Texts,
    find_texts,
    is_missing,
    is_tokenized,
    rereadable,
)
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents, tokenize
from sktopic.base._fits import document_fits
from sktopic.base._locate import pass_through
from sktopic.base._model import BaseTopicModel
from sktopic.base._topics import Topics, as_shares
from sktopic.preprocessing import TextVectorizer
from sktopic.preprocessing._sequences import Sequences
from sktopic.preprocessing._summary import placeholder_rows


class Reading:
    """Some documents X, in the form that the whole estimator takes, and that estimator's topics."""

    def __init__(self, topics: Topics, X: Any) -> None:
        if X is None:
            raise ValueError("This needs documents. Pass them as X.")
        self.topics, self.X = topics, rereadable(X)

    @classmethod
    def of_one(cls, topics: Topics, document: Any) -> "Reading":
        """Read a string, or one row of what the estimator takes."""
        reading = cls(topics, [document] if isinstance(document, str) else document)
        if len(reading.theta) != 1:
            raise ValueError(
                f"document must be one document, but is {len(reading.theta):,}. Pass a string, "
                "or one row, such as corpus[3:4] or [tokens]."
            )
        return reading

    @cached_property
    def theta(self) -> Floats:
        """The documents' topic shares, or signed scores."""
        if self.topics.is_ours and self.topics.tags.reads_embeddings:
            theta = self.topics.model._theta_of(self.documents)  # which are embedded only once
        elif self._is_counted_as_split and (sequences := self._sequences) is not None:
            counts = Counts.of_whole_numbers(sequences.counts(self.vectorizer.vocabulary_))
            theta = self.topics.model._theta_of(replace(self.documents, count=lambda: counts))
        else:
            theta = self.topics.theta(self.X)
        if not len(theta):
            raise ValueError("X has no documents. Pass at least one.")
        return theta

    @cached_property
    def mixtures(self) -> Floats:
        """θ, or each topic's part of a document's squared scores if they are signed."""
        return as_shares(np.square(self.theta)) if self.topics.is_signed else self.theta

    @cached_property
    def documents(self) -> Documents:
        """The documents as one of our own models is given them."""
        return self.topics.model._read_documents(self.topics.model_input(self.X))

    @cached_property
    def fits(self) -> Floats:
        """How well each document fits the model, from 0 to 1, or NaN if that cannot tell."""
        if not self.topics.is_ours:
            return np.full(len(self.theta), np.nan)
        return document_fits(self.topics.model, self.documents, self._unknown_per_known)

    @property
    def shows_unknown_words(self) -> bool:
        """Whether a token outside the vocabulary is a rare one, and was not cut from it."""
        settings: dict[str, Any] = getattr(self.vectorizer, "get_params", dict)()
        is_cut = any(settings.get(name) is not None for name in ("max_features", "vocabulary"))
        is_whole = settings.get("max_df", 1.0) in ("auto", 1.0) and not is_cut
        return is_whole and settings.get("ngram_range", (1, 1))[0] == 1 and self.tokens is not None

    def _unknown_per_known(self) -> Any:
        if not self.shows_unknown_words:
            return 0
        words, tokens = set(self.topics.words), self.tokens or []
        n_known = np.array([sum(word in words for word in own) for own in tokens])
        return (list(map(len, tokens)) - n_known) / np.maximum(n_known, 1)

    @cached_property
    def dropped_shares(self) -> Floats:
        """The documents' shares of each topic that an edit has dropped, before θ is rescaled."""
        if not getattr(self.topics.model, "_has_dropped", False):
            return np.zeros((len(self.is_unread), 0))
        return self.topics.model._dropped_shares(self.documents)

    @cached_property
    def texts(self) -> Texts | None:
        """The documents as the user wrote them, or None if they are counts."""
        documents = self.X
        for step in self.topics.tokenizer[0]:  # a Pipeline may choose or join a table's columns
            if nw.dependencies.is_into_dataframe(documents):
                taken = rereadable(pass_through([step], documents))
                if not nw.dependencies.is_into_dataframe(taken) and (texts := find_texts(taken)):
                    return texts
                documents = taken
        try:
            return find_texts(self.X)
        except NoTextColumnError:
            return self._prepared

    @cached_property
    def ids(self) -> list[Any] | None:
        """The table's ``id`` column as it is. In a frame of counts, "id" is only a word."""
        if self.texts is None or not nw.dependencies.is_into_dataframe(self.X):
            return None
        table = nw.from_native(self.X, eager_only=True)
        if "id" not in table.columns:
            return None
        return [None if is_missing(cell) else cell for cell in table.get_column("id").to_list()]

    @cached_property
    def vectorizer(self) -> Any:
        """What splits the texts, or None if they cannot be split into single words."""
        vectorizer = self.topics.tokenizer[1]
        splits = any(hasattr(vectorizer, name) for name in ("tokenize", "build_analyzer"))
        return vectorizer if splits and self._prepared is not None else None

    @cached_property
    def tokens(self) -> Sequence[Sequence[str]] | None:
        """Each document's words in order, if that is known."""
        if self.vectorizer is None or self._prepared is None:
            return None
        if self._sequences is not None:
            return self._sequences.token_lists()
        return tokenize(self.vectorizer, self._prepared)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The documents × words counts. Texts give true counts, even if the model saw TF-IDF."""
        if self._sequences is not None:
            return self._sequences.counts(self.column_of)
        # Only the model heeds a column that gives each text's language.
        if hasattr(self.vectorizer, "vectorizers") or (terms := self.tokens) is None:
            given = self.topics.model_input(self.X)
            if self.topics.is_ours:
                return self.topics.count(given).floats(np.int64)
            matrix = sparse.csr_array(given, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            return matrix
        texts = self._prepared or []
        if getattr(self.vectorizer, "ngram_range", (1, 1))[1] > 1 and not is_tokenized(texts):
            terms = list(map(self.vectorizer.build_analyzer(), texts))
        return Sequences.of_tokens(terms).counts(self.column_of)

    @cached_property
    def column_of(self) -> dict[str, int]:
        """The column of each of the model's words."""
        return {word: column for column, word in enumerate(self.topics.words)}

    @cached_property
    def lengths(self) -> NDArray[Any]:
        """How many of the model's words each document has."""
        return self.counts.sum(axis=1)

    @cached_property
    def placeholder_rows(self) -> list[int]:
        """The rows that the vectorizer set aside as placeholders, such as "n/a"."""
        return placeholder_rows(self._prepared, self.topics.tokenizer[1]) if self._prepared else []

    @cached_property
    def is_empty(self) -> NDArray[np.bool_]:
        """Whether each document's θ says little: it is unread, or mostly of dropped topics."""
        return self.is_unread | (self.dropped_shares.sum(axis=1) > 0.5)

    @cached_property
    def is_unread(self) -> NDArray[np.bool_]:
        """Whether each document tells the model nothing, so that its θ is only the prior."""
        if not self.topics.tags.reads_unknown_words:
            return self.lengths == 0  # which spares counting the words again
        return self.topics.is_empty(self.X)

    @cached_property
    def shares(self) -> Floats:
        """Each topic's share of the documents that are not empty."""
        return self.topics.shares(self.theta if self.is_empty.all() else self.theta[~self.is_empty])

    def words_of(self, row: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the columns of a document's words, and their counts."""
        entries = slice(*self.counts.indptr[row : row + 2])
        return self.counts.indices[entries], self.counts.data[entries]

    @cached_property
    def _sequences(self) -> Sequences | None:
        """The texts as a `TextVectorizer` splits them, once for θ, the tokens and the counts."""
        if type(self.vectorizer) is not TextVectorizer or not self._prepared:
            return None
        return self.vectorizer._sequences(self._prepared)

    @property
    def _is_counted_as_split(self) -> bool:
        """Whether the model's `transform` only counts the `_sequences`, and infers θ from that."""
        model = self.topics.model
        if getattr(type(model), "transform", None) is not BaseTopicModel.transform:
            return False
        return not is_collection(self.X) and self.vectorizer is model.vectorizer_

    @cached_property
    def _prepared(self) -> Texts | None:
        try:
            return find_texts(rereadable(pass_through(self.topics.tokenizer[0], self.X)))
        except NoTextColumnError:
            return None
