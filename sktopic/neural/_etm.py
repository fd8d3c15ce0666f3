"""The embedded topic model."""

import os
from dataclasses import KW_ONLY, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sktopic._utils.compat import HasMethods, Interval, StrOptions
from sktopic._utils.estimator import estimator
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.neural._base import NeuralTopicModel
from sktopic.neural._design import Design, Frozen, Inputs, Weights
from sktopic.preprocessing import SentenceEncoder

if TYPE_CHECKING:
    from sktopic.neural._torch._vae import Fitted

USUAL_LENGTH = 5.0  # given vectors are rescaled to this typical length for training


@estimator
class ETM(NeuralTopicModel):
    """The embedded topic model: topics and words are vectors in one space.

    φ is the softmax of their inner products, so with pretrained vectors a topic also
    covers words that are rare in the corpus. It needs the ``neural`` extra.

    Parameters
    ----------
    embeddings : mapping, path, str or array of shape (n_words, width)
        Pretrained word vectors: by word, as in gensim's KeyedVectors; in a word2vec or GloVe
        file; from the sentence encoder of this name; or a row for each column of the
        counts. None learns them. A word without a vector gets a learned one.
    freeze_embeddings : bool
        Whether pretrained vectors stay as they are, or are fine-tuned.
    embedding_size : int
        The dimension of the word vectors, if none are given.
    inference_network : {"prodlda", "etm"}
        Which encoder infers θ. ProdLDA's reads counts, and ends in batch normalisation. That
        of ETM's authors reads each word's share of its document, and has none; they ran it
        with ``n_layers=2, n_neurons=800, activation="relu", dropout=0``.

    Attributes
    ----------
    topic_embeddings_ : ndarray of shape (n_components, width)
        The topics' vectors.
    word_embeddings_ : ndarray of shape (n_words, width)
        The words' vectors.

    References
    ----------
    A. Dieng, F. Ruiz and D. Blei, "Topic modeling in embedding spaces", TACL, 2020.

    S. Terragni, PhD thesis, section 3.2.

    Examples
    --------
    >>> from sktopic import ETM
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 20
    >>> model = ETM(n_components=2, embedding_size=50, random_state=0).fit(texts)
    >>> model.topic_embeddings_.shape, model.word_embeddings_.shape
    ((2, 50), (6, 50))
    """

    _: KW_ONLY
    momentum: float = 0.9
    learning_rate: float = 0.005
    embeddings: Any = None
    freeze_embeddings: bool = True
    embedding_size: int = 300
    inference_network: Literal["prodlda", "etm"] = "prodlda"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **NeuralTopicModel._parameter_constraints,
        "embeddings": [HasMethods("__getitem__"), os.PathLike, SentenceEncoder, None],
        "freeze_embeddings": ["boolean"],
        "embedding_size": [Interval(Integral, 1, 2**16, closed="both")],
        "inference_network": [StrOptions({"prodlda", "etm"})],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **{
            k: v
            for k, v in NeuralTopicModel._search_space.items()
            if k not in ("momentum", "n_layers")
        },
        "activation": ["softplus", "relu", "leakyrelu", "rrelu", "elu", "selu", "tanh"],
        "embedding_size": [100, 200, 300],
        "optimizer": ["adam", "asgd", "rmsprop", "adagrad", "adadelta"],
        "weight_decay": (1e-6, 0.1, "log-uniform"),
    }
    _decoder = "embedded"

    def _prepare(self, documents: Documents, inputs: Inputs) -> tuple[Design, Weights, Frozen]:
        design, start, frozen = super()._prepare(documents, inputs)
        design = replace(design, inference_network=str(self.inference_network))
        if self.embeddings is None:
            self._unit = 1.0
            return replace(design, vector_width=int(self.embedding_size)), start, frozen
        given = documents.word_vectors(self.embeddings, "Theirs are learned.")
        known = np.asarray(given.any(axis=1))
        self._unit = np.sqrt(np.square(given).sum() / known.sum()) / USUAL_LENGTH
        start["decoder.words"] = given / self._unit
        if self.freeze_embeddings:
            frozen["decoder.words"] = known
        return replace(design, vector_width=given.shape[1]), start, frozen

    def _conclude(self, network: "Fitted") -> None:
        super()._conclude(network)
        self.topic_embeddings_ = self._weights["decoder.topics"].T.astype(float) / self._unit

    @property
    def word_embeddings_(self) -> Floats:
        """The words' vectors."""
        check_is_fitted(self)
        return self._weights["decoder.words"].astype(float) * self._unit
