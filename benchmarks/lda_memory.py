"""The peak memory of a fit to many documents, beside tomotopy's. Linux only.

Each library fits copies of Wiki20k in a fresh process. The peak is counted from the moment when
the corpus has been loaded as a count matrix, and θ of all documents is not asked of tomotopy.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import tomotopy
from corpora import SPEED_CORPORA
from lda_scaling import peak_memory
from peers import ALPHA, BETA, token_lists
from scipy import sparse

from sktopic import LDA

SWEEPS = 2


def with_sktopic(counts, copies, n_topics, init):
    corpus = sparse.vstack([counts] * copies, format="csr")
    with peak_memory() as peak:
        LDA(n_topics, max_iter=SWEEPS, init=init, n_jobs=1, random_state=0).fit(corpus)
    return peak.bytes


def with_tomotopy(counts, copies, n_topics):
    documents = token_lists(counts)
    with peak_memory() as peak:
        model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=0)
        for _ in range(copies):
            for document in documents:
                model.add_doc(document)
        model.train(SWEEPS, workers=1)
    return peak.bytes


def in_fresh_process(*call):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(*call).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", choices=SPEED_CORPORA, default="Wiki20k")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--starts", nargs="+", default=["random", "spectral"])
    arguments = parser.parse_args()

    counts = SPEED_CORPORA[arguments.corpus]()
    corpus = counts, round(arguments.documents / counts.shape[0])
    print("| Topics | tomotopy, MB |", " | ".join(arguments.starts), "|")
    for n_topics in arguments.topics:
        theirs = in_fresh_process(with_tomotopy, *corpus, n_topics)
        ours = [in_fresh_process(with_sktopic, *corpus, n_topics, s) for s in arguments.starts]
        cells = " | ".join(f"{peak / 1e6:,.0f} ({peak / theirs:.2f}×)" for peak in ours)
        print(f"| {n_topics} | {theirs / 1e6:,.0f} | {cells} |", flush=True)
