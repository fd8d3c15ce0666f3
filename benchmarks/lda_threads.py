"""LDA on two threads against one, in many short pairs of fits, since timings are noisy."""

import numpy as np
from corpora import newsgroups_matrix
from peers import Sktopic

library = Sktopic(newsgroups_matrix())
for n_topics, n_pairs in (20, 11), (100, 9), (500, 5):
    seconds = np.array(
        [[library.fit(n_topics, 100, n, seed)[0] for n in (1, 2)] for seed in range(n_pairs)]
    )
    ratios = seconds[:, 0] / seconds[:, 1]
    print(
        f"K={n_topics}: {np.median(ratios):.2f}x, median of {n_pairs} pairs "
        f"({ratios.min():.2f} to {ratios.max():.2f})",
        flush=True,
    )
