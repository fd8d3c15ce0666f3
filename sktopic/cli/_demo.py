"""``sktopic demo``: topics from real text, with no download."""

import argparse
import sys
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.metrics import npmi_coherence

WORDS_SHOWN = 8


def add_demo(commands: Any) -> None:
    """Add the command to the parser."""
    summary = "find topics in the documentation of NumPy, SciPy and scikit-learn"
    parser = commands.add_parser("demo", help=summary, description=summary)
    parser.add_argument("--topics", type=int, default=25, metavar="K", help="default: 25")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    """Fit LDA, and print its topics, their coherence and a classifier's accuracy."""
    print("Reading the docstrings of NumPy, SciPy and scikit-learn...", flush=True)
    corpus = load_docstrings()
    train, test = train_test_split(corpus, test_size=0.2, random_state=options.seed)

    start = perf_counter()
    lda = LDA(options.topics, n_jobs=-1, verbose=sys.stderr.isatty(), random_state=options.seed)
    lda.fit(train).set_params(verbose=False)
    print(
        f"Fitted {options.topics} topics to {len(train):,} documents with {len(lda.words_):,} "
        f"distinct words: {lda.n_iter_:,} sweeps in {perf_counter() - start:.1f} s.\n"
    )

    topics = lda.top_words()
    coherence = np.asarray(npmi_coherence(topics, lda.vectorizer_.tokenize(train), average=False))
    shares = lda.doc_topic_.mean(axis=0)
    print("topic  share   NPMI  top words")
    for topic in np.argsort(-coherence):
        words = " ".join(topics[topic][:WORDS_SHOWN])
        print(f"{topic:5} {shares[topic]:6.1%} {coherence[topic]:6.2f}  {words}")

    classifier = make_pipeline(StandardScaler(), LinearSVC(random_state=options.seed))
    classifier.fit(lda.transform(train), train["label"])
    accuracy = classifier.score(lda.transform(test), test["label"])
    guess = (test["label"] == train["label"].mode()[0]).mean()
    print(
        f"\nMean coherence (NPMI, from -1 to 1): {coherence.mean():.3f}\n"
        f"Accuracy of a linear SVM on the topic shares, naming the subpackage of {len(test)} "
        f"unseen documents:\n{accuracy:.1%} with {corpus['label'].nunique()} subpackages; always "
        f"guessing the commonest gets {guess:.1%}."
    )
