"""From a document to a Gaussian over its latent vector, and that vector's prior."""

import torch
from torch import Tensor, nn

from sktopic.neural._design import Design
from sktopic.neural._torch._batches import Batch
from sktopic.neural._torch._layers import Dense, Moments, Workshop
from sktopic.neural._torch._products import product

LARGEST_LOG_VARIANCE = 20.0


class Encoder(nn.Module):
    """A perceptron over the bag of words, the embedding or both."""

    centre: Tensor
    scale: Tensor

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__()
        self.design, self.shop = design, shop
        n_words, width, size = design.n_words, design.embedding_width, design.n_neurons
        bound = (n_words * (1 + bool(width)) if design.reads_words else width) ** -0.5
        if design.reads_words:
            self.from_words = shop.weights(n_words, size, bound=bound)
        if width:
            self.register_buffer("centre", torch.zeros(width))
            self.register_buffer("scale", torch.ones(()))
            if design.reads_words:  # the last row is the projection's bias
                self.projection = shop.weights(width + 1, n_words, bound=width**-0.5)
            n_inputs = n_words if design.reads_words else width
            self.from_embedding = shop.weights(n_inputs, size, bound=bound)
        self.bias = shop.weights(size, bound=bound)
        self.hidden = nn.ModuleList(Dense(size, size, shop) for _ in range(design.n_layers - 1))
        self.heads = Dense(size, 2 * design.n_topics, shop)
        # Batch normalisation keeps every topic in use. NVDM's free latent vectors do not need it.
        is_plain = design.decoder == "linear" or design.inference_network == "etm"
        self.norm = None if is_plain else Moments(2 * design.n_topics)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the mean and the log-variance of the documents, and then of any neighbours."""
        values = self._first_layer(batch)
        if batch.neighbours is not None:
            values = torch.cat([values, self._first_layer(batch.neighbours)])
        values = self.shop.activate(values, self.design.activation, self.training)
        for layer in self.hidden:
            values = self.shop.activate(layer(values), self.design.activation, self.training)
        values = self.heads(self.shop.drop(values, self.training))
        if self.norm is not None:
            values = self.norm(values, len(batch))
        mean, log_variance = values.chunk(2, dim=1)
        return mean, log_variance.clamp(max=LARGEST_LOG_VARIANCE)

    def _first_layer(self, batch: Batch) -> Tensor:
        values: Tensor = self.bias
        if self.design.reads_words:
            values = values + batch.times(self.from_words, self.design.inference_network == "etm")
        if batch.embeddings is None:
            return values
        embeddings, team = (batch.embeddings - self.centre) * self.scale, self.shop.team
        if not self.design.reads_words:
            return values + product(embeddings, self.from_embedding, team)
        embeddings = nn.functional.pad(embeddings, (0, 1), value=1)
        # Two linear maps in a row: multiply in whichever order is cheaper.
        width, n_neurons = embeddings.shape[1], len(self.bias)
        if len(batch) * (width + n_neurons) < width * n_neurons:
            projected = product(embeddings, self.projection, team)
            return values + product(projected, self.from_embedding, team)
        return values + embeddings @ product(self.projection, self.from_embedding, team)


class Prior(nn.Module):
    """A Gaussian with independent dimensions."""

    def __init__(self, n_topics: int) -> None:
        super().__init__()
        self.mean = nn.Parameter(torch.zeros(n_topics))
        self.log_variance = nn.Parameter(torch.zeros(n_topics))

    def forward(self, mean: Tensor, log_variance: Tensor) -> Tensor:
        """Return each posterior's KL divergence from the prior."""
        log_ratio = log_variance - self.log_variance
        distance = (mean - self.mean).square() * (-self.log_variance).exp()
        return 0.5 * (log_ratio.exp() + distance - 1 - log_ratio).sum(dim=1)
