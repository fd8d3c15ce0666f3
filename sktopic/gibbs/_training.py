"""Running a chain: when to sweep, learn the priors, record the likelihood and average."""

from collections.abc import Sequence

import numpy as np

from sktopic._progress import progress_bar
from sktopic.gibbs._chain import Chain, Expected
from sktopic.gibbs._factors import Factor, gather
from sktopic.gibbs._priors import Priors

STOCK_EVERY = 10  # sweeps between looks at the likelihood and the priors
FIRST_LEARNING_SWEEP = 20
AVERAGED_SHARE, MOST_SAMPLES = 0.3, 20
TOKENS_PER_PROGRESS_STEP = 20_000_000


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
            alpha, beta = priors.docs.alpha, priors.words.beta
            modifiers = gather(factors, chain, alpha)
            if done + 1 in averaged:
                chain.advance(1, alpha, beta, expected, modifiers)
            else:
                to_average = min(sweep for sweep in averaged if sweep > done) - 1 - done
                step = min(to_average, STOCK_EVERY - done % STOCK_EVERY, longest_step)
                chain.advance(step, alpha, beta, None, modifiers)

            on_schedule = chain.n_sweeps % STOCK_EVERY == 0
            if on_schedule or chain.n_sweeps == sweeps.stop:
                learning = on_schedule and chain.n_sweeps >= FIRST_LEARNING_SWEEP
                if learning and chain.n_sweeps < min(averaged):  # then topics keep their ids
                    priors.docs.rearrange(chain, beta)
                trace[chain.n_sweeps] = joint = take_stock(chain, priors, learning) / n_tokens
                bar.set_postfix_str(f"log-likelihood {joint:.4f}", refresh=False)
            bar.update(chain.n_sweeps - done)

    for sums in expected:
        sums /= len(averaged)
    return expected, trace


def take_stock(chain: Chain, priors: Priors, learning: bool) -> float:
    """Return log p(words, topics), perhaps after the priors have learned from the counts."""
    docs, words = chain.take_stock()
    if learning:
        priors.docs.learn(chain, docs)
        priors.words.learn(chain, words)
    return priors.docs.log_probability(chain, docs) + priors.words.log_probability(chain, words)
