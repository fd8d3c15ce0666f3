"""LDA's speed on 20 Newsgroups beside tomotopy and MALLET, with the same priors and sweeps."""

import argparse

import numpy as np
from corpora import newsgroups_matrix
from peers import Mallet, Sktopic, Tomotopy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 500])
parser.add_argument("--sweeps", type=int, default=100)
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()

counts = newsgroups_matrix()
print(f"{counts.shape[0]:,} documents, {counts.shape[1]:,} words, {counts.sum():,} tokens")
contenders = {"sktopic": Sktopic(counts), "tomotopy": Tomotopy(counts), "MALLET": Mallet(counts)}

for n_topics in arguments.topics:
    runs = {name: [] for name in contenders}
    for seed in range(arguments.repeats):  # in turns, so that a slow spell hits all alike
        for name, library in contenders.items():
            runs[name].append(library.fit(n_topics, arguments.sweeps, arguments.threads, seed))

    print(f"\nK={n_topics}: median (range) of {arguments.repeats} seeds")
    rate = {}
    for name, results in runs.items():
        seconds, likelihood = np.transpose(results)
        rates = counts.sum() * arguments.sweeps / seconds / 1e6
        rate[name] = np.median(rates)
        print(
            f"  {name:8} {rate[name]:6.1f} ({rates.min():.1f} to {rates.max():.1f}) M tokens/s"
            f"   log-likelihood {np.median(likelihood):.3f}"
            f" ({likelihood.min():.3f} to {likelihood.max():.3f})"
        )
    ratio = rate["sktopic"] / max(rate["tomotopy"], rate["MALLET"])
    print(f"  against the faster peer: {ratio:.2f}x", flush=True)
