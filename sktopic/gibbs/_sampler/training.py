"""Running a chain: when to sweep, learn the priors, record the likelihood and average."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sktopic._utils.progress import progress_bar
from sktopic.gibbs._sampler.chain import Chain, Expected
from sktopic.gibbs._sampler.factors import Factor, gather
from sktopic.gibbs._sampler.priors import Priors

STOCK_EVERY = 10  # sweeps between recording the likelihood and updating the priors
FIRST_LEARNING_SWEEP = 20
AVERAGED_SHARE, MOST_SAMPLES = 0.3, 20
TOKENS_PER_PROGRESS_STEP = 20_000_000
# A chain has converged once its mean log-likelihood per token over a window of records is less
# than this far from that of the window before.
SETTLED_GAIN, WINDOW = 0.005, 10
MOST_SWEEPS = 1000  # where no number is given


def averaged_sweeps(sweeps: range) -> list[int]:
    """Return the sweeps, counted from 1, whose conditionals make up the estimates.

    They are spread over the end of the chain, since consecutive sweeps are strongly correlated.
    """
    span = max(1, min(int(AVERAGED_SHARE * sweeps.stop), len(sweeps)))
    gap = max(1, min(STOCK_EVERY, span // 3), span // MOST_SAMPLES)
    return list(range(sweeps.stop, sweeps.stop - span, -gap))[:MOST_SAMPLES]


def settled_sweep(trace: dict[int, float]) -> int | None:
    """Return the first sweep by which the log-likelihood had levelled off, if there is one."""
    if len(trace) < 2 * WINDOW:
        return None
    means = sliding_window_view(np.array(list(trace.values())), WINDOW).mean(axis=1)
    level = np.flatnonzero(np.abs(means[WINDOW:] - means[:-WINDOW]) < SETTLED_GAIN)
    return int(list(trace)[level[0] + 2 * WINDOW - 1]) if len(level) else None


class Training:
    """Runs a chain, updates its priors, and sums the expected counts for the estimates.

    With ``n_sweeps=None`` it ends as soon as all the averaged sweeps lie after convergence.
    """

    def __init__(
        self, chain: Chain, priors: Priors, factors: Sequence[Factor], n_sweeps: int | None
    ) -> None:
        self.chain, self.priors, self.factors = chain, priors, factors
        self.sweeps = range(chain.n_sweeps, chain.n_sweeps + (n_sweeps or MOST_SWEEPS))
        self._is_open_ended = n_sweeps is None
        self.averaged = averaged_sweeps(self.sweeps)
        self.n_tokens = int(chain.grid.word_sizes.sum())
        sides = chain.grid.doc_sizes, chain.grid.word_sizes
        self.expected = Expected(*(np.zeros((len(sizes), chain.n_topics)) for sizes in sides))
        self.trace: dict[int, float] = {}  # the log-likelihood per token, by sweep

    def run(self, verbose: bool, after_stock: Callable[[], None] = lambda: None) -> Self:
        """Sweep to the end, and average the expected counts."""
        chain, first = self.chain, self.sweeps.start
        n_done = chain.n_sweeps - first
        with progress_bar(len(self.sweeps), "Sampling", "sweep", verbose, n_done) as bar:
            while (before := chain.n_sweeps) < self.sweeps.stop:
                self._advance()
                if chain.n_sweeps % STOCK_EVERY == 0 or chain.n_sweeps == self.sweeps.stop:
                    self.trace[chain.n_sweeps] = joint = self._take_stock() / self.n_tokens
                    self.plan_end()
                    bar.total = len(self.sweeps)
                    bar.set_postfix_str(f"log-likelihood {joint:.4f}", refresh=False)
                    after_stock()
                bar.update(chain.n_sweeps - before)
        for sums in self.expected:
            sums /= len(self.averaged)
        return self

    def plan_end(self) -> None:
        """Schedule an earlier end if the chain has converged. A second call changes nothing."""
        if not self._is_open_ended:
            return
        first = self.sweeps.start
        settled = settled_sweep({at: joint for at, joint in self.trace.items() if at > first})
        if settled and settled < min(self.averaged):
            stop = STOCK_EVERY * (int(settled / (1 - AVERAGED_SHARE)) // STOCK_EVERY + 1)
            self.sweeps = range(first, min(stop, self.sweeps.stop))
            self.averaged = averaged_sweeps(self.sweeps)

    def _advance(self) -> None:
        """Sweep up to the next averaged sweep, or the next update of priors, factors or bar."""
        done, alpha, beta = self.chain.n_sweeps, self.priors.docs.alpha, self.priors.words.beta
        modifiers = gather(self.factors, self.chain, alpha)
        if done + 1 in self.averaged:
            self.chain.advance(1, alpha, beta, self.expected, modifiers)
            return
        step = min(
            min(sweep for sweep in self.averaged if sweep > done) - 1 - done,
            STOCK_EVERY - done % STOCK_EVERY,
            max(1, TOKENS_PER_PROGRESS_STEP // self.n_tokens),
            *(1 for factor in self.factors if factor.changes_every_sweep),
        )
        self.chain.advance(step, alpha, beta, None, modifiers)

    def _is_learning(self) -> bool:
        done = self.chain.n_sweeps
        return done % STOCK_EVERY == 0 and done >= FIRST_LEARNING_SWEEP

    def _take_stock(self) -> float:
        """Return log p(words, topics), after updating the priors if that is due."""
        chain, (docs, words) = self.chain, self.priors
        learning = self._is_learning()
        if learning and chain.n_sweeps < min(self.averaged):  # from then on, topics keep their ids
            docs.rearrange(chain, words.beta)
        doc_tally, word_tally = chain.take_stock()
        if learning:
            docs.learn(chain, doc_tally)
            words.learn(chain, word_tally)
        return docs.log_probability(chain, doc_tally) + words.log_probability(chain, word_tally)
