"""Running a chain: when to sweep, learn the priors, record the likelihood and average."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sktopic._progress import progress_bar
from sktopic.gibbs._chain import Chain, Expected
from sktopic.gibbs._factors import Factor, gather
from sktopic.gibbs._priors import Lengths, learn_alpha, learn_beta, log_joint

STOCK_EVERY = 10  # sweeps between looks at the likelihood and the priors
FIRST_LEARNING_SWEEP = 20
AVERAGED_SHARE, MOST_SAMPLES = 0.3, 20
TOKENS_PER_PROGRESS_STEP = 20_000_000


@dataclass
class Priors:
    """α and β, and which of them are being learned."""

    alpha: NDArray[np.float64]
    beta: float
    learn_alpha: bool
    learn_beta: bool


def averaged_sweeps(sweeps: range) -> list[int]:
    """Return the sweeps, counted from 1, whose conditionals make up the estimates.

    They are spread over the end of the chain, since neighbouring sweeps say much the same.
    """
    span = max(1, min(int(AVERAGED_SHARE * sweeps.stop), len(sweeps)))
    gap = max(1, min(STOCK_EVERY, span // 3), span // MOST_SAMPLES)
    return list(range(sweeps.stop, sweeps.stop - span, -gap))[:MOST_SAMPLES]


def train(
    chain: Chain, priors: Priors, factors: Sequence[Factor], n_sweeps: int, verbose: bool
) -> tuple[Expected, dict[int, float]]:
    """Move the chain and the priors on.

    Returns the expected counts, and the log-likelihood per token by sweep.
    """
    grid = chain.grid
    n_tokens, n_words = len(grid.topics), len(grid.word_sizes)
    lengths = Lengths(*np.unique(grid.doc_sizes, return_counts=True))
    sweeps = range(chain.n_sweeps, chain.n_sweeps + n_sweeps)
    averaged = averaged_sweeps(sweeps)
    expected = Expected(
        np.zeros((len(grid.doc_sizes), chain.n_topics)), np.zeros((n_words, chain.n_topics))
    )
    longest_step = max(1, TOKENS_PER_PROGRESS_STEP // n_tokens)
    if any(factor.changes_every_sweep for factor in factors):
        longest_step = 1
    trace = {}

    with progress_bar(n_sweeps, "Sampling", "sweep", verbose) as bar:
        while (done := chain.n_sweeps) < sweeps.stop:
            modifiers = gather(factors, chain, priors.alpha)
            if done + 1 in averaged:
                chain.advance(1, priors.alpha, priors.beta, expected, modifiers)
            else:
                to_average = min(sweep for sweep in averaged if sweep > done) - 1 - done
                step = min(to_average, STOCK_EVERY - done % STOCK_EVERY, longest_step)
                chain.advance(step, priors.alpha, priors.beta, None, modifiers)

            on_schedule = chain.n_sweeps % STOCK_EVERY == 0
            if on_schedule or chain.n_sweeps == sweeps.stop:
                docs, words = chain.take_stock()
                if on_schedule and chain.n_sweeps >= FIRST_LEARNING_SWEEP:
                    if priors.learn_alpha:
                        priors.alpha = learn_alpha(docs, lengths, priors.alpha)
                    if priors.learn_beta:
                        priors.beta = learn_beta(words, chain.totals, priors.beta, n_words)
                joint = log_joint(
                    docs, words, lengths, chain.totals, priors.alpha, priors.beta, n_words
                )
                trace[chain.n_sweeps] = joint / n_tokens
                bar.set_postfix_str(f"log-likelihood {joint / n_tokens:.4f}", refresh=False)
            bar.update(chain.n_sweeps - done)

    for sums in expected:
        sums /= len(averaged)
    return expected, trace
