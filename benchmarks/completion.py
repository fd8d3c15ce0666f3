"""Held-out document completion, scored by the same code for every library."""

from time import perf_counter

import numpy as np
import tomotopy
from peers import ALPHA, BETA

from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic.base._likelihood import log_mixture, split_in_halves


class Completion:
    """Test documents of two tokens or more, each dealt into a seen half and a held-out one."""

    def __init__(self, counts):
        counts = Counts.check(counts[np.ravel(counts.sum(axis=1)) >= 2])
        (whole,) = counts.chunks(size=counts.matrix.nnz)
        self.seen, held_out = split_in_halves(whole.sorted(), counts.shape[1])
        self.held_out = held_out.tocoo()

    def perplexity(self, theta, phi):
        """Score θ, which was inferred from the seen halves."""
        logs = log_mixture(theta, phi, self.held_out)
        return np.exp(-np.average(logs, weights=self.held_out.data))


def lda_with(phi, alpha, **parameters):
    """Return a fitted LDA that has these topics and this prior."""
    model = LDA(len(phi), doc_topic_prior=alpha, max_iter=1, random_state=0, **parameters)
    model.fit(np.ones((1, phi.shape[1]), dtype=int)).components_ = np.asfortranarray(phi)
    return model


def trained_tomotopy(documents, n_topics, n_sweeps, n_threads=1, seed=0):
    """Return the seconds of `train`, and the model."""
    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    start = perf_counter()
    model.train(n_sweeps, workers=n_threads, callback_interval=n_sweeps)
    return perf_counter() - start, model


def tomotopy_topics(model):
    """Return φ in column order, for a model of the words that `peers.token_lists` makes."""
    phi = np.array([model.get_topic_word_dist(k) for k in range(model.k)], dtype=float)
    return phi[:, np.argsort([int(word[1:]) for word in model.used_vocabs])]
