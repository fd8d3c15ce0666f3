"""LDA's speed beside tomotopy and MALLET, with the same priors, sweeps and threads.

Each cell gives million tokens a second and, in brackets, the final log-likelihood per token.
"""

import argparse
import os
from unittest.mock import patch

import numpy as np
from corpora import SPEED_CORPORA
from peers import Mallet, Sktopic, Tomotopy

FEWEST_DRAWS = 30_000_000  # a small corpus gets more sweeps, so that MALLET's compiler warms up
FEW_SWEEPS = 5
HOPELESS = 0.6  # of MALLET's rate


class Portable(Sktopic):
    def fit(self, *arguments):
        with patch.dict(os.environ, SKTOPIC_SIMD="portable"):
            return super().fit(*arguments)


def race(libraries, n_tokens, n_topics, n_sweeps, n_threads, n_seeds):
    """Return the median rate and likelihood of each library. The slower peer runs only once."""

    def run(name, seed, n_sweeps=n_sweeps):
        seconds, likelihood = libraries[name].fit(n_topics, n_sweeps, n_threads, seed)
        return n_tokens * n_sweeps / seconds / 1e6, likelihood

    runs = {name: [run(name, 0)] for name in ("Portable", "sktopic", "MALLET")}
    # All of tomotopy's sweeps cost about the same, and with many topics they take minutes.
    rate, _ = run("tomotopy", 0, FEW_SWEEPS)
    is_hopeless = n_topics > 100 and rate < HOPELESS * runs["MALLET"][0][0]
    runs["tomotopy"] = [(rate, np.nan) if is_hopeless else run("tomotopy", 0)]
    faster = max("tomotopy", "MALLET", key=lambda name: runs[name][0][0])
    for seed in range(1, n_seeds):  # in turns, so that a slow spell hits both alike
        for name in "sktopic", faster:
            runs[name].append(run(name, seed))
    return {name: np.median(runs[name], axis=0) for name in libraries}


def describe(rate, likelihood):
    note = f"{FEW_SWEEPS} sweeps" if np.isnan(likelihood) else f"{likelihood:.3f}"
    return f"{rate:.1f} ({note.replace('-', '−')})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=SPEED_CORPORA, default=list(SPEED_CORPORA))
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 500, 2000])
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    print("| Corpus | Topics | Sweeps | sktopic | tomotopy | MALLET | Ratio | Portable |")
    for corpus in arguments.corpora:
        counts = SPEED_CORPORA[corpus]()
        kinds = {"sktopic": Sktopic, "tomotopy": Tomotopy, "MALLET": Mallet, "Portable": Portable}
        libraries = {name: kind(counts) for name, kind in kinds.items()}
        n_tokens = int(counts.sum())
        n_sweeps = max(arguments.sweeps, round(FEWEST_DRAWS // n_tokens, -2))
        for n_topics in arguments.topics:
            *three, portable = race(
                libraries, n_tokens, n_topics, n_sweeps, arguments.threads, arguments.seeds
            ).values()
            cells = " | ".join(describe(*result) for result in three)
            ratio = three[0][0] / max(three[1][0], three[2][0])
            print(
                f"| {corpus} | {n_topics:,} | {n_sweeps} | {cells} | **{ratio:.1f}×** "
                f"| {portable[0]:.1f} |",
                flush=True,
            )
