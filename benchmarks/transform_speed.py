"""`transform` on many documents beside tomotopy's `infer`, at an equal held-out perplexity.

Both have the topics that tomotopy learned from half of a corpus, and get the seen halves of the
other documents. The fit to reach is that of `infer`'s default of 100 iterations, plus 1 %. Each
side is timed at the fewest sweeps on a ladder that reach it, and once at its default.

tomotopy is spared `make_doc`, and runs with ``together=True``. That lets the documents affect each
other, but is far faster than its default, which `--apart` selects.
"""

import argparse
from time import perf_counter
from typing import NamedTuple

import numpy as np
from completion import Completion, lda_with, tomotopy_topics, trained_tomotopy
from corpora import newsgroups_matrix, tokenized_matrix
from peers import ALPHA, token_lists

CORPORA = {
    "20 Newsgroups": newsgroups_matrix,
    "StackOverflow": lambda: tokenized_matrix("StackOverflow"),
}
LADDER = 1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100
MARGIN = 1.01

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
parser.add_argument("--topics", type=int, nargs="+", default=[20, 100, 500])
parser.add_argument("--documents", type=int, help="to transform; by default half of the corpus")
parser.add_argument("--sweeps", type=int, default=50, help="of tomotopy's training")
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--apart", action="store_true")
arguments = parser.parse_args()


class Result(NamedTuple):
    n_sweeps: int
    seconds: float
    perplexity: float

    def __str__(self):
        return f"{1000 * self.seconds:,.1f} ({self.n_sweeps}, {self.perplexity:,.0f})"


def split(counts):
    rows = np.random.default_rng(0).permutation(counts.shape[0])
    train, test = counts[rows[::2]], counts[rows[1::2][: arguments.documents]]
    known = train.getnnz(axis=0) > 0
    return train[:, known], Completion(test[:, known])


def by_sktopic(model, seen):
    def run(n_sweeps):
        model.set_params(max_doc_update_iter=n_sweeps)
        start = perf_counter()
        theta = model.transform(seen)
        return perf_counter() - start, theta

    return run


def by_tomotopy(model, seen):
    tokens = token_lists(seen)
    options = {"workers": arguments.threads, "together": not arguments.apart}

    def run(n_sweeps):
        documents = [model.make_doc(document) for document in tokens]
        start = perf_counter()
        theta, _ = model.infer(documents, n_sweeps, **options)
        return perf_counter() - start, np.array(theta, dtype=float)

    return run


def compare(training, test, n_topics):
    """Return the cells of one row."""
    _, peer = trained_tomotopy(training, n_topics, arguments.sweeps)
    phi = tomotopy_topics(peer)
    model = lda_with(phi, ALPHA, n_jobs=arguments.threads)
    sides = by_sktopic(model, test.seen), by_tomotopy(peer, test.seen)

    def measure(run, n_sweeps):
        seconds, theta = run(n_sweeps)
        return Result(n_sweeps, seconds, test.perplexity(theta, phi))

    def first_to_reach(run, goal):
        return next(r for n in LADDER if (r := measure(run, n)).perplexity <= goal)

    defaults = measure(sides[0], model.max_doc_update_iter), measure(sides[1], 100)
    found = [first_to_reach(run, MARGIN * defaults[1].perplexity) for run in sides]
    times = [  # in turns, so that a slow spell hits both alike
        [run(result.n_sweeps)[0] for run, result in zip(sides, found, strict=True)]
        for _ in range(arguments.repeats)
    ]
    equal = [r._replace(seconds=s) for r, s in zip(found, np.median(times, axis=0), strict=True)]
    return [
        cell
        for ours, theirs in (equal, defaults)
        for cell in (ours, theirs, f"**{theirs.seconds / ours.seconds:.1f}×**")
    ]


print("Milliseconds (sweeps, perplexity)\n")
print(
    "| Corpus | Documents | Topics | sktopic, equal fit | tomotopy, equal fit | Ratio "
    "| sktopic, default | tomotopy, default | Ratio |\n" + "|---" * 9 + "|"
)
for corpus in arguments.corpora:
    train, test = split(CORPORA[corpus]())
    training = token_lists(train)
    for n_topics in arguments.topics:
        cells = corpus, f"{test.seen.shape[0]:,}", n_topics, *compare(training, test, n_topics)
        print("|", " | ".join(map(str, cells)), "|", flush=True)
