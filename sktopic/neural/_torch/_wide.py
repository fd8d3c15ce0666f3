"""The decoders' steps that are as wide as the vocabulary, with their gradients written out.

Autograd would keep an array for each operation, and pass over it again.
"""

import math
from typing import Any

import torch
from torch import Tensor

from sktopic._utils.threads import Team
from sktopic.neural._torch._batches import Batch
from sktopic.neural._torch._layers import EPSILON
from sktopic.neural._torch._products import multiply, pieces


def log_softmax_at(batch: Batch, by_document: Tensor, by_word: Tensor, team: Team) -> Tensor:
    """Return ``log_softmax(by_document @ by_word.T, dim=1)`` where the batch has counts."""
    return _LogSoftmaxAt.apply(batch, by_document, by_word, team)


def standardize(by_word: Tensor, covariance: Tensor, team: Team) -> tuple[Tensor, Tensor]:
    """Scale each row w so that ``θ @ w`` has a variance of 1, where θ has this covariance.

    Also return the variances before scaling, ``w @ covariance @ w``, which carry no gradient.
    """
    return _Standardize.apply(by_word, covariance, team)


class _LogSoftmaxAt(torch.autograd.Function):
    """One array of documents × words holds the logits, then their powers, then their gradient."""

    @staticmethod
    def forward(ctx: Any, batch: Batch, by_document: Tensor, by_word: Tensor, team: Team) -> Tensor:
        by_document, by_word = by_document.detach(), by_word.detach()
        in_bits = by_document / math.log(2)  # as exp2 is quicker than exp
        logits = multiply(in_bits, by_word.T, team)
        places = batch.rows * len(by_word) + batch.words
        entries = logits.view(-1).index_select(0, places)

        def exponentiate(rows: slice) -> Tensor:
            peaks = logits[rows].amax(dim=1, keepdim=True)
            totals = logits[rows].sub_(peaks).exp2_().sum(dim=1, keepdim=True)
            return torch.cat([peaks, totals], dim=1)

        parts = pieces(len(batch), len(batch) * by_word.numel(), by_word)
        peaks, totals = torch.cat(team.map(exponentiate, parts)).T
        ctx.parts = by_document, by_word, logits, totals, batch.rows, places, team
        return (entries - (peaks + totals.log2()).index_select(0, batch.rows)) * math.log(2)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        by_document, by_word, powers, totals, rows, places, team = ctx.parts
        del ctx.parts
        by_row = torch.zeros_like(totals).index_add_(0, rows, gradient)
        for_logits = powers.mul_((-by_row / totals)[:, None])
        for_logits.view(-1).index_add_(0, places, gradient)
        for_documents = multiply(for_logits, by_word, team)
        return None, for_documents, multiply(for_logits.T, by_document, team), None


class _Standardize(torch.autograd.Function):
    """For u = w / σ with σ² = w C w + ε, and g the gradient of u, let p = g · u.

    Then w's gradient is (g - p C u) / σ, and C's is the sum of -p u uᵀ / 2.
    """

    @staticmethod
    def forward(ctx: Any, by_word: Tensor, covariance: Tensor, team: Team) -> tuple[Tensor, Tensor]:
        by_word = by_word.detach()
        spread = multiply(by_word, covariance, team)
        variance = (spread * by_word).sum(dim=1).clamp_(min=0)
        scale = (variance + EPSILON).rsqrt_()[:, None]
        scaled = by_word * scale
        ctx.save_for_backward(scaled, spread, scale)
        ctx.mark_non_differentiable(variance)
        ctx.team = team
        return scaled, variance

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        scaled, spread, scale = ctx.saved_tensors
        work = gradient * scaled
        along = work.sum(dim=1, keepdim=True)
        for_covariance = multiply(scaled.T, torch.mul(scaled, along / -2, out=work), ctx.team)
        for_words = torch.addcmul(gradient, spread, -along * scale, out=work).mul_(scale)
        return for_words, for_covariance, None
