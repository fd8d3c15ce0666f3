"""Layers that draw from a private generator, where PyTorch's would use the global one."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from sktopic._utils.threads import Team
from sktopic.neural._torch._products import product

EPSILON = 1e-5
RRELU_SLOPES = 1 / 8, 1 / 3


@dataclass
class Workshop:
    """The threads, random generator and settings that layers use and a model does not keep."""

    team: Team
    dropout: float = 0.0
    generator: torch.Generator | None = None  # None for weights yet to be loaded
    link_weight: float = 0.0

    def weights(self, *shape: int, bound: float) -> nn.Parameter:
        """Return weights that are uniform within ±bound."""
        if self.generator is None:
            return nn.Parameter(torch.empty(shape, device="meta"))
        return nn.Parameter(torch.empty(shape).uniform_(-bound, bound, generator=self.generator))

    def uniform(self, like: Tensor) -> Tensor:
        """Draw on the CPU, so that all devices get the same numbers."""
        return torch.rand(like.shape, generator=self.generator).to(like)

    def normal(self, like: Tensor) -> Tensor:
        """Draw standard normal noise."""
        return torch.randn(like.shape, generator=self.generator).to(like)

    def drop(self, values: Tensor, training: bool) -> Tensor:
        """Apply dropout."""
        if not training or not self.dropout:
            return values
        return values * (self.uniform(values) >= self.dropout) / (1 - self.dropout)

    def activate(self, values: Tensor, name: str, training: bool) -> Tensor:
        """Apply an activation."""
        if name != "rrelu":
            return getattr(functional, name.replace("leaky", "leaky_"))(values)
        low, high = RRELU_SLOPES
        slopes = low + (high - low) * (self.uniform(values) if training else 0.5)
        return torch.where(values >= 0, values, values * slopes)


class Dense(nn.Module):
    """An affine layer."""

    def __init__(self, n_inputs: int, n_outputs: int, shop: Workshop) -> None:
        super().__init__()
        self.shop = shop
        self.weight = shop.weights(n_inputs, n_outputs, bound=n_inputs**-0.5)
        self.bias = shop.weights(n_outputs, bound=n_inputs**-0.5)

    def forward(self, values: Tensor) -> Tensor:
        """Return ``values @ weight + bias``."""
        return product(values, self.weight, self.shop.team) + self.bias


class Moments(nn.Module):
    """Batch normalisation's running mean and variance, for use after training."""

    mean: Tensor
    variance: Tensor
    n_batches: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", torch.ones(size))
        self.register_buffer("n_batches", torch.zeros(()))

    @torch.no_grad()
    def remember(self, mean: Tensor, variance: Tensor) -> None:
        """Move towards a batch's moments; the first batches count alike."""
        self.n_batches += 1
        share = self.n_batches.reciprocal().clamp(min=0.1)
        self.mean.lerp_(mean, share)
        self.variance.lerp_(variance, share)

    def forward(self, values: Tensor, n_counted: int | None = None) -> Tensor:
        """Standardise each column; in training, by the moments of its first rows."""
        if not self.training:
            return (values - self.mean) * (self.variance + EPSILON).rsqrt()
        centred = values - (mean := values[:n_counted].mean(dim=0))
        self.remember(mean, variance := centred[:n_counted].square().mean(dim=0))
        return centred * (variance + EPSILON).rsqrt()
