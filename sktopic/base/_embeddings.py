"""Each document's embedding: from its table, or else from the model's sentence encoder."""

import os
from copy import copy
from dataclasses import KW_ONLY, replace
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize

from sktopic._data.columns import EMBEDDING_COLUMN, check_embeddings
from sktopic._data.texts import is_missing, is_tokenized
from sktopic._utils.compat import HasMethods
from sktopic._utils.estimator import estimator
from sktopic._utils.messages import warn
from sktopic._utils.threads import using
from sktopic.base._documents import Documents, Embeddings
from sktopic.base._model import BaseTopicModel
from sktopic.base._tags import TopicTags
from sktopic.preprocessing import SentenceEncoder, TextVectorizer
from sktopic.preprocessing._encoder import languages_in, model_for
from sktopic.preprocessing._summary import placeholder_rows

MOST_REPEATS = 10  # of one word, in a text that is made from counts
HASHED_WIDTH = 384


@estimator
class EmbeddingMixin(BaseTopicModel):
    """Gives a model an ``encoder``, and its documents their ``embeddings``.

    Parameters
    ----------
    encoder : str, path or transformer
        Embeds the raw text of each document that has no ``embedding`` in its table: a
        model's name or folder, or a transformer that needs no `fit`, such as a
        `SentenceEncoder` with a cache or a ``FrozenEstimator``. "auto" takes an English
        model for a corpus in English, and a multilingual one for any other.
    """

    _: KW_ONLY
    encoder: Any = "auto"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseTopicModel._parameter_constraints,
        "encoder": [str, os.PathLike, HasMethods("transform")],
    }

    def fit_transform(self, X: Any, y: object = None) -> NDArray[np.float64]:
        with using(self, to_change=True):
            self._embedded: list[tuple[Any, Embeddings]] = []  # for `transform`, by `fit`
            try:
                return super().fit_transform(X, y)
            finally:
                del self._embedded

    def _learn_documents(self, X: Any, y: object) -> Documents:
        documents = super()._learn_documents(X, y)
        if not (self._keeps_its_topics() and hasattr(self, "components_")):
            self._encoder_name: str | None = self._choose_encoder(documents)
        return replace(documents, embed=partial(self._embed, is_training=True))

    def _read_documents(self, X: Any) -> Documents:
        return replace(super()._read_documents(X), embed=self._embed)

    def _embed(self, documents: Documents, is_training: bool = False) -> Embeddings:
        earlier = getattr(self, "_embedded", [])
        if earlier and earlier[-1][0] is documents.X:
            return earlier[-1][1]
        if documents.words is None:
            return self._embed_nameless(documents, is_training)
        embeddings, is_encoded = self._fill_gaps(documents)
        if is_training:
            self._has_own_embeddings = not is_encoded.all()
        if is_encoded.any() and self._lacks_its_encoder():
            warn(
                f"{type(self).__name__} is fitted on your own embeddings, but "
                f"{is_encoded.sum():,} text(s) have none, and are embedded by "
                f"{self._encoder_name or self.encoder}. If yours are from another model, name it "
                "as encoder=, or fill the 'embedding' column."
            )
        if documents.texts and self.__sklearn_tags__().reads_unknown_words:
            embeddings.is_blank[placeholder_rows(documents.texts, self.vectorizer_)] = True
        earlier.append((documents.X, embeddings))
        return embeddings

    def _embed_nameless(self, documents: Documents, is_training: bool) -> Embeddings:
        """Let the counts stand in where there is no word to embed, by feature hashing."""
        if is_training:
            self._has_own_embeddings = False
            warn(
                f"The columns of X have no words, so {type(self).__name__} has nothing to embed "
                "and learns from the counts alone. Pass texts, with any vectorizer as "
                "vectorizer=; or name the columns with vocabulary=."
            )
        counts = documents.counts.floats(np.float32)
        entries = np.sqrt(counts.data), counts.indices % HASHED_WIDTH, counts.indptr
        vectors = sparse.csr_array(entries, (counts.shape[0], HASHED_WIDTH)).toarray()
        return Embeddings(normalize(vectors) if len(vectors) else vectors, ~vectors.any(axis=1))

    def _fill_gaps(self, documents: Documents) -> tuple[Embeddings, NDArray[np.bool_]]:
        """Return the embeddings, and the documents for which the encoder made them."""
        cells: list[Any] = [None] * documents.n_rows
        if (column := documents.columns.get(EMBEDDING_COLUMN)) is not None:
            # As a list, it would take ten times the memory.
            cells = column.to_list() if column.null_count() else list(column.to_numpy())
        is_encoded = np.array([not np.ndim(c) and is_missing(c) for c in cells], dtype=bool)
        is_blank, sizes = np.zeros_like(is_encoded), np.ones(len(cells), np.int64)
        if len(rows := np.flatnonzero(is_encoded)):
            pieces = self._texts(documents, rows)
            texts, sizes[rows] = [text for own in pieces for text in own], list(map(len, pieces))
            is_blank[rows] = [not "".join(own).strip() for own in pieces]
            try:
                vectors = self._sentence_encoder().transform(texts)
            except NotFittedError as error:
                raise ValueError(
                    "The encoder is never fitted here. Fit it yourself, and wrap it in "
                    "scikit-learn's FrozenEstimator, so that it stays fitted in a search."
                ) from error
            vectors = check_embeddings(vectors, len(texts), "The encoder's embeddings")
            if is_encoded.all():
                return Embeddings(vectors, is_blank, sizes), is_encoded
            made = iter(vectors)
            owners = np.repeat(np.arange(len(cells)), sizes)
            cells = [next(made) if is_encoded[row] else cells[row] for row in owners]
        vectors = check_embeddings(cells, len(cells), "The embeddings")
        return Embeddings(vectors, is_blank, sizes), is_encoded

    def _passages(self, text: Any) -> list[Any]:
        """Return the pieces of a string or a list of tokens that each get a vector."""
        return [text]

    def _texts(self, documents: Documents, rows: NDArray[np.intp]) -> list[list[str]]:
        """Return what the encoder reads of each of some documents."""
        if (texts := documents.texts) is not None:
            pieces = (self._passages(texts[row]) for row in rows)
            return [[p if isinstance(p, str) else " ".join(p) for p in own] for own in pieces]
        chunks, words = [chunk.sorted() for chunk in documents.counts.chunks()], documents.words
        assert words is not None
        return [
            [" ".join(np.repeat(words[columns[a:b]], np.minimum(repeats[a:b], MOST_REPEATS)))]
            for _, starts, columns, repeats in chunks
            for a, b in pairwise(starts)
        ]

    def _lacks_its_encoder(self) -> bool:
        """Tell whether it learned from given embeddings, and was not told what made them."""
        return self._has_own_embeddings and self.encoder == type(self).encoder

    def _choose_encoder(self, documents: Documents) -> str | None:
        """Return the name of the model for the corpus's language, if the choice is ours."""
        asked = self.encoder.model if isinstance(self.encoder, SentenceEncoder) else self.encoder
        if not isinstance(asked, str) or asked != "auto" or hasattr(self.encoder, "model_"):
            return None
        texts, vectorizer = documents.texts, self.vectorizer_
        if isinstance(vectorizer, TextVectorizer) and texts and not is_tokenized(texts):
            return model_for(vectorizer.languages_ or languages_in(texts))
        if texts is None:  # counts, whose words have to tell
            words = [] if documents.words is None else documents.words.tolist()
            texts = [" ".join(words[start::100]) for start in range(100)]
        return model_for(languages_in(texts))

    def _encoder_device(self) -> str:
        return "auto"

    def _sentence_encoder(self) -> Any:
        chosen = getattr(self, "_encoder_name", None)
        if not isinstance(self.encoder, str | os.PathLike):
            is_open = chosen and isinstance(self.encoder, SentenceEncoder)
            return copy(self.encoder).set_params(model=chosen) if is_open else self.encoder
        verbose = getattr(self, "verbose", 0)
        return SentenceEncoder(
            chosen or self.encoder, device=self._encoder_device(), verbose=verbose
        )

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.reads_embeddings = True
        tags.reads_columns.append(EMBEDDING_COLUMN)
        return tags
