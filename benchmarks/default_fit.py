"""The default LDA beside that of another built checkout, whose folder is the argument.

Each side fits in a process of its own, on one thread, and they take turns. Both get the same
90 % of the documents and the same seeds, and the same code scores them. Times are processor time.
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import process_time

import numpy as np

MORE_TOPICS = ["raw/bbc:50", "networks/Cora:50", "sttm/SearchSnippets:50"]


def start(checkout):
    sys.path.insert(0, checkout)
    fit(np.random.default_rng(0).poisson(1, (50, 20)), 2, 0)  # loads the libraries


def fit(counts, n_topics, seed):
    from sktopic import LDA

    before = process_time()
    lda = LDA(n_topics, n_jobs=1, random_state=seed).fit(counts)
    return (
        process_time() - before,
        lda.n_iter_,
        (lda.components_, lda.doc_topic_, lda.doc_topic_prior_),
    )


def compare(sides, name, n_seeds):
    from lda_quality import Task

    corpus, _, asked = name.partition(":")
    task = Task(corpus)
    n_topics = int(asked or task.n_topics)
    runs = [
        [side.submit(fit, task.train, n_topics, seed).result() for side in sides]
        for seed in range(n_seeds)
    ]
    means = []
    for seconds, n_sweeps, fits in (zip(*own, strict=True) for own in zip(*runs, strict=True)):
        scores = task.score(fits)
        means.append(
            np.mean(
                [seconds, n_sweeps, scores["Perplexity"], scores["NMI"], scores["NPMI"]], axis=1
            )
        )
    old, new = means
    return (
        f"| {corpus} | {task.train.sum() / task.train.shape[0]:.0f} | {n_topics} "
        f"| {old[1]:.0f} → {new[1]:.0f} | {old[0]:.2f} → {new[0]:.2f} | {old[0] / new[0]:.1f}× "
        f"| {100 * (new[2] / old[2] - 1):+.1f} % | {new[3] - old[3]:+.3f} "
        f"| {new[4] - old[4]:+.3f} |"
    )


if __name__ == "__main__":
    from lda_quality import DEVELOPMENT, UNTOUCHED

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("--corpora", nargs="+", default=DEVELOPMENT + UNTOUCHED + MORE_TOPICS)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    fresh, checkouts = (
        multiprocessing.get_context("spawn"),
        (arguments.checkout, str(Path(__file__).parents[1])),
    )
    sides = [ProcessPoolExecutor(1, fresh, start, [checkout]) for checkout in checkouts]
    print("| Corpus | Length | Topics | Sweeps | Seconds | Speed-up | Perplexity | NMI | NPMI |")
    print("|---" * 9 + "|")
    for name in arguments.corpora:
        print(compare(sides, name, arguments.seeds), flush=True)
