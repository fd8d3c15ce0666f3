"""What delayed topic totals cost in held-out perplexity, against the exact sampler."""

from unittest.mock import patch

import numpy as np
from corpora import newsgroups_matrix, tokenized
from joblib import Parallel, delayed
from sklearn.model_selection import train_test_split

from sktopic import LDA
from sktopic.gibbs._sampler import plan as _plan
from sktopic.preprocessing import TextVectorizer

SEEDS, SWEEPS = range(5), 200


def perplexity(train, test, n_topics, sampler, seed, exact):
    threshold = np.inf if exact else _plan.FEWEST_TOKENS_TO_DELAY
    with patch.object(_plan, "FEWEST_TOKENS_TO_DELAY", threshold):
        model = LDA(
            n_topics, max_iter=SWEEPS, init="random", sampler=sampler, random_state=seed
        ).fit(train)
    return model.perplexity(test[np.ravel(test.sum(axis=1)) >= 2])


if __name__ == "__main__":
    titles = TextVectorizer().fit_transform(tokenized("M10")[0])  # just large enough for delays
    cases = [
        ("20 Newsgroups", newsgroups_matrix(), [20, 100, 500]),
        ("M10", titles, [20, 300, 2000]),
    ]
    print(f"Held-out perplexity after {SWEEPS} sweeps: mean (standard error) of {len(SEEDS)} seeds")
    for name, counts, sizes in cases:
        train, test = train_test_split(counts, test_size=0.1, random_state=0)
        # The exact chain of "auto" is the dense one, which also averages more fully.
        extra = [(2000, "sparse")] * (2000 in sizes)
        for n_topics, sampler in [(size, "auto") for size in sizes] + extra:
            line = f"{name}, {train.sum():,} tokens, K={n_topics}, {sampler}:"
            for label, exact in ("exact", True), ("delayed", False):
                runs = Parallel(-1)(
                    delayed(perplexity)(train, test, n_topics, sampler, s, exact) for s in SEEDS
                )
                line += (
                    f"  {label} {np.mean(runs):.1f} ({np.std(runs, ddof=1) / len(runs) ** 0.5:.1f})"
                )
            print(line, flush=True)
