"""The contextualized topic models, which read sentence embeddings."""

import os
from copy import copy
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from sktopic._data.texts import NoTextColumnError, find_texts, is_tokenized
from sktopic._utils.compat import HasMethods
from sktopic._utils.device import find_device
from sktopic._utils.estimator import estimator
from sktopic._utils.extras import import_extra
from sktopic._utils.messages import warn
from sktopic.base._documents import Documents
from sktopic.base._likelihood import Predictor
from sktopic.neural._design import Design, Frozen, Inputs, Weights
from sktopic.neural._embeddings import document_embeddings
from sktopic.neural._models import ProductModel
from sktopic.preprocessing import SentenceEncoder, TextVectorizer
from sktopic.preprocessing._encoder import MULTILINGUAL_MODEL, languages_in, model_for
from sktopic.preprocessing._summary import placeholder_rows


@estimator
class ContextualModel(ProductModel):
    """Base class of the models that give ProdLDA an embedding of each document.

    Parameters
    ----------
    encoder : str, path or transformer
        Embeds the raw text of each document that has no ``embedding`` in its table: a
        model's name or folder, or a transformer that needs no `fit`, such as a
        `SentenceEncoder` with a cache or a ``FrozenEstimator``. "auto" takes an English
        model for a corpus in English, and a multilingual one for any other.
    """

    _: KW_ONLY
    encoder: Any = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "encoder": [str, os.PathLike, HasMethods("transform")],
    }
    _reads_words: ClassVar[bool]
    _embedding_length: ClassVar[float]  # to which the centred embeddings are scaled

    def _inputs(self, documents: Documents, fitting: bool) -> Inputs:
        counted = super()._inputs(documents, fitting) if fitting or self._reads_words else None
        if fitting and not (self.warm_start and hasattr(self, "_weights")):
            self._encoder_name: str | None = self._choose_encoder(documents)
        vectors, encoded, blank = document_embeddings(documents, self._sentence_encoder)
        if not self._reads_words:
            blank[self._placeholder_rows(documents)] = True
        inputs = counted or Inputs(sparse.csr_array((len(vectors), len(self.words_))), None, blank)
        if not self._reads_words:
            inputs = replace(inputs, blank=blank)
        if fitting:
            self._has_own_embeddings = not encoded.all()
        elif len(vectors) and vectors.shape[1] != self._design.embedding_width:
            raise ValueError(
                f"These embeddings have width {vectors.shape[1]}, but {type(self).__name__} was "
                f"fitted on width {self._design.embedding_width}. Embed both in the same way."
            )
        if encoded.any() and self._lacks_its_encoder():
            warn(
                f"{type(self).__name__} is fitted on your own embeddings, but {encoded.sum():,} "
                f"text(s) have none, and are embedded by {self._encoder_name or self.encoder}. If "
                "yours are from another model, name it as encoder=, or fill the 'embedding' "
                "column.",
            )
        return replace(inputs, embeddings=vectors)

    def _prepare(self, documents: Documents, inputs: Inputs) -> tuple[Design, Weights, Frozen]:
        design, start, frozen = super()._prepare(documents, inputs)
        assert inputs.embeddings is not None
        # Encoders differ a hundredfold in scale, which should not decide their weight.
        spread = np.sqrt(inputs.embeddings.var(axis=0, dtype=np.float64).sum())
        start["encoder.centre"] = inputs.embeddings.mean(axis=0, dtype=np.float64)
        start["encoder.scale"] = np.array(self._embedding_length / (spread or 1))
        width = inputs.embeddings.shape[1]
        return replace(design, embedding_width=width, reads_words=self._reads_words), start, frozen

    def _predictor(self, documents: Documents) -> Predictor:
        if self._lacks_its_encoder():
            raise ValueError(
                f"{type(self).__name__} is fitted on your own embeddings, which tell of the words "
                "that a held-out score must hide, and it cannot embed half of a document. Pass "
                "the model that made them as encoder=SentenceEncoder(name), or score the topics "
                "instead, as with scoring='npmi'."
            )
        return super()._predictor(documents)

    def _lacks_its_encoder(self) -> bool:
        """Tell whether it learned from given embeddings, and was not told what made them."""
        return self._has_own_embeddings and self.encoder == type(self).encoder

    def _placeholder_rows(self, documents: Documents) -> list[int]:
        try:
            texts = find_texts(documents.X)
        except NoTextColumnError:  # a table of embeddings alone
            return []
        return placeholder_rows(texts, self.vectorizer_) if texts else []

    def _choose_encoder(self, documents: Documents) -> str | None:
        """Return the name of the model for the corpus's language, if the choice is ours."""
        asked = self.encoder.model if isinstance(self.encoder, SentenceEncoder) else self.encoder
        if not isinstance(asked, str) or asked != "auto" or hasattr(self.encoder, "model_"):
            return None
        texts, vectorizer = find_texts(documents.X), self.vectorizer_
        if isinstance(vectorizer, TextVectorizer) and texts and not is_tokenized(texts):
            return model_for(vectorizer.languages_ or languages_in(texts))
        if texts is None:  # counts, whose words have to tell
            words = [] if documents.words is None else documents.words.tolist()
            texts = [" ".join(words[start::100]) for start in range(100)]
        return model_for(languages_in(texts))

    def _sentence_encoder(self) -> Any:
        chosen = getattr(self, "_encoder_name", None)
        if not isinstance(self.encoder, str | os.PathLike):
            is_open = chosen and isinstance(self.encoder, SentenceEncoder)
            return copy(self.encoder).set_params(model=chosen) if is_open else self.encoder
        # A model that was trained on a GPU must also work where there is none.
        is_ours = self.device == "cpu" or import_extra("torch", "neural").cuda.is_available()
        device = find_device(self.device, or_cpu=True) if is_ours else "auto"
        return SentenceEncoder(chosen or self.encoder, device=device, verbose=self.verbose)

    def _embed_ahead(self, X: Any) -> None:
        """Fill the cache, before a search's folds ask for parts of X."""
        encoder = self._sentence_encoder()
        if isinstance(encoder, SentenceEncoder) and "embedding" not in getattr(X, "columns", ()):
            encoder._embed_ahead(X)


