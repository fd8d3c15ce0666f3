"""LDA on a Dask cluster of processes on this machine. Name the parts to run: fit, speed, million.

The large corpora are drawn from 100 planted topics over 20,000 words, block by block on the
workers, with 100 tokens a document.
"""

import sys
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import dask
import dask.array as da
import numpy as np
import psutil
from corpora import held_out, newsgroups_matrix, tokenized_matrix
from distributed import Client
from intervals import median_and_range
from scipy import sparse

from sktopic import LDA
from sktopic.gibbs._cluster._placement import Placement

N_TOPICS, N_WORDS, LENGTH, BLOCK = 100, 20_000, 100, 62_500
FIXED = {"doc_topic_prior": 0.1, "topic_word_prior": 0.01, "random_state": 0}


def cluster(n_workers):
    return Client(n_workers=n_workers, threads_per_worker=1, dashboard_address=None, memory_limit=0)


def as_array(blocks, shapes):
    meta = sparse.csr_matrix((0, 0), dtype=np.int32)
    pairs = zip(blocks, shapes, strict=True)
    return da.concatenate([da.from_delayed(block, shape, meta=meta) for block, shape in pairs])


def planted_block(number):
    """Give each document five topics; a topic has Zipf's law over the words in its own order."""
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(N_WORDS), (N_TOPICS, 1)), axis=1)
    rng = np.random.default_rng([1, number])
    own = rng.integers(N_TOPICS, size=(BLOCK, 5))
    topics = np.take_along_axis(own, rng.integers(5, size=(BLOCK, LENGTH)), axis=1)
    words = orders[topics, (N_WORDS ** rng.random(topics.shape)).astype(int) - 1]
    entries = np.ones(words.size, np.int32), words.ravel(), np.arange(BLOCK + 1) * LENGTH
    counts = sparse.csr_matrix(entries, (BLOCK, N_WORDS))
    counts.sum_duplicates()
    return counts


def planted(n_tokens):
    n_blocks = n_tokens // (BLOCK * LENGTH)
    return as_array(
        map(dask.delayed(planted_block), range(n_blocks)), [(BLOCK, N_WORDS)] * n_blocks
    )


class PeakMemory(threading.Thread):
    """Watches this process, and it together with its children."""

    def __init__(self):
        super().__init__(daemon=True)
        self.own = self.all = 0
        self.start()

    def run(self):
        process = psutil.Process()
        while True:
            sizes = [each.memory_info().rss for each in (process, *process.children(True))]
            self.own, self.all = max(self.own, sizes[0] / 1e6), max(self.all, sum(sizes) / 1e6)
            time.sleep(0.25)


def on_dask(n_tokens, n_workers, n_sweeps):
    """Return the seconds, the peak megabytes, and the median round's seconds and bytes."""
    rounds, ask = [], Placement.ask

    def timed(placement, method, *arguments):
        start, answers = time.perf_counter(), ask(placement, method, *arguments)
        if method == "sweep" and not arguments[0].averaging:
            up, down = answers[0].changes.n_bytes, arguments[0].changes.n_bytes
            rounds.append([time.perf_counter() - start, up / 1e6, down / 1e6])
        return answers

    Placement.ask = timed
    with cluster(n_workers):
        memory, start = PeakMemory(), time.perf_counter()
        model = LDA(N_TOPICS, max_iter=n_sweeps, n_jobs=1, **FIXED).fit(planted(n_tokens))
        seconds = time.perf_counter() - start
        return (
            seconds,
            memory.all,
            model.log_likelihood_[-1],
            memory.own,
            *np.median(rounds, axis=0),
        )


def in_memory(n_tokens, n_sweeps):
    memory = PeakMemory()
    counts = sparse.vstack([planted_block(n) for n in range(n_tokens // (BLOCK * LENGTH))])
    start = time.perf_counter()
    model = LDA(N_TOPICS, max_iter=n_sweeps, n_jobs=2, **FIXED).fit(counts)
    return time.perf_counter() - start, memory.own, model.log_likelihood_[-1]


def with_tomotopy(n_tokens, n_sweeps):
    import tomotopy

    memory, words = PeakMemory(), np.array([f"w{i}" for i in range(N_WORDS)], dtype=object)
    model = tomotopy.LDAModel(k=N_TOPICS, alpha=0.1, eta=0.01, seed=0)
    model.optim_interval = 0
    for block in map(planted_block, range(n_tokens // (BLOCK * LENGTH))):
        for tokens in np.repeat(words[block.indices], block.data).reshape(BLOCK, LENGTH):
            model.add_doc(tokens.tolist())
    start = time.perf_counter()
    model.train(n_sweeps, workers=2, callback_interval=n_sweeps)
    return time.perf_counter() - start, memory.own, model.ll_per_word


def afresh(function, *arguments):
    """Run in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def fit():
    print("| Corpus | Perplexity on one machine | Above that with 2, 4 and 8 partitions, in % |")
    corpora = (
        ("20 Newsgroups", newsgroups_matrix(), 50),
        ("StackOverflow", tokenized_matrix("StackOverflow"), 20),
    )
    with cluster(2):
        for name, counts, n_topics in corpora:
            runs = []
            for seed in range(3):
                (train, test), model = (
                    held_out(counts, seed),
                    LDA(n_topics, max_iter=300, init="random", random_state=seed),
                )
                runs.append([model.fit(train).perplexity(test)])
                for n_parts in 2, 4, 8:
                    parts = [train[r] for r in np.array_split(np.arange(train.shape[0]), n_parts)]
                    X = as_array(map(dask.delayed, parts), [part.shape for part in parts])
                    runs[-1].append(100 * (model.fit(X).perplexity(test) / runs[-1][0] - 1))
            local, *excesses = np.transpose(runs)
            cells = " | ".join(median_and_range(excess, 1) for excess in excesses)
            print(f"| {name} | {np.median(local):,.0f} | {cells} |", flush=True)


def speed():
    print("| Tokens | Workers | Seconds | Client's MB | A round's seconds | MB up | MB down |")
    for n_tokens, n_workers in [(12_500_000, 2), *[(50_000_000, 2), (50_000_000, 1)] * 2]:
        seconds, _, _, own, *costs = afresh(on_dask, n_tokens, n_workers, 40)
        cells = " | ".join(f"{cost:.2f}" for cost in costs)
        print(f"| {n_tokens:,} | {n_workers} | {seconds:.0f} | {own:.0f} | {cells} |", flush=True)


def million():
    print("| | Seconds | Peak MB | Log-likelihood per token | On Dask: the rest of `speed` |")
    for name, function, *arguments in [
        ("Dask, two workers", on_dask, 100_000_000, 2, 30),
        ("In memory, two threads", in_memory, 100_000_000, 30),
        ("tomotopy, two threads", with_tomotopy, 100_000_000, 30),
    ]:
        seconds, peak, likelihood, *rest = afresh(function, *arguments)
        print(
            f"| {name} | {seconds:.0f} | {peak:,.0f} | {likelihood:.3f} | {np.round(rest, 2)} |",
            flush=True,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in fit, speed, million:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
