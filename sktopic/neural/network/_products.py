"""The large products, spread over threads without changing a bit of the result.

PyTorch's own threads cut sums by their number, so one seed would give several models. Here it
gets one thread, and the work is cut into pieces by its shape alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sktopic._threads import Team

OPERATIONS_PER_PIECE, MOST_PIECES = 2 * 10**7, 4


_lock = Lock()
_counts_before: list[int] = []  # of fits under way; the first is the user's own


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Switch PyTorch's threads off for a while."""
    with _lock:
        _counts_before.append(torch.get_num_threads())
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            if len(_counts_before) == 1:
                torch.set_num_threads(_counts_before[0])
            _counts_before.pop()


def product(left: Tensor, right: Tensor, team: Team) -> Tensor:
    """Return ``left @ right``."""
    return _Product.apply(left, right, team)


def log_normalizers(left: Tensor, right: Tensor, team: Team) -> Tensor:
    """Return ``logsumexp(left @ right, dim=1)``, with one large array for both directions."""
    return _LogNormalizers.apply(left, right, team)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, team: Team) -> Tensor:
        ctx.save_for_backward(left, right)
        ctx.team = team
        return _multiply(left, right, team)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (left, right), (for_left, for_right, _) = ctx.saved_tensors, ctx.needs_input_grad
        return (
            _multiply(gradient, right.T, ctx.team) if for_left else None,
            _multiply(left.T, gradient, ctx.team) if for_right else None,
            None,
        )


class _LogNormalizers(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, team: Team) -> Tensor:
        left, right = left.detach(), right.detach()
        powers = left.new_empty(len(left), right.shape[1])

        def exponentiate(rows: slice) -> Tensor:
            logits = _into(powers[rows], left[rows], right)
            peaks = logits.amax(dim=1, keepdim=True)
            return torch.cat([peaks, logits.sub_(peaks).exp_().sum(dim=1, keepdim=True)], dim=1)

        peaks, totals = torch.cat(team.map(exponentiate, _pieces(len(left), left, right))).T
        ctx.parts = left, right, powers, totals, team
        return peaks + totals.log()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        left, right, powers, totals, team = ctx.parts
        del ctx.parts
        scale = (gradient / totals)[:, None]
        return (
            _multiply(powers, right.T, team) * scale,
            _multiply((left * scale).T, powers, team),
            None,
        )


def _multiply(left: Tensor, right: Tensor, team: Team) -> Tensor:
    left, right = left.detach(), right.detach()
    result = left.new_empty(len(left), right.shape[1])
    by_rows = result.shape[0] >= result.shape[1]

    def fill(part: slice) -> None:
        if by_rows:
            _into(result[part], left[part], right)
        else:
            _into(result[:, part], left, right[:, part])

    team.map(fill, _pieces(max(result.shape), left, right))
    return result


def _into(result: Tensor, left: Tensor, right: Tensor) -> Tensor:
    if not left.is_cpu:
        return torch.mm(left, right, out=result)
    with np.errstate(all="ignore"):  # the loss will show it
        # NumPy's BLAS is quicker than PyTorch's on AMD's processors.
        np.matmul(left.numpy(), right.numpy(), out=result.numpy())
    return result


def _pieces(length: int, left: Tensor, right: Tensor) -> list[slice]:
    n = min(len(left) * right.numel() // OPERATIONS_PER_PIECE, MOST_PIECES, length)
    n = n - n % 2 if n > 1 and left.is_cpu else 1
    return [slice(*ends) for ends in pairwise(length * i // n for i in range(n + 1))]
