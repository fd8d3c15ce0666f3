"""LDA's time and peak memory on 20 Newsgroups, and on ten copies of it. Linux only."""

import gc
import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

from corpora import newsgroups_matrix
from scipy import sparse

from sktopic import LDA
from sktopic.gibbs._sampler.tables import table_kinds


def resident_bytes(field):
    status = Path("/proc/self/status").read_text(encoding="ascii")
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", status)[1])


@contextmanager
def peak_memory():
    """Yield an object whose `bytes` will be how far the resident memory rose."""
    LDA(max_iter=1).fit([[1, 2], [3, 4]])  # what the first call loads is no part of it
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")  # resets the peak
    before, peak = resident_bytes("VmRSS"), SimpleNamespace()
    yield peak
    peak.bytes = resident_bytes("VmHWM") - before


def measure(counts, n_topics):
    model = LDA(n_topics, doc_topic_prior=0.1, topic_word_prior=0.01, max_iter=50, random_state=0)
    with peak_memory() as peak:
        start = perf_counter()
        model.set_params(n_jobs=1).fit(counts)
        seconds = perf_counter() - start

    doc_table, word_table = table_kinds(model.sampler_ == "sparse")
    tables = doc_table.n_bytes(counts.sum(axis=1), n_topics)
    tables += word_table.n_bytes(counts.sum(axis=0), n_topics)
    return seconds, peak.bytes, tables, model.components_.nbytes + model.doc_topic_.nbytes


if __name__ == "__main__":
    once = sparse.csr_array(newsgroups_matrix())
    print("  K      tokens  seconds  peak MB  tables MB  results MB  other bytes a token")
    for n_topics in 20, 100, 500:
        for counts in once, sparse.vstack([once] * 10, format="csr"):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                seconds, peak, tables, results = fresh_process.submit(
                    measure, counts, n_topics
                ).result()
            print(
                f"{n_topics:3} {counts.sum():11,} {seconds:8.1f} {peak / 1e6:8.0f} "
                f"{tables / 1e6:10.0f} {results / 1e6:11.0f} "
                f"{(peak - tables - results) / counts.sum():20.1f}",
                flush=True,
            )
