"""Replaying a sweep of the kernel, with each token's conditional worked out in NumPy."""

from dataclasses import replace

import numpy as np

from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic.gibbs._sampler.chain import Chain, ChainState, Expected
from sktopic.gibbs._sampler.grid import Grid, SamplingPlan


def make_chain(X, n_topics, exact=True, vocabulary_sizes=()):
    counts = X if isinstance(X, Counts) else Counts.check(X)
    grid = Grid(counts, counts.word_totals(), SamplingPlan(False, 1, exact), vocabulary_sizes)
    return Chain(grid, replace(ChainState.random(grid, n_topics, 0), n_sweeps=50), False, Team(1))


def tables(grid, topics, n_topics):
    """Return the counts by document and by column."""
    in_docs, in_words = (np.zeros((len(s), n_topics)) for s in (grid.doc_sizes, grid.word_sizes))
    np.add.at(in_docs, (grid.docs, topics), 1)
    np.add.at(in_words, (grid.column_of_word[grid.words], topics), 1)
    return in_docs, in_words


def replay(chain, alpha, beta, modifiers, conditional):
    """Return the summed conditionals, of documents and then words: the kernel's, and NumPy's."""
    grid, old = chain.grid, chain.grid.topics.copy()
    in_docs, in_words = tables(grid, old, chain.n_topics)
    found, expected = (Expected(0 * in_docs, 0 * in_words) for _ in range(2))
    chain.advance(1, alpha, beta, found, modifiers)
    grid.to_column_order(found.words)
    tokens = grid.docs, grid.column_of_word[grid.words], old, grid.topics
    for d, w, before, after in zip(*tokens, strict=True):
        in_docs[d, before] -= 1
        in_words[w, before] -= 1
        weights = conditional(in_docs, in_words, d, w)
        assert weights[after] > 0
        expected.docs[d] += weights / weights.sum()
        expected.words[w] += weights / weights.sum()
        in_docs[d, after] += 1
        in_words[w, after] += 1
    return np.vstack(found), np.vstack(expected)
