"""The contextualized topic models, which read sentence embeddings."""

from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from sktopic._data.columns import check_width
from sktopic._utils.device import find_device
from sktopic._utils.estimator import estimator
from sktopic._utils.extras import import_extra
from sktopic.base import TopicTags
from sktopic.base._documents import Documents
from sktopic.base._embeddings import EmbeddingMixin
from sktopic.base._likelihood import Predictor
from sktopic.neural._design import Design, Frozen, Inputs, Weights
from sktopic.neural._models import ProductModel
from sktopic.preprocessing._encoder import MULTILINGUAL_MODEL


@estimator
class ContextualModel(EmbeddingMixin, ProductModel):
    """Base class of the models that give ProdLDA an embedding of each document."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ProductModel._parameter_constraints,
        **EmbeddingMixin._parameter_constraints,
    }
    _embedding_length: ClassVar[float]  # to which the centred embeddings are scaled

    def _inputs(self, documents: Documents, fitting: bool) -> Inputs:
        reads_counts = self.__sklearn_tags__().reads_counts
        counted = super()._inputs(documents, fitting) if fitting or reads_counts else None
        vectors, blank, _ = documents.embeddings
        inputs = counted or Inputs(sparse.csr_array((len(vectors), len(self.words_))), None, blank)
        if not fitting and len(vectors):
            check_width(vectors, self._design.embedding_width, type(self).__name__)
        return replace(inputs, embeddings=vectors, blank=inputs.blank if reads_counts else blank)

    def _prepare(self, documents: Documents, inputs: Inputs) -> tuple[Design, Weights, Frozen]:
        design, start, frozen = super()._prepare(documents, inputs)
        assert inputs.embeddings is not None
        # Encoders differ a hundredfold in scale, which should not decide their weight.
        spread = np.sqrt(inputs.embeddings.var(axis=0, dtype=np.float64).sum())
        start["encoder.centre"] = inputs.embeddings.mean(axis=0, dtype=np.float64)
        start["encoder.scale"] = np.array(self._embedding_length / (spread or 1))
        width, reads_counts = inputs.embeddings.shape[1], self.__sklearn_tags__().reads_counts
        return replace(design, embedding_width=width, reads_words=reads_counts), start, frozen

    def _predictor(self, documents: Documents) -> Predictor:
        if self._lacks_its_encoder():
            raise ValueError(
                f"{type(self).__name__} is fitted on your own embeddings, which tell of the words "
                "that a held-out score must hide, and it cannot embed half of a document. Pass "
                "the model that made them as encoder=SentenceEncoder(name), or score the topics "
                "instead, as with scoring='npmi'."
            )
        return super()._predictor(documents)

    def _encoder_device(self) -> str:
        # A model that was trained on a GPU must also work where there is none.
        is_ours = self.device == "cpu" or import_extra("torch", "neural").cuda.is_available()
        return find_device(self.device, or_cpu=True) if is_ours else "auto"


@estimator
class CombinedTM(ContextualModel):
    """ProdLDA whose encoder reads a sentence embedding besides the bag of words.

    The sentence encoder sees the raw text, and the vectorizer cleans it for the word counts. It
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

    _embedding_length = 20.0  # else the counts would outweigh it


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

    _embedding_length = 3.0

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.reads_counts, tags.reads_unknown_words = False, True
        return tags
