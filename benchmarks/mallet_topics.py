"""MALLET's topics with learned priors. A seed always gives the same, so they are cached."""

import gzip
import tempfile
from pathlib import Path

import joblib
import numpy as np

CACHE = Path(tempfile.gettempdir(), "sktopic-benchmarks", "mallet")
OPTIONS = {"num_iterations": 1000, "optimize_interval": 10}


def mallet_topics(counts, n_topics, seed):
    """Return φ, θ and α, from the last state, as MALLET's own reports have them."""
    key = joblib.hash([counts.indptr, counts.indices, counts.data, n_topics, seed, OPTIONS])
    path = CACHE / f"{key}.joblib"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        joblib.dump(_fit(counts, n_topics, seed), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return joblib.load(path)


def _fit(counts, n_topics, seed):
    from peers import Mallet

    mallet = Mallet(counts)
    state = Path(mallet.folder.name, "state.gz")
    options = {"input": mallet.corpus, "output_state": state, "show_topics_interval": 0}
    # MALLET reads the seed 0 as "take the clock".
    mallet.run("train-topics", num_topics=n_topics, random_seed=seed + 1, **options, **OPTIONS)
    with gzip.open(state, "rt", encoding="utf-8") as lines:
        next(lines)
        alpha, beta = (np.array(next(lines).split(":")[1].split(), float) for _ in range(2))
        tokens = [(int(f[0]), int(f[4][1:]), int(f[5])) for f in map(str.split, lines)]
    docs, words, topics = np.transpose(tokens)
    assert np.array_equal(np.bincount(docs), np.ravel(counts.sum(axis=1)))
    phi, theta = np.tile(beta, (n_topics, counts.shape[1])), np.tile(alpha, (counts.shape[0], 1))
    np.add.at(phi, (topics, words), 1)
    np.add.at(theta, (docs, topics), 1)
    return phi / phi.sum(axis=1, keepdims=True), theta / theta.sum(axis=1, keepdims=True), alpha
