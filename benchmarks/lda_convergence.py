"""The time to reach the held-out perplexity that tomotopy and MALLET have after 1,000 sweeps.

All have the same fixed priors, and learn from 90 % of the documents. Each library's φ goes through
the same document completion on the rest. sktopic is timed over its whole `fit`, at the smallest
`max_iter` on a ladder that reaches a peer's perplexity; the peers are spared their loading. The
last column is against the peer that makes it smaller. sktopic has a row for each of its starts.
"""

import argparse
from functools import cache
from pathlib import Path
from time import perf_counter

import numpy as np
from completion import Completion, lda_with, tomotopy_topics, trained_tomotopy
from corpora import SPEED_CORPORA, held_out, newsgroups_matrix
from peers import ALPHA, BETA, Mallet, token_lists

from sktopic import LDA

CORPORA = SPEED_CORPORA | {
    "20 Newsgroups": lambda: sample(newsgroups_matrix(), arguments.newsgroups)
}
LADDER = 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
parser.add_argument("--newsgroups", type=int, default=6000, help="how many of its 19,150 posts")
parser.add_argument("--topics", type=int, nargs="+", default=[100])
parser.add_argument("--sweeps", type=int, default=1000, help="of the peers")
parser.add_argument("--inits", nargs="+", default=["random", "spectral"])
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()


def sample(counts, n_documents):
    return counts[np.random.default_rng(0).permutation(counts.shape[0])[:n_documents]]


def fit_sktopic(counts, n_topics, n_sweeps, init):
    priors = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA}
    model = LDA(n_topics, max_iter=n_sweeps, init=init, n_jobs=arguments.threads, **priors)
    start = perf_counter()
    model.set_params(random_state=arguments.seed).fit(counts)
    return perf_counter() - start, model.components_


def fit_tomotopy(counts, n_topics):
    settings = n_topics, arguments.sweeps, arguments.threads, arguments.seed
    seconds, model = trained_tomotopy(token_lists(counts), *settings)
    return seconds, tomotopy_topics(model)


def fit_mallet(counts, n_topics):
    mallet = Mallet(counts)
    output = Path(mallet.folder.name, "word-topic-counts")
    options = {
        "input": mallet.corpus,
        "num_topics": n_topics,
        "alpha": ALPHA * n_topics,
        "beta": BETA,
        "optimize_interval": 0,
        "show_topics_interval": 0,
        "num_threads": arguments.threads,
        "random_seed": arguments.seed + 1,
        "word_topic_counts_file": output,
    }
    start_up, _ = mallet.run("train-topics", num_iterations=0, **options)
    seconds, _ = mallet.run("train-topics", num_iterations=arguments.sweeps, **options)
    weights = np.full((n_topics, counts.shape[1]), BETA)
    for _, word, *pairs in map(str.split, output.read_text(encoding="ascii").splitlines()):
        for topic, count in (map(int, pair.split(":")) for pair in pairs):
            weights[topic, int(word[1:])] += count
    return seconds - start_up, weights / weights.sum(axis=1, keepdims=True)


def compare(train, test, n_topics):
    """Yield the cells of a row for each start."""

    def scored(seconds, phi):
        return seconds, test.perplexity(lda_with(phi, ALPHA).transform(test.seen), phi)

    @cache
    def ours(n_sweeps, init):
        return scored(*fit_sktopic(train, n_topics, n_sweeps, init))

    peers = [scored(*fit(train, n_topics)) for fit in (fit_tomotopy, fit_mallet)]
    for init in arguments.inits:
        cells, ratios = [init], []
        for seconds, goal in peers:
            n_sweeps = next((n for n in LADDER if ours(n, init)[1] <= goal), LADDER[-1])
            spent, reached = ours(n_sweeps, init)
            cells += f"{seconds:.1f} ({goal:,.0f})", f"{spent:.2f} ({reached:,.0f}; {n_sweeps})"
            ratios += [seconds / spent] if reached <= goal else []
        yield *cells, f"**{min(ratios):.1f}×**" if len(ratios) == len(peers) else "not reached"


print(f"Seconds (perplexity; our sweeps). The peers run {arguments.sweeps:,} sweeps.\n")
print(
    "| Corpus | Documents | Topics | Our start | tomotopy | sktopic to reach it | MALLET "
    "| sktopic to reach it | Ratio |\n" + "|---" * 9 + "|"
)
for corpus in arguments.corpora:
    counts = CORPORA[corpus]()
    train, test = held_out(counts, seed=0)
    train, test = train[train.getnnz(axis=1) > 0], Completion(test)
    for n_topics in arguments.topics:
        for cells in compare(train, test, n_topics):
            print(f"| {corpus} | {counts.shape[0]:,} | {n_topics} |", *(f"{c} |" for c in cells))
