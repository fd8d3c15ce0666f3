"""LDA's speed beside tomotopy and MALLET, with the same priors, sweeps and threads.

Each cell gives million tokens a second and, in brackets, the final log-likelihood per token.
"""

import argparse
import os
from time import process_time
from unittest.mock import patch

import numpy as np
import peers
from corpora import SPEED_CORPORA
from peers import Mallet, Sktopic, Tomotopy

FEWEST_DRAWS = 30_000_000  # a small corpus gets more sweeps, so that MALLET's compiler warms up
FEW_SWEEPS, MOST_WEIGHTS = 20, 10**9  # for tomotopy; a weight is one token's for one topic


class Portable(Sktopic):
    def fit(self, *arguments):
        with patch.dict(os.environ, SKTOPIC_SIMD="portable"):
            return super().fit(*arguments)


def processor_time():
    """Count finished child processes too, such as MALLET."""
    return process_time() + sum(os.times()[2:4])


def race(libraries, n_tokens, n_topics, n_sweeps, n_threads, n_seeds):
    """Return the median rate and likelihood of each library. They take turns."""

    def run(name, seed):
        # All of tomotopy's sweeps cost about the same, so a few tell its rate.
        is_cut = name == "tomotopy" and n_tokens * n_sweeps * n_topics > MOST_WEIGHTS
        n_run = max(FEW_SWEEPS, MOST_WEIGHTS // (n_tokens * n_topics)) if is_cut else n_sweeps
        seconds, likelihood = libraries[name].fit(n_topics, n_run, n_threads, seed)
        return n_tokens * n_run / seconds / 1e6, np.nan if is_cut else likelihood

    runs = [{name: run(name, seed) for name in libraries} for seed in range(n_seeds)]
    return {name: np.median([each[name] for each in runs], axis=0) for name in libraries}


def describe(rate, likelihood):
    note = "cut short" if np.isnan(likelihood) else f"{likelihood:.3f}"
    return f"{rate:.1f} ({note.replace('-', '−')})"


if __name__ == "__main__":
    kinds = {"Portable": Portable, "tomotopy": Tomotopy, "MALLET": Mallet}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=SPEED_CORPORA, default=list(SPEED_CORPORA))
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 500, 2000])
    parser.add_argument("--against", nargs="+", choices=kinds, default=list(kinds))
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.threads == 1:  # a busy machine disturbs this clock less
        peers.perf_counter = processor_time

    print("| Corpus | Topics | Sweeps | sktopic |", " | ".join(arguments.against), "| Ratio |")
    for corpus in arguments.corpora:
        counts = SPEED_CORPORA[corpus]()
        libraries = {"sktopic": Sktopic(counts)} | {n: kinds[n](counts) for n in arguments.against}
        n_tokens = int(counts.sum())
        n_sweeps = max(arguments.sweeps, round(FEWEST_DRAWS // n_tokens, -2))
        for n_topics in arguments.topics:
            results = race(
                libraries, n_tokens, n_topics, n_sweeps, arguments.threads, arguments.seeds
            )
            cells = " | ".join(describe(*result) for result in results.values())
            rates = [results[name][0] for name in ("tomotopy", "MALLET") if name in results]
            ratio = results["sktopic"][0] / max(rates, default=np.nan)
            print(f"| {corpus} | {n_topics:,} | {n_sweeps} | {cells} | {ratio:.1f}× |", flush=True)
