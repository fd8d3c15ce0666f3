"""The relational models' fitting time against LDA's, on one thread."""

import time

import numpy as np
from corpora import PLAIN_CHAIN, network

from sktopic import LDA, RTM, ConstrainedRTM
from sktopic.datasets import make_document_network


def compare(title, models, corpus, n_rounds):
    times = np.zeros((n_rounds, len(models)))
    for row in times:
        for i, model in enumerate(models.values()):
            start = time.perf_counter()
            model.fit(corpus, corpus["label"])
            row[i] = time.perf_counter() - start
    medians = np.median(times, axis=0)
    cells = (f"{n} {t:.1f} s ({t / medians[0]:.1f}×)" for n, t in zip(models, medians, strict=True))
    print(f"{title}:", "; ".join(cells), flush=True)


if __name__ == "__main__":
    for K in 7, 50:
        models = {"LDA": LDA(K, n_jobs=1, **PLAIN_CHAIN), "RTM": RTM(K, max_iter=1000)}
        models |= {
            f"ConstrainedRTM {p}": ConstrainedRTM(K, constraint_fraction=p, max_iter=1000)
            for p in (0.01, 0.15)
        }
        compare(f"Cora, {K} topics", models, network("Cora")[0], 3)
    for n in 10_000, 100_000:
        corpus = make_document_network(n, 20, 5000, links_per_document=10, random_state=0).corpus
        models = {
            "LDA": LDA(20, max_iter=200, init="random", n_jobs=1),
            "RTM": RTM(20, max_iter=200),
        }
        compare(
            f"{n:,} documents, {corpus['links'].map(len).sum():,} links, 200 sweeps",
            models,
            corpus,
            1,
        )
