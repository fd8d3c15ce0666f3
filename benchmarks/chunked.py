"""A file several times larger than a memory cap, through ``sktopic fit`` and ``transform``.

Usage: chunked.py [MEGABYTES [MODEL]]. Each command is killed if its resident memory passes the cap.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import psutil

import sktopic

MEGABYTES = int(sys.argv[1]) if len(sys.argv) > 1 else 1400
MODEL = sys.argv[2] if len(sys.argv) > 2 else "LDA"
CAP = 400e6  # of which Python and its libraries take about 200 MB
N_TOPICS, WORDS_PER_TOPIC, LENGTH, CHUNK = 10, 1000, 200, 2000


def write_corpus(path):
    """Write documents of one topic each, whose long words start with its number. Count them."""
    rng = np.random.default_rng(0)
    words = np.array(
        [[f"topic{k}word{w:019}" for w in range(WORDS_PER_TOPIC)] for k in range(N_TOPICS)], object
    )
    zipf = 1 / np.arange(1, WORDS_PER_TOPIC + 1)
    n_documents = 0
    with path.open("w", encoding="utf-8") as file:
        file.write("id,text\n")
        while file.tell() < MEGABYTES * 1e6:
            ranks = rng.choice(WORDS_PER_TOPIC, (CHUNK, LENGTH), p=zipf / zipf.sum())
            for tokens in words[rng.integers(N_TOPICS, size=(CHUNK, 1)), ranks].tolist():
                file.write(f"{n_documents},{' '.join(tokens)}\n")
                n_documents += 1
    return n_documents


def run_capped(*arguments):
    """Run a command, and tell whether it ended well within the cap."""
    command = [sys.executable, "-m", "sktopic", *map(str, arguments), "--quiet"]
    start, peak = perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    with suppress(psutil.NoSuchProcess):
        while process.poll() is None and peak <= CAP:
            peak = max(peak, process.memory_info().rss)
            sleep(0.01)
    if peak > CAP:
        process.kill()
    status = process.wait()
    name = f"{arguments[0]}, {'in chunks' if '--chunk-size' in arguments else 'whole'}"
    outcome = "killed at the cap" if peak > CAP else "failed" if status else "done"
    print(f"{name:22} {perf_counter() - start:5.0f} s {peak / 1e6:5.0f} MB  {outcome}", flush=True)
    return outcome == "done"


with tempfile.TemporaryDirectory() as folder:
    corpus, model, shares = (Path(folder, name) for name in ("in.csv", "m.sktopic", "out.csv"))
    n_documents, size = write_corpus(corpus), corpus.stat().st_size
    print(f"{n_documents:,} documents, {size / 1e6:,.0f} MB: {size / CAP:.1f} times the cap")
    fit = "fit", corpus, "-m", MODEL, "-k", N_TOPICS, "--set", "max_iter=20", "-o", model
    transform = "transform", model, corpus, "--keep", "id", "-o", shares
    if size > CAP:
        run_capped(*fit)
    if not all(run_capped(*command, "--chunk-size", CHUNK) for command in (fit, transform)):
        sys.exit("A command in chunks did not get through.")
    with shares.open("rb") as file:
        n_rows = sum(1 for _ in file) - 1
    found = {words[0].partition("word")[0] for words in sktopic.load(model).top_words(1)}
    print(f"{n_rows:,} rows written; {len(found)} of {N_TOPICS} planted topics lead a topic")
    if n_rows != n_documents:
        sys.exit("Rows were lost.")
