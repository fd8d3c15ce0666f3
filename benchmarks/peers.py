"""Fit LDA with sktopic, tomotopy or MALLET; return the seconds and log-likelihood per token.

sktopic is timed over its whole `fit`. The peers are spared their loading: tomotopy is
timed over `train` alone, and MALLET less the time of a run with no sweeps.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import tomotopy

from sktopic import LDA

ALPHA, BETA = 0.1, 0.01


def token_lists(counts):
    return [[f"w{i}" for i in np.repeat(row.indices, row.data)] for row in counts]


class Sktopic:
    def __init__(self, counts):
        self.counts = counts

    def fit(self, n_topics, n_sweeps, n_threads, seed):
        model = LDA(
            n_topics,
            doc_topic_prior=ALPHA,
            topic_word_prior=BETA,
            max_iter=n_sweeps,
            n_jobs=n_threads,
            random_state=seed,
        )
        start = perf_counter()
        model.fit(self.counts)
        return perf_counter() - start, model.log_likelihood_[-1]


class Tomotopy:
    def __init__(self, counts):
        self.documents = token_lists(counts)

    def fit(self, n_topics, n_sweeps, n_threads, seed):
        model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=seed)
        model.optim_interval = 0
        for document in self.documents:
            model.add_doc(document)
        start = perf_counter()
        model.train(n_sweeps, workers=n_threads, callback_interval=n_sweeps)
        return perf_counter() - start, model.ll_per_word


class Mallet:
    def __init__(self, counts):
        self.program = shutil.which(os.environ.get("MALLET", "mallet"))
        if self.program is None:
            sys.exit("MALLET was not found. Put it on PATH, or set MALLET to its script.")
        self.folder = TemporaryDirectory()
        text, self.corpus = Path(self.folder.name, "text"), Path(self.folder.name, "corpus")
        lines = (f"{i} x {' '.join(tokens)}\n" for i, tokens in enumerate(token_lists(counts)))
        text.write_text("".join(lines), encoding="ascii")
        self.run(
            "import-file", input=text, output=self.corpus, keep_sequence=True, token_regex=r"w\d+"
        )

    def run(self, command, **options):
        arguments = [os.path.realpath(self.program), command]
        for name, value in options.items():
            arguments += [f"--{name.replace('_', '-')}", str(value)]
        start = perf_counter()
        log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
        return perf_counter() - start, log

    def fit(self, n_topics, n_sweeps, n_threads, seed):
        options = {
            "input": self.corpus,
            "num_topics": n_topics,
            "alpha": ALPHA * n_topics,
            "beta": BETA,
            "optimize_interval": 0,
            "show_topics_interval": 0,
            "num_threads": n_threads,
            "random_seed": seed + 1,
        }
        start_up, _ = self.run("train-topics", num_iterations=0, **options)
        seconds, log = self.run("train-topics", num_iterations=n_sweeps, **options)
        likelihood = re.findall(r"LL/token: (\S+)", log)[-1]
        return seconds - start_up, float(likelihood.replace(",", "."))
