"""The part of the network that predicts links."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sktopic.neural._design import Design
from sktopic.neural._torch._batches import Batch
from sktopic.neural._torch._layers import Dense, Workshop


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
