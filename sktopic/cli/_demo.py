"""``sktopic demo``: topics from real text, with no download."""

from time import perf_counter

import click

from sktopic.cli._models import running
from sktopic.cli._terminal import note, show

WORDS_SHOWN = 8


@click.command()
@click.option(
    "-k",
    "--topics",
    "n_topics",
    type=click.IntRange(min=1),
    metavar="K",
    default=25,
    help="The number of topics.  [default: 25]",
)
@click.option("--seed", type=int, metavar="N", default=0, show_default=True, help="The seed.")
def demo(n_topics: int, seed: int) -> None:
    """Find topics in the docs of NumPy, SciPy and scikit-learn."""
    import numpy as np
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    from sktopic import LDA
    from sktopic.datasets import load_docstrings
    from sktopic.metrics import npmi_coherence

    note("Reading the docstrings of NumPy, SciPy and scikit-learn...")
    corpus = load_docstrings()
    train, test = train_test_split(corpus, test_size=0.2, random_state=seed)

    start = perf_counter()
    lda = LDA(n_topics, random_state=seed)
    with running(lda):
        lda.fit(train)
    show(
        f"Fitted {n_topics} topics to {len(train):,} documents with {len(lda.words_):,} "
        f"distinct words: {lda.n_iter_:,} sweeps in {perf_counter() - start:.1f} s.\n"
    )

    topics = lda.top_words()
    coherence = np.asarray(npmi_coherence(topics, lda.vectorizer_.tokenize(train), average=False))
    shares = lda.doc_topic_.mean(axis=0)
    show("topic  share   NPMI  top words")
    for topic in np.argsort(-coherence):
        words = " ".join(topics[topic][:WORDS_SHOWN])
        show(f"{topic:5} {shares[topic]:6.1%} {coherence[topic]:6.2f}  {words}")

    classifier = make_pipeline(StandardScaler(), LinearSVC(random_state=seed))
    classifier.fit(lda.transform(train), train["label"])
    accuracy = classifier.score(lda.transform(test), test["label"])
    guess = (test["label"] == train["label"].mode()[0]).mean()
    show(
        f"\nMean coherence (NPMI, from -1 to 1): {coherence.mean():.3f}\n"
        f"Accuracy of a linear SVM on the topic shares, naming the subpackage of {len(test)} "
        f"unseen documents:\n{accuracy:.1%} with {corpus['label'].nunique()} subpackages; always "
        f"guessing the commonest gets {guess:.1%}."
    )
