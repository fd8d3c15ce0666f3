"""One pass of `partial_fit` over ten shuffled batches, against `fit`: held-out perplexity."""

import time
import warnings

import numpy as np
from corpora import held_out, newsgroups_matrix, tokenized_matrix
from intervals import median_and_range

from sktopic import LDA

N_BATCHES = 10

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(
        "| Corpus | Topics | Perplexity of fit | Of the stream, above that | Time against fit's |"
    )
    for name, counts, n_topics in [
        ("20 Newsgroups", newsgroups_matrix(), 50),
        ("StackOverflow", tokenized_matrix("StackOverflow"), 20),
    ]:
        runs = []
        for seed in range(3):
            train, test = held_out(counts, seed)
            start = time.perf_counter()
            whole = LDA(n_topics, random_state=seed).fit(train)
            middle = time.perf_counter()
            stream = LDA(n_topics, random_state=seed)
            for rows in np.array_split(np.arange(train.shape[0]), N_BATCHES):
                stream.partial_fit(train[rows])
            ratio, best = (time.perf_counter() - middle) / (middle - start), whole.perplexity(test)
            runs.append([best, 100 * (stream.perplexity(test) / best - 1), ratio])
        best, excess, ratios = np.transpose(runs)
        cells = f"{np.median(best):,.0f} | {median_and_range(excess, 1)} %"
        print(f"| {name} | {n_topics} | {cells} | {np.median(ratios):.1f} |", flush=True)
