"""The short schedule of a default fit, for a chain that has a good start.

Under small priors a token seldom leaves its topic, so a plain chain needs hundreds of sweeps
between independent samples. Here the priors are raised for two sweeps in five, which loosens the
tokens, and three ordinary sweeps then let them settle before the next sample.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain, Expected
from sktopic.gibbs._sampler.factors import Factor, gather
from sktopic.gibbs._sampler.priors import Priors, within_bounds
from sktopic.gibbs._sampler.training import STOCK_EVERY, Training

# What heating adds to a prior, as a share of the mean count that the prior is added to.
DOC_HEAT, WORD_HEAT = 0.15, 0.2
MOST_DOC_HEAT, MOST_WORD_HEAT = 4, 5  # times the prior, or three sweeps would not cool the chain
HOT_END, LEARNING_END, LEARN_EVERY = 6, 20, 2  # the sweeps before the first cycle
CYCLE, N_HOT = 5, 2
# The chain ends when one more sample would hardly move the estimates, in nats per token.
SETTLED_ERROR = 0.021
FEWEST_SWEEPS, MOST_SWEEPS = 50, 160
SHORT_TEXT, FEWEST_FOR_SHORT = 50, 100  # tokens; a short text changes its topic only as a whole
N_WATCHED = 2000  # tokens, by whose documents and words the error is judged

Heating = Callable[[Any], Any]


class TemperedTraining(Training):
    """Runs a new chain in cycles of heating and cooling, until its estimates have settled."""

    def __init__(self, chain: Chain, priors: Priors, factors: Sequence[Factor]) -> None:
        super().__init__(chain, priors, factors, MOST_SWEEPS)
        self.end_at(MOST_SWEEPS)
        n_documents = np.count_nonzero(chain.grid.doc_sizes)
        fewest = FEWEST_FOR_SHORT if self.n_tokens < SHORT_TEXT * n_documents else FEWEST_SWEEPS
        self._fewest = max([fewest, *(factor.fewest_sweeps for factor in factors)])
        n_words, per_topic = np.count_nonzero(chain.grid.word_sizes), self.n_tokens / chain.n_topics
        self._heat = DOC_HEAT * per_topic / n_documents, WORD_HEAT * per_topic / n_words
        if priors.docs.is_learned:
            priors.docs.alpha = within_bounds(np.full(chain.n_topics, self._heat[0]))
        if priors.words.is_learned:
            priors.words.beta = float(within_bounds(self._heat[1]))
        self._watched = [
            _rows_by_size(sizes) for sizes in (chain.grid.doc_sizes, chain.grid.word_sizes)
        ]

    def end_at(self, sweep: int) -> None:
        """Make this the last sweep."""
        self.sweeps = range(sweep)
        self.averaged = list(range(LEARNING_END + CYCLE, sweep + 1, CYCLE))

    def _advance(self) -> None:
        chain, done = self.chain, self.chain.n_sweeps
        doc_heat, word_heat = map(float, self._heat)
        if done < HOT_END:
            self._sweep(
                LEARN_EVERY, lambda a: np.maximum(a, doc_heat), lambda b: np.maximum(b, word_heat)
            )
        elif done < LEARNING_END:
            self._learn_quickly()
            self._sweep(LEARN_EVERY)
        elif done % CYCLE == 0:
            doc_heat = min(doc_heat, MOST_DOC_HEAT * float(self.priors.docs.alpha.mean()))
            word_heat = min(word_heat, MOST_WORD_HEAT * self.priors.words.beta)
            self._sweep(N_HOT, lambda a: a * (1 + doc_heat / a.mean()), lambda b: b + word_heat)
        elif (done + 1) % CYCLE:
            self._sweep(CYCLE - N_HOT - 1)
        else:
            before = [sums[rows] for sums, rows in zip(self.expected, self._watched, strict=True)]
            self._sweep(1, expected=self.expected)
            may_end = chain.n_sweeps >= self._fewest and chain.n_sweeps % STOCK_EVERY == 0
            if may_end and max(self._errors(before)) < SETTLED_ERROR:
                self.end_at(chain.n_sweeps)

    def _sweep(
        self,
        n_sweeps: int,
        heat_docs: Heating = np.asarray,
        heat_words: Heating = np.asarray,
        expected: Expected | None = None,
    ) -> None:
        """Sweep under the factors, with these changes to α and β, also where they vary by row."""
        chain, (docs, words) = self.chain, self.priors
        step = 1 if any(factor.changes_every_sweep for factor in self.factors) else n_sweeps
        for _ in range(n_sweeps // step):
            modifiers = gather(self.factors, chain, docs.alpha)
            if rows := modifiers.doc_priors:
                modifiers.doc_priors = rows._replace(table=heat_docs(rows.table))
            if rows := modifiers.word_priors:
                modifiers.word_priors = rows._replace(table=heat_words(rows.table))
            alpha, beta = heat_docs(docs.alpha), float(heat_words(words.beta))
            chain.advance(step, alpha, beta, expected, modifiers)

    def _is_learning(self) -> bool:
        return self.chain.n_sweeps > LEARNING_END

    def _learn_quickly(self) -> None:
        """Update the priors, and double the step of α's sum, which the counts follow slowly."""
        docs, words = self.priors
        if docs.is_learned or words.is_learned:
            doc_tally, word_tally = self.chain.take_stock()
            before = docs.alpha.sum()
            docs.learn(self.chain, doc_tally)
            words.learn(self.chain, word_tally)
            docs.alpha = within_bounds(docs.alpha * np.clip(docs.alpha.sum() / before, 0.7, 1.4))

    def _errors(self, before: list[Floats]) -> list[float]:
        """Estimate the χ² distance per token of θ and of φ from their limits, by the last step."""
        n, grid, errors = (self.chain.n_sweeps - LEARNING_END) // CYCLE, self.chain.grid, []
        sides: Any = (
            (grid.doc_sizes, self.priors.docs.alpha),
            (grid.word_sizes, self.priors.words.beta),
        )
        for sums, rows, old, (sizes, prior) in zip(
            self.expected, self._watched, before, sides, strict=True
        ):
            mean = sums[rows] / n
            steps = np.square(mean - old / (n - 1)) / (mean + prior)
            errors.append((n - 1) * float(np.mean(steps.sum(axis=1) / sizes[rows])))
        return errors


def _rows_by_size(sizes: NDArray[np.int64]) -> NDArray[np.intp]:
    """Return the rows of evenly spaced tokens, from the smallest row to the largest."""
    order = np.argsort(sizes, kind="stable")
    ends = np.cumsum(sizes[order])
    return order[np.searchsorted(ends, (np.arange(N_WATCHED) + 0.5) * ends[-1] / N_WATCHED)]
