"""The time to reach the held-out perplexity that each peer has after 1,000 sweeps.

All have the same fixed priors, and learn from 90 % of the documents. Each library's φ goes through
the same document completion on the rest. sktopic is timed over its whole `fit`, at the smallest
`max_iter` on a ladder that reaches a peer's perplexity; the peers are spared their loading. sktopic
has columns for each of its starts. A peer that has no threads is run once, and raced on each number
of ours. The times are wall times, so the machine should be idle.
"""

import argparse
from functools import cache, partial
from itertools import product
from time import perf_counter

import numpy as np
from completion import Completion, lda_with, tomotopy_topics, trained_tomotopy
from corpora import SPEED_CORPORA, held_out, newsgroups_matrix
from peers import ALPHA, BETA, Mallet, Pyrmallet, Topica, token_lists

from sktopic import LDA

CORPORA = SPEED_CORPORA | {
    "20 Newsgroups": lambda: sample(newsgroups_matrix(), arguments.newsgroups)
}
PEERS = {
    "tomotopy": lambda counts: partial(fit_tomotopy, token_lists(counts)),
    "MALLET": lambda counts: Mallet(counts).topics,
    "topica-sparse": lambda counts: Topica(counts, "sparse").topics,
    "topica-warp": lambda counts: Topica(counts, "warp").topics,
    "pyrmallet": lambda counts: Pyrmallet(counts).topics,
}
WITHOUT_THREADS = {"pyrmallet"}
LADDER = 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
parser.add_argument("--newsgroups", type=int, default=6000, help="how many of its 19,150 posts")
parser.add_argument("--documents", type=int, help="the most to take of any corpus")
parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
parser.add_argument("--topics", type=int, nargs="+", default=[100])
parser.add_argument("--sweeps", type=int, default=1000, help="of the peers")
parser.add_argument("--longest", type=int, default=1000, help="the most sweeps of ours")
parser.add_argument("--inits", nargs="+", default=["random", "spectral"])
parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()


def sample(counts, n_documents):
    return counts[np.random.default_rng(0).permutation(counts.shape[0])[:n_documents]]


def fit_sktopic(counts, n_topics, n_sweeps, init, n_threads):
    priors = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA}
    model = LDA(n_topics, max_iter=n_sweeps, init=init, n_jobs=n_threads, **priors)
    start = perf_counter()
    model.set_params(random_state=arguments.seed).fit(counts)
    return perf_counter() - start, model.components_


def fit_tomotopy(documents, *settings):
    seconds, model = trained_tomotopy(documents, *settings)
    return seconds, tomotopy_topics(model)


def compare(train, test, peers, n_topics):
    """Yield the cells of a row for each number of threads and each peer."""

    def scored(seconds, phi):
        return seconds, test.perplexity(lda_with(phi, ALPHA).transform(test.seen), phi)

    @cache
    def ours(n_sweeps, init, n_threads):
        return scored(*fit_sktopic(train, n_topics, n_sweeps, init, n_threads))

    @cache
    def theirs(name, n_threads):
        return scored(*peers[name](n_topics, arguments.sweeps, n_threads, arguments.seed))

    ladder, fewest_threads = [n for n in LADDER if n <= arguments.longest], min(arguments.threads)
    for n_threads, name in product(arguments.threads, peers):
        seconds, goal = theirs(name, 1 if name in WITHOUT_THREADS else n_threads)
        cells = [n_threads, name, f"{seconds:.1f} ({goal:,.0f})"]
        for init in arguments.inits:
            # A seed gives one model on any number of threads, so the ladder is climbed once.
            enough = (n for n in ladder if ours(n, init, fewest_threads)[1] <= goal)
            n_sweeps = next(enough, ladder[-1])
            spent, reached = ours(n_sweeps, init, n_threads)
            ratio = f"**{seconds / spent:.1f}×**" if reached <= goal else "not reached"
            cells += f"{spent:.2f} ({reached:,.0f}; {n_sweeps})", ratio
        yield cells


print(f"Seconds (perplexity; our sweeps). The peers run {arguments.sweeps:,} sweeps.\n")
headings = ["Corpus", "Documents", "Topics", "Threads", "Peer", "Its time"]
headings += [h for init in arguments.inits for h in (f"sktopic, {init} start", "Ratio")]
print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
for corpus in arguments.corpora:
    counts = CORPORA[corpus]()
    if counts.shape[0] > (arguments.documents or np.inf):
        counts = sample(counts, arguments.documents)
    train, test = held_out(counts, seed=0)
    train, test = train[train.getnnz(axis=1) > 0], Completion(test)
    peers = {name: PEERS[name](train) for name in arguments.peers}
    for n_topics in arguments.topics:
        for cells in compare(train, test, peers, n_topics):
            row = corpus, f"{counts.shape[0]:,}", n_topics, *cells
            print("|", " | ".join(map(str, row)), "|", flush=True)
