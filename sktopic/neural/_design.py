"""The description of a network and of its inputs, in types that need no PyTorch."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import Counts
from sktopic._utils.saved import saved

ACTIVATIONS = {"elu", "leakyrelu", "relu", "rrelu", "selu", "sigmoid", "softplus", "tanh"}
OPTIMIZERS = {"adadelta", "adagrad", "adam", "asgd", "rmsprop", "sgd"}

Weights = dict[str, NDArray[Any]]
Frozen = dict[str, NDArray[np.bool_]]
"""For some weights, which rows keep their starting values."""


@saved("Design", n_topics="topics", n_words="words")
@dataclass(frozen=True)
class Design:
    """The parts of a VAE and their sizes."""

    n_topics: int
    n_words: int
    n_layers: int
    n_neurons: int
    activation: str
    decoder: Literal["product", "mixture", "linear", "embedded"]
    reads_words: bool = True
    embedding_width: int = 0  # of the documents, for the encoder
    vector_width: int = 0  # of the words, for the embedded decoder
    predicts_links: bool = False
    inference_network: str = "prodlda"  # "etm" reads shares, and has no batch normalisation

    def n_bytes(self, batch_size: int) -> int:
        """Return about how much memory training takes."""
        per_word = self.n_topics + self.vector_width + self.reads_words * self.n_neurons
        if self.reads_words and self.embedding_width:
            per_word += self.embedding_width + self.n_neurons
        dense = self.n_neurons * ((self.n_layers - 1) * self.n_neurons + 2 * self.n_topics)
        passing = batch_size * (
            self.n_words + 8 * self.n_topics + 3 * self.n_layers * self.n_neurons
        )
        return 4 * (7 * (per_word * self.n_words + dense) + 2 * passing + 4 * self.n_topics**2)


@dataclass(frozen=True)
class Trained:
    """All that is kept of a training run."""

    weights: Weights
    losses: list[float]
    validation_losses: list[float]


@dataclass(frozen=True)
class Inputs:
    """Documents as a network reads them."""

    bags: sparse.csr_array  # float32, with sorted and distinct columns
    embeddings: NDArray[np.float32] | None
    blank: NDArray[np.bool_]  # these get the prior
    links: sparse.csr_array | None = None  # for training only

    @classmethod
    def of_counts(cls, counts: Counts) -> "Inputs":
        """Return documents without embeddings."""
        return cls(counts.floats(np.float32), None, counts.doc_lengths == 0)

    def __len__(self) -> int:
        return len(self.blank)

    def take(self, rows: Any) -> "Inputs":
        """Return some of the documents."""
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return Inputs(self.bags[rows], embeddings, self.blank[rows])
