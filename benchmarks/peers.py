"""Fit LDA with sktopic or a peer. `fit` gives seconds and log-likelihood; `topics`, seconds and φ.

sktopic is timed over its whole `fit`. The peers are spared their loading: tomotopy and topica are
timed over training alone, and MALLET and pyrmallet less the time of a run with no sweeps.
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
        self.folder, self.n_words = TemporaryDirectory(), counts.shape[1]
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

    def train(self, n_topics, n_sweeps, n_threads, seed, **options):
        options |= {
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
        return seconds - start_up, log

    def fit(self, *settings):
        seconds, log = self.train(*settings)
        likelihood = re.findall(r"LL/token: (\S+)", log)[-1]
        return seconds, float(likelihood.replace(",", "."))

    def topics(self, n_topics, *settings):
        output = Path(self.folder.name, "word-topic-counts")
        seconds, _ = self.train(n_topics, *settings, word_topic_counts_file=output)
        weights = np.full((n_topics, self.n_words), BETA)
        for _, word, *pairs in map(str.split, output.read_text(encoding="ascii").splitlines()):
            for topic, count in (map(int, pair.split(":")) for pair in pairs):
                weights[topic, int(word[1:])] += count
        return seconds, weights / weights.sum(axis=1, keepdims=True)


class Topica:
    """By default it averages φ over five samples, 25 sweeps apart, which is kept and timed."""

    def __init__(self, counts, sampler):
        import topica

        self.corpus, self.sampler = topica.Corpus.from_documents(token_lists(counts)), sampler
        self.n_words = counts.shape[1]

    def topics(self, n_topics, n_sweeps, n_threads, seed):
        import topica

        priors = {"alpha_sum": ALPHA * n_topics, "beta": BETA, "optimize_interval": 0}
        model = topica.LDA(
            n_topics, seed=seed, num_threads=n_threads, sampler=self.sampler, **priors
        )
        start = perf_counter()
        model.fit(self.corpus, iters=n_sweeps, keep_theta_draws=False, check_every=0)
        seconds = perf_counter() - start
        return seconds, in_column_order(model.topic_word, model.vocabulary, self.n_words)


class Pyrmallet:
    """It averages φ as topica does, has only one thread, and reads only words made of letters."""

    DIGITS, LETTERS = "0123456789", "abcdefghij"

    def __init__(self, counts):
        spell = str.maketrans(self.DIGITS, self.LETTERS)
        documents = ((f"w{word}" for word in tokens) for tokens in token_lists(counts))
        self.texts = [" ".join(words).translate(spell) for words in documents]
        self.n_words = counts.shape[1]

    def topics(self, n_topics, n_sweeps, n_threads, seed):
        from pyrmallet import LatentDirichletAllocation

        def timed(**parameters):
            model = LatentDirichletAllocation(n_topics, ALPHA * n_topics, BETA, **parameters)
            start = perf_counter()
            model.set_params(random_state=seed, optimize_interval=0).fit(self.texts)
            return perf_counter() - start, model

        start_up, _ = timed(max_iter=0, num_samples=1, sample_interval=0)
        seconds, model = timed(max_iter=n_sweeps)
        read = str.maketrans(self.LETTERS, self.DIGITS)
        words = [word[1:].translate(read) for word in model.feature_names_in_]
        return seconds - start_up, in_column_order(model.components_, words, self.n_words)


def in_column_order(phi, words, n_words):
    """Reorder the columns of a peer's φ, whose words are those of `token_lists`."""
    if len(words) != n_words:
        sys.exit(f"A peer kept {len(words):,} of the {n_words:,} words.")
    return np.asarray(phi, dtype=float)[:, np.argsort([int(word[1:]) for word in words])]
