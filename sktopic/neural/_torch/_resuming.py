"""Writing all that a training run depends on into a checkpoint, and resuming from one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import Callback

from sktopic.base._checkpoint import Checkpoint
from sktopic.neural._design import Trained

_STOPPER_STATE = {"misses_": 0, "dynamic_threshold_": 0.0, "best_epoch_": 0}


def result_of(net: NeuralNet) -> Trained:
    """Return the weights, and the losses of the finished epochs."""
    finished = [epoch for epoch in net.history if "train_loss" in epoch]
    return Trained(
        net.module_.export(),
        [epoch["train_loss"] for epoch in finished],
        [epoch["valid_loss"] for epoch in finished if "valid_loss" in epoch],
    )


class Checkpointer(Callback):
    """Writes checkpoints between epochs. If there is one already, its seed replaces `seed`."""

    def __init__(self, checkpoint: Checkpoint, seed: int) -> None:
        self.checkpoint = checkpoint
        self.seed, self.n_epochs, self.is_finished = seed, 0, False
        if checkpoint.stored:
            self.seed = checkpoint.take("seed", np.uint64(0))
            self.n_epochs = np.size(checkpoint.stored.get("train_loss", ()))
            self.is_finished = checkpoint.take("is_finished", False)

    def on_train_begin(self, net: NeuralNet, X: Any, **others: object) -> None:
        """Restore the stored state."""
        self._shuffler = X[0].shuffler.bit_generator
        if not (file := self.checkpoint).stored:
            return
        net.module_.load_state_dict(self._tensors("weights", net.module_.state_dict()))
        names = ["train_loss"] if X[1] is None else ["train_loss", "valid_loss"]
        curves = {name: file.take(name, np.zeros(self.n_epochs)).tolist() for name in names}
        for epoch in range(self.n_epochs):
            losses = {name: curve[epoch] for name, curve in curves.items()}
            net.history.append({"epoch": epoch + 1, "batches": [], **losses})
        if not self.is_finished:
            self._restore_generators(net)
            self._restore_optimizer(net.optimizer_)
            self._restore_stopper(net)
        file.stored.clear()

    def on_epoch_end(self, net: NeuralNet, **others: object) -> None:
        """Write a checkpoint, if it is time."""
        if not self.checkpoint.is_due():
            return
        arrays = self._results(net) | self._generators(net)
        for index, state in net.optimizer_.state_dict()["state"].items():
            arrays |= _arrays(f"optimizer/{index}", state)
        if stopper := _stopper(net):
            arrays |= {name: getattr(stopper, name) for name in _STOPPER_STATE}
            arrays |= _arrays("best", stopper.best_model_weights_)
        self.checkpoint.write(arrays | {"is_finished": False})

    def finish(self, net: NeuralNet) -> None:
        """Write the final weights, so that a rerun has nothing left to do."""
        if not self.is_finished:
            self.checkpoint.write(self._results(net) | {"is_finished": True})

    def _results(self, net: NeuralNet) -> dict[str, Any]:
        trained = result_of(net)
        return {f"weights/{name}": value for name, value in trained.weights.items()} | {
            "train_loss": trained.losses,
            "valid_loss": trained.validation_losses,
            "seed": np.uint64(self.seed),
        }

    def _generators(self, net: NeuralNet) -> dict[str, Any]:
        state = self._shuffler.state  # whose increment follows from the seed
        numbers = *divmod(state["state"]["state"], 2**64), state["has_uint32"], state["uinteger"]
        noise = net.module_.shop.generator.get_state().numpy()
        return {"shuffler": np.array(numbers, dtype=np.uint64), "noise": noise}

    def _restore_generators(self, net: NeuralNet) -> None:
        stored = {k: self.checkpoint.take(k, like) for k, like in self._generators(net).items()}
        state = self._shuffler.state
        high, low, state["has_uint32"], state["uinteger"] = stored["shuffler"].tolist()
        state["state"]["state"] = high * 2**64 + low
        try:
            self._shuffler.state = state
            net.module_.shop.generator.set_state(torch.tensor(stored["noise"]))
        except (OverflowError, RuntimeError) as error:  # each checks its own state
            raise self.checkpoint.damaged() from error

    def _restore_optimizer(self, optimizer: torch.optim.Optimizer) -> None:
        """Take what is there: each kind of optimiser keeps its own scalars and arrays."""
        states = {}
        for index, weights in enumerate(optimizer.param_groups[0]["params"]):
            group = f"optimizer/{index}"
            like = {
                name.rpartition("/")[2]: weights if array.ndim else weights.new_zeros(())
                for name, array in self.checkpoint.stored.items()
                if name.startswith(f"{group}/")
            }
            states[index] = self._tensors(group, like)
        if len({frozenset(state) for state in states.values() if state}) > 1:
            raise self.checkpoint.damaged()
        optimizer.load_state_dict(optimizer.state_dict() | {"state": states})

    def _restore_stopper(self, net: NeuralNet) -> None:
        if stopper := _stopper(net):
            for name, like in _STOPPER_STATE.items():
                setattr(stopper, name, self.checkpoint.take(name, like))
            stopper.best_model_weights_ = self._tensors("best", net.module_.state_dict())

    def _tensors(self, group: str, like: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        found = (self.checkpoint.take(*named) for named in _arrays(group, like).items())
        return {k: torch.tensor(v, dtype=torch.float32) for k, v in zip(like, found, strict=True)}


def _stopper(net: NeuralNet) -> Any:
    return dict(net.callbacks_).get("early_stopping")


def _arrays(group: str, tensors: Mapping[str, torch.Tensor]) -> dict[str, Any]:
    return {f"{group}/{name}": value.detach().cpu().numpy() for name, value in tensors.items()}