@estimator
class CombinedTM(ContextualModel):
    """ProdLDA whose encoder reads a sentence embedding besides the bag of words.

    The sentence encoder sees the raw text, and the vectorizer cleans it for the bag. It
    needs the ``neural`` extra.

    References
    ----------
    F. Bianchi, S. Terragni and D. Hovy, "Pre-training is a hot topic: contextualized
    document embeddings improve topic coherence", ACL, 2021.

    S. Terragni, PhD thesis, section 5.2.

    Examples
    --------
    >>> from sktopic import CombinedTM
    >>> from sktopic.datasets import attach_embeddings
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> corpus = attach_embeddings(texts, [[1, 0], [0, 1]] * 20)  # or leave it to the encoder
    >>> model = CombinedTM(n_components=2, random_state=0).fit(corpus)
    >>> sorted(sorted(words) for words in model.top_words(3))
    [['banks', 'loans', 'raised'], ['cat', 'chased', 'dog']]
    """

    _: KW_ONLY
    encoder: Any = "auto"

    _reads_words = True
    _embedding_length = 20.0  # or the counts would drown it


@estimator
class ZeroShotTM(ContextualModel):
    """ProdLDA whose encoder reads a sentence embedding in place of the bag of words.

    Words are needed only in training. With a multilingual encoder, it gives topics to
    documents in languages that it has never seen. It needs the ``neural`` extra.

    References
    ----------
    F. Bianchi, S. Terragni, D. Hovy, D. Nozza and E. Fersini, "Cross-lingual contextualized
    topic models with zero-shot learning", EACL, 2021.

    S. Terragni, PhD thesis, section 5.3.

    Examples
    --------
    >>> from sktopic import ZeroShotTM
    >>> from sktopic.datasets import attach_embeddings
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> corpus = attach_embeddings(texts, [[1, 0], [0, 1]] * 20)  # or leave it to the encoder
    >>> model = ZeroShotTM(n_components=2, random_state=0).fit(corpus)
    >>> theta = model.transform(attach_embeddings(["Il gatto e il cane"], [[0.9, 0.1]]))
    >>> sorted(model.top_words(3)[theta.argmax()])
    ['cat', 'chased', 'dog']
    """

    _: KW_ONLY
    encoder: Any = MULTILINGUAL_MODEL

    _reads_words = False
    _embedding_length = 3.0
