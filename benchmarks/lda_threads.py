"""LDA on two threads against one, in many short rounds of fits, since timings are noisy.

The ceiling is what the machine gains from its second core: two separate fits, run at once.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from corpora import newsgroups_matrix
from intervals import median_and_range
from peers import Sktopic

library = Sktopic(newsgroups_matrix())


def gains(n_topics, seed):
    one, two = (library.fit(n_topics, 100, n_threads, seed)[0] for n_threads in (1, 2))
    with ThreadPoolExecutor(2) as pool:
        at_once = list(pool.map(lambda _: library.fit(n_topics, 100, 1, seed)[0], range(2)))
    return one / two, sum(one / seconds for seconds in at_once)


print("| Topics | Two threads against one | Ceiling | Rounds |")
for n_topics, n_rounds in (20, 7), (100, 7), (500, 5):
    results = np.transpose([gains(n_topics, seed) for seed in range(n_rounds)])
    cells = " | ".join(median_and_range(column, 2) for column in results)
    print(f"| {n_topics} | {cells} | {n_rounds} |", flush=True)
