"""From a latent vector to the probabilities of words, and of links."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from sktopic.neural._design import Design
from sktopic.neural._torch._batches import Batch
from sktopic.neural._torch._layers import Dense, Moments, Workshop
from sktopic.neural._torch._products import product
from sktopic.neural._torch._wide import log_softmax_at, standardize

GAIN = 5.0  # logits must change much more in training than other weights do


class Decoder(nn.Module, ABC):
    """Matrices are words × topics, so that a word's row is quick to look up."""

    background: Tensor  # the logarithm of each word's count in the corpus

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__()
        self.shop = shop
        self.register_buffer("background", torch.zeros(design.n_words, 1))

    @abstractmethod
    def forward(self, latent: Tensor, batch: Batch) -> Tensor:
        """Return the log-probability of each of the batch's entries."""

    @abstractmethod
    def topic_logits(self) -> Tensor:
        """Return the logits whose softmax over the words is φ."""


def _topic_weights(design: Design, shop: Workshop) -> nn.Parameter:
    # Glorot initialisation, capped so that training can undo it even with few words.
    bound = min(0.05, (6 / (design.n_words + design.n_topics)) ** 0.5)
    return shop.weights(design.n_words, design.n_topics, bound=bound)


class ProductOfExperts(Decoder):
    """ProdLDA's ``softmax(batch_norm(θ @ β))``."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__(design, shop)
        self.weight = _topic_weights(design, shop)
        self.moments = Moments(design.n_words)

    def forward(self, latent: Tensor, batch: Batch) -> Tensor:
        """Normalise through the moments of θ, which is far smaller than ``θ @ β``."""
        theta = self.shop.drop(latent.softmax(dim=1), self.training)
        if not self.training:  # θ sums to 1, so the mean can go into the weights
            return log_softmax_at(batch, theta, self.moments(self.weight.T).T, self.shop.team)
        centred = theta - (mean := theta.mean(dim=0))
        weight, variance = standardize(
            self.weight, centred.T @ centred / len(theta), self.shop.team
        )
        self.moments.remember(self.weight.detach() @ mean.detach(), variance)
        return log_softmax_at(batch, centred, weight, self.shop.team)

    def topic_logits(self) -> Tensor:
        """Return the logits of a document with one topic."""
        return self.moments(self.weight.T).T


class LogLinear(Decoder):
    """NVDM's ``softmax(h @ R + b)``."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__(design, shop)
        self.weight = _topic_weights(design, shop)
        del self.background  # which is trained here
        self.background = nn.Parameter(torch.zeros(design.n_words, 1))

    def forward(self, latent: Tensor, batch: Batch) -> Tensor:
        """Treat b as one more row of R."""
        by_word = torch.cat([self.weight, self.background], dim=1)
        by_document = functional.pad(latent, (0, 1), value=1)
        return log_softmax_at(batch, by_document, by_word, self.shop.team)

    def topic_logits(self) -> Tensor:
        """Return R."""
        return self.weight


class _Mixture(Decoder):
    def forward(self, latent: Tensor, batch: Batch) -> Tensor:
        """Mix the topics, as LDA does."""
        theta, phi = latent.softmax(dim=1), self.topic_logits().softmax(dim=0)
        pairs = theta.index_select(0, batch.rows) * phi.index_select(0, batch.words)
        return (pairs.sum(dim=1) + 1e-30).log()


class FreeMixture(_Mixture):
    """NeuralLDA's topics, each a free distribution over the words."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__(design, shop)
        self.weight = shop.weights(design.n_words, design.n_topics, bound=0.01)

    def topic_logits(self) -> Tensor:
        """Return the corpus's frequencies, and each topic's departure from them."""
        return self.background + GAIN * self.weight


class EmbeddedMixture(_Mixture):
    """ETM's topics, each a vector among those of the words."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__(design, shop)
        n_words, width = design.n_words, design.vector_width
        self.topics = shop.weights(width, design.n_topics, bound=width**-0.5)
        self.words = shop.weights(n_words, width, bound=width**-0.5)

    def topic_logits(self) -> Tensor:
        """Return each word's inner product with each topic."""
        return product(self.words, self.topics, self.shop.team)


class LinkHead(nn.Module):
    """A perceptron on the sum and the product of two θ, so that their order does not matter."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__()
        self.hidden = Dense(2 * design.n_topics, design.n_neurons, shop)
        self.output = Dense(design.n_neurons, 1, shop)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """Return the log-odds of a link."""
        scale = left.shape[1] ** 0.5  # shares shrink with the number of topics
        features = torch.cat([scale * (left + right), scale**2 * left * right], dim=1)
        return self.output(functional.relu(self.hidden(features)))[:, 0]

    def loss(self, theta: Tensor, batch: Batch) -> Tensor:
        """Return the summed cross-entropy of the batch's pairs."""
        assert batch.pairs is not None
        left, right, linked = batch.pairs.T
        logits = self(theta.index_select(0, left), theta.index_select(0, right))
        return functional.binary_cross_entropy_with_logits(
            logits, linked.to(logits), reduction="sum"
        )


DECODERS: dict[str, Callable[[Design, Workshop], Decoder]] = {
    "product": ProductOfExperts,
    "linear": LogLinear,
    "mixture": FreeMixture,
    "embedded": EmbeddedMixture,
}
