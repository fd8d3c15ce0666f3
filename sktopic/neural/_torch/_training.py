"""Training the VAE with skorch."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import Callback, EarlyStopping, LRScheduler, ParamMapper

from sktopic._utils.device import find_device
from sktopic._utils.progress import progress_bar
from sktopic._utils.threads import Team, one_blas_thread
from sktopic.neural._design import Design, Frozen, Inputs, Trained, Weights
from sktopic.neural._torch._batches import Batch, Batches
from sktopic.neural._torch._layers import Workshop
from sktopic.neural._torch._products import one_torch_thread, repeatable_sums
from sktopic.neural._torch._resuming import Checkpointer, result_of
from sktopic.neural._torch._vae import VAE

_WITH_STATE = EarlyStopping, LRScheduler, ParamMapper


def train(
    model: Any,
    design: Design,
    start: Weights,
    frozen: Frozen,
    inputs: Inputs,
    parts: Sequence[Any],
    batch_size: int,
    rng: np.random.Generator,
    checkpointer: Checkpointer | None = None,
) -> Trained:
    """Train as a model's parameters say, on the first of two parts of the rows.

    `start` replaces some or all of the random weights. A `checkpointer` writes checkpoints, and
    resumes from an existing one.
    """
    n_epochs, n_done = int(model.max_iter), checkpointer.n_epochs if checkpointer else 0
    device = find_device(model.device, design.n_bytes(batch_size))
    generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
    training, validation = parts
    batches = (
        Batches(inputs, training, batch_size, device, rng),
        Batches(inputs, validation, batch_size, device, None) if len(validation) else None,
    )
    with (
        one_torch_thread(),
        repeatable_sums(device),
        one_blas_thread(),
        torch.enable_grad(),
        Team.for_jobs(1 if model.n_jobs is None else model.n_jobs) as team,
        progress_bar(n_epochs, "Training", "epoch", bool(model.verbose), n_done) as bar,
    ):
        shop = Workshop(team, float(model.dropout), generator, getattr(model, "link_weight", 0))
        vae = VAE(design, shop).float()
        vae.load_state_dict({k: torch.tensor(v.copy()) for k, v in start.items()}, strict=False)
        for name, rows in frozen.items():
            vae.get_parameter(name).requires_grad_(not rows.all())
        partly = {name: rows for name, rows in frozen.items() if not rows.all()}
        callbacks = [_Hold(partly), _Watch(bar, type(model).__name__), *_callbacks(model)]
        if checkpointer:
            callbacks.append(checkpointer)  # last, so that it sees what the others have done
        net = _Net(
            vae,
            criterion=torch.nn.Identity,
            max_epochs=0 if checkpointer and checkpointer.is_finished else n_epochs - n_done,
            lr=float(model.learning_rate),
            callbacks=callbacks,
            device=device,
            verbose=0,
            **_optimizer(model),
        ).fit(batches)
    if checkpointer:
        checkpointer.finish(net)
    return result_of(net)


class _Net(NeuralNet):
    """A net whose data are ready-made batches, and whose module returns the loss."""

    _interrupted = False

    def get_split_datasets(self, X: Any, y: object = None, **params: object) -> Any:
        return X

    def get_iterator(self, dataset: Batches, training: bool = False) -> Batches:
        return dataset

    def infer(self, x: Batch, **params: object) -> torch.Tensor:
        return self.module_(x)

    def get_loss(self, y_pred: torch.Tensor, *others: object, **named: object) -> torch.Tensor:
        return y_pred

    def fit_loop(self, *arguments: Any, **named: Any) -> None:
        try:
            super().fit_loop(*arguments, **named)
        except KeyboardInterrupt:  # which is also how EarlyStopping stops
            stoppers = [c for _, c in self.callbacks_ if isinstance(c, EarlyStopping)]
            self._interrupted = all(c.misses_ != c.patience for c in stoppers)

    def fit(self, X: Any) -> "_Net":
        super().fit(X)
        if self._interrupted:  # skorch would swallow it
            raise KeyboardInterrupt
        return self


class _Hold(Callback):
    """Puts the frozen rows of some weights back after each step."""

    def __init__(self, frozen: Frozen) -> None:
        self.frozen = frozen

    def on_train_begin(self, net: _Net, **others: object) -> None:
        self.held = []
        for name, mask in self.frozen.items():
            weights = net.module_.get_parameter(name).data
            rows = torch.tensor(np.flatnonzero(mask), device=weights.device)
            self.held.append((weights, rows, weights[rows]))

    def on_batch_end(self, net: _Net, **others: object) -> None:
        for weights, rows, values in self.held:
            weights.index_copy_(0, rows, values)


class _Watch(Callback):
    """Shows progress, and ends a run that diverges."""

    def __init__(self, bar: Any, name: str) -> None:
        self.bar, self.name = bar, name

    def on_batch_end(self, net: _Net, loss: torch.Tensor, **others: object) -> None:
        if not math.isfinite(loss.item()):
            raise FloatingPointError(
                f"{self.name} diverged in epoch {len(net.history)}: its loss is not finite. "
                f"Lower learning_rate, which is {net.lr:g}."
            )

    def __getstate__(self) -> dict[str, Any]:
        return {"bar": progress_bar(None, "", "", show=False), "name": self.name}

    def on_epoch_end(self, net: _Net, **others: object) -> None:
        if len(net.history) > 1:  # or memory would grow with every step
            del net.history[-2]["batches"][:-1]
        self.bar.set_postfix_str(f"loss {net.history[-1, 'train_loss']:.2f}", refresh=False)
        self.bar.update(1)


def _callbacks(model: Any) -> list[Any]:
    """Copy skorch's own callbacks, which would leave the optimiser in the model's parameters."""
    has_validation = model.early_stopping or model.validation_fraction

    def spared(callback: Any) -> Any:
        if isinstance(callback, tuple | list):
            return callback[0], spared(callback[1])
        if getattr(callback, "monitor", "") == "valid_loss" and not has_validation:
            raise ValueError(
                f"{type(callback).__name__} reads valid_loss. Set validation_fraction."
            )
        if model.checkpoint is not None and isinstance(callback, _WITH_STATE):
            raise ValueError(
                f"A checkpoint cannot hold the state of the callback {type(callback).__name__}. "
                "Leave out one of the two; early_stopping=True does work with checkpoints."
            )
        own = (
            k.__module__.startswith("skorch.") for k in type(callback).__mro__ if k is not Callback
        )
        return copy(callback) if any(own) else callback

    callbacks = list(map(spared, model.callbacks or ()))
    if model.early_stopping:
        stopper = EarlyStopping(patience=int(model.n_iter_no_change), load_best=True)
        callbacks.append(("early_stopping", stopper))
    return callbacks


def _optimizer(model: Any) -> dict[str, Any]:
    momentum = float(model.momentum)
    kind, options = {
        "adam": (torch.optim.Adam, {"betas": (momentum, 0.99), "fused": True}),
        "sgd": (torch.optim.SGD, {"momentum": momentum}),
        "rmsprop": (torch.optim.RMSprop, {"momentum": momentum}),
        "adagrad": (torch.optim.Adagrad, {}),
        "adadelta": (torch.optim.Adadelta, {}),
        "asgd": (torch.optim.ASGD, {}),
    }[model.optimizer]
    settings = {"weight_decay": float(model.weight_decay), **options}  # type: ignore[dict-item]
    return {"optimizer": kind} | {f"optimizer__{name}": value for name, value in settings.items()}
