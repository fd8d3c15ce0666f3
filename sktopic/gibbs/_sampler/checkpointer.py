"""Saving a Gibbs fit to its checkpoint, and resuming from it."""

from typing import Any

import numpy as np

from sktopic.base._checkpoint import Checkpoint
from sktopic.base._documents import Documents
from sktopic.gibbs._sampler.chain import ChainState
from sktopic.gibbs._sampler.priors import LARGEST_PRIOR, SMALLEST_PRIOR
from sktopic.gibbs._sampler.tempering import TemperedTraining
from sktopic.gibbs._sampler.training import STOCK_EVERY, Training

FACTORS_RELEARN_EVERY = 100  # sweeps; at these, little of a factor's state needs saving


class Checkpointer:
    """Writes and restores a model's checkpoint, and does nothing if it has none.

    `start` is the state that the chain continues, or its number if it is one of several.
    """

    def __init__(self, model: Any, documents: Documents, start: ChainState | int | None) -> None:
        self._is_one_of_several = isinstance(start, int)
        self._file = None if model.checkpoint is None else Checkpoint(model, documents, start)
        self.is_resuming = bool(self._file and self._file.stored)
        self.was_tempered = bool(self._file and "last_sweep" in self._file.stored)

    def seed(self, fresh: int) -> int:
        """Return the seed of the fit that is resumed, or else the fresh one."""
        return self._file.take("seed", np.uint64(0)) if self._file and self.is_resuming else fresh

    def keep(self, training: Training) -> None:
        """Write the checkpoint, if it is time to."""
        if self._file is None:
            return
        chain, every = training.chain, FACTORS_RELEARN_EVERY if training.factors else STOCK_EVERY
        # Chains that are each shorter than the interval would otherwise never be written.
        is_last = self._is_one_of_several and chain.n_sweeps == training.sweeps.stop
        if not is_last and (chain.n_sweeps % every or not self._file.is_due()):
            return
        arrays = {
            "seed": np.uint64(chain.seed),
            "topics": chain.grid.export_topics(),
            "recorded_sweeps": list(training.trace),
            "log_likelihoods": list(training.trace.values()),
        }
        if isinstance(training, TemperedTraining):
            arrays["last_sweep"] = training.sweeps.stop
        if chain.n_sweeps >= min(training.averaged):
            by_doc, by_word = training.expected
            arrays["expected_docs"] = by_doc
            arrays["expected_words"] = by_word[chain.grid.word_of_column]
        for key, (holder, name) in _memories(training).items():
            if (value := getattr(holder, name)) is not None:
                arrays[key] = value
        self._file.write(arrays)

    def restore(self, training: Training) -> None:
        """Bring a training that has not begun to where the checkpoint was written."""
        if (file := self._file) is None or not file.stored:
            return
        chain, (docs, words) = training.chain, training.priors
        n_records = np.size(file.stored.get("recorded_sweeps", 0)) or 1
        sweeps = file.take("recorded_sweeps", np.zeros(n_records, dtype=int)).tolist()
        log_likelihoods = file.take("log_likelihoods", np.zeros(n_records))
        training.trace.update(zip(sweeps, log_likelihoods, strict=True))
        training.plan_end()
        if isinstance(training, TemperedTraining):
            if (end := int(file.take("last_sweep", np.int64(0)))) not in training.averaged:
                raise file.damaged()
            training.end_at(end)
        for key, (holder, name) in _memories(training).items():
            if key in file.stored:
                like = getattr(holder, name)
                setattr(holder, name, file.take(key, file.stored[key] if like is None else like))
        topics, priors = file.take("topics", chain.grid.topics), np.append(docs.alpha, words.beta)
        if (
            topics.max() >= chain.n_topics
            or sweeps[-1] - 1 not in training.sweeps
            or not np.all((priors >= SMALLEST_PRIOR) & (priors <= LARGEST_PRIOR))
        ):
            raise file.damaged()
        chain.n_sweeps = sweeps[-1]
        chain.grid.import_topics(topics)
        chain.recount()
        if chain.n_sweeps >= min(training.averaged):
            by_doc, by_word = training.expected
            by_doc[:] = file.take("expected_docs", by_doc)
            by_word[chain.grid.word_of_column] = file.take("expected_words", by_word)
        file.stored.clear()


def _memories(training: Training) -> dict[str, tuple[Any, str]]:
    """Return the attributes of the priors and factors that a checkpoint holds, by key."""
    docs, words = training.priors
    factors = (factor for factor in training.factors if factor is not docs and factor is not words)
    holders: dict[str, Any] = {f"factor{i}": factor for i, factor in enumerate(factors)}
    holders |= {"doc_prior": docs, "word_prior": words}
    return {f"{key}.{name}": (held, name) for key, held in holders.items() for name in held.memory}
