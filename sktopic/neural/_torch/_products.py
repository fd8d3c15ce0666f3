"""Large matrix products on several threads, with the same result for any number of them.

PyTorch splits sums by its number of threads, so one seed could give several models. Here it gets
one thread, and the work is split into pieces that depend only on its shape.
"""

import math
from contextlib import AbstractContextManager, nullcontext
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sktopic._utils.threads import Team, Undo, process_setting

OPERATIONS_PER_PIECE, MOST_PIECES = 2 * 10**7, 4


def one_torch_thread() -> AbstractContextManager[None]:
    """Switch PyTorch's threads off for a while."""
    return process_setting(_limit_threads)


def _limit_threads() -> Undo:
    undo = partial(torch.set_num_threads, torch.get_num_threads())
    torch.set_num_threads(1)
    return undo


def repeatable_sums(device: str) -> AbstractContextManager[None]:
    """Make a GPU add in a fixed order for a while, as one thread of the CPU does anyway."""
    return nullcontext() if device == "cpu" else process_setting(_choose_deterministic_kernels)


def _choose_deterministic_kernels() -> Undo:
    # Mode 1 takes the same kernels as mode 2, which would also raise: in other threads' work, and
    # in older releases at every product. `use_deterministic_algorithms` resets the compiler too.
    mode = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode(max(mode, 1))
    return partial(torch.set_deterministic_debug_mode, mode)


def product(left: Tensor, right: Tensor, team: Team) -> Tensor:
    """Return ``left @ right``."""
    return _Product.apply(left, right, team)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, team: Team) -> Tensor:
        ctx.save_for_backward(left, right)
        ctx.team = team
        return multiply(left, right, team)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (left, right), (for_left, for_right, _) = ctx.saved_tensors, ctx.needs_input_grad
        return (
            multiply(gradient, right.T, ctx.team) if for_left else None,
            multiply(left.T, gradient, ctx.team) if for_right else None,
            None,
        )


def multiply(left: Tensor, right: Tensor, team: Team) -> Tensor:
    """Return ``left @ right``, without a gradient.

    The longest of the three sides is cut, so that the largest arrays are read only once.
    """
    left, right = left.detach(), right.detach()
    n_rows, n_terms, n_columns = sides = *left.shape, right.shape[1]
    parts = pieces(max(sides), math.prod(sides), left)
    if len(parts) == 1:
        return _matmul(left, right)
    if n_terms > max(n_rows, n_columns):
        return reduce(Tensor.add_, team.map(lambda p: _matmul(left[:, p], right[p]), parts))
    result = left.new_empty(n_rows, n_columns)
    if n_rows >= n_columns:
        team.map(lambda p: _matmul(left[p], right, result[p]), parts)
    else:
        team.map(lambda p: _matmul(left, right[:, p], result[:, p]), parts)
    return result


def _matmul(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    if not left.is_cpu:
        return torch.mm(left, right, out=out)
    out = left.new_empty(left.shape[0], right.shape[1]) if out is None else out
    with np.errstate(all="ignore"):  # the loss will show it
        # NumPy's BLAS is quicker than PyTorch's on AMD's processors.
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    return out


def pieces(length: int, n_operations: int, like: Tensor) -> list[slice]:
    """Cut a side into pieces that are worth a thread each. A GPU gets it whole."""
    n = min(n_operations // OPERATIONS_PER_PIECE, MOST_PIECES, length)
    n = n - n % 2 if n > 1 and like.is_cpu else 1
    return [slice(*ends) for ends in pairwise(length * i // n for i in range(n + 1))]
