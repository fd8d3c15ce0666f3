"""φ and θ as the authors' code leaves them after a run on test documents, in plain NumPy."""

import numpy as np


def recount(phi, words, texts, alpha, beta, sweeps, seed):
    """Sample the texts' topics under a fixed φ; estimate φ and θ from that one sample alone."""
    rng, columns = np.random.default_rng(seed), {word: j for j, word in enumerate(words)}
    documents = [[columns[word] for word in text if word in columns] for text in texts]
    lengths = [len(document) for document in documents]
    rows = np.repeat(np.arange(len(documents)), lengths)
    tokens = np.concatenate(documents).astype(int)
    places = np.concatenate([np.arange(length) for length in lengths])
    topics = rng.integers(len(phi), size=len(tokens))
    doc_counts = np.zeros((len(documents), len(phi)))
    np.add.at(doc_counts, (rows, topics), 1)
    # Under a fixed φ documents are independent, so all take their nth token at once.
    for batch in [np.flatnonzero(places == place) for place in range(max(lengths))] * sweeps:
        doc_counts[rows[batch], topics[batch]] -= 1
        sums = np.cumsum((doc_counts[rows[batch]] + alpha) * phi.T[tokens[batch]], axis=1)
        topics[batch] = np.sum(sums < rng.random((len(batch), 1)) * sums[:, -1:], axis=1)
        doc_counts[rows[batch], topics[batch]] += 1
    word_counts = np.zeros(phi.shape)
    np.add.at(word_counts, (topics, tokens), 1)
    return [x / x.sum(axis=1, keepdims=True) for x in (word_counts + beta, doc_counts + alpha)]
