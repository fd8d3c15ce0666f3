"""LDA's defaults beside MALLET with learned priors, on every labelled corpus.

Both fit as many topics as there are classes to the same 90 % of the documents, and the same code
scores them: perplexity by completing the other documents; NPMI of the top ten words in the
training texts; NMI of the training documents' largest topics with their labels; and stability as
the Jaccard overlap of a seed's top ten words with their matches under the other seeds.

A cell has the median of the seeds and their range. It is a win or a loss only if a two-sided
Mann-Whitney test tells the sides apart at 5 %; for stability, whose values share their runs, only
if the ranges do not meet.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
from corpora import labelled
from mallet_topics import mallet_topics
from scipy.stats import mannwhitneyu
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score

from sktopic import LDA
from sktopic.metrics import npmi_coherence, topic_stability

DEVELOPMENT = ["octis/BBC_News", "octis/M10", "sttm/SearchSnippets", "sttm/StackOverflow"]
UNTOUCHED = [
    *("octis/DBPedia_IT", "sttm/Tweet", "sttm/GoogleNews"),
    *("networks/Cora", "networks/M10", "networks/WebKB", "raw/bbc", "raw/20newsgroups"),
]
MEASURES = {
    "Perplexity": (-1, 0),
    "NPMI": (1, 3),
    "NMI": (1, 3),
    "Stability": (1, 2),
}  # sign, digits


class Task:
    def __init__(self, name, split_seed=0):
        texts, labels = labelled(name)
        rows = np.random.default_rng(split_seed).permutation(np.flatnonzero(list(map(len, texts))))
        train, test = np.split(rows, [len(rows) * 9 // 10])
        self.texts, self.labels = [texts[i] for i in train], [labels[i] for i in train]
        vectorizer = CountVectorizer(analyzer=list)
        self.train = vectorizer.fit_transform(self.texts).sorted_indices()
        self.test = vectorizer.transform([texts[i] for i in test])
        self.words, self.n_topics = vectorizer.get_feature_names_out(), len(set(labels))
        self.window = None if name.startswith("networks") else 10  # these have no word order

    def score(self, fits):
        """Return each measure's value for each (φ, θ, α)."""
        reader = LDA(len(fits[0][0]), max_iter=1, vocabulary=self.words, random_state=0)
        reader.fit(self.train)
        scores, topics = [], []
        for reader.components_, theta, reader.doc_topic_prior_ in fits:
            topics.append(reader.top_words(10))
            with warnings.catch_warnings(action="ignore"):  # of documents too short to split
                perplexity = reader.perplexity(self.test)
            npmi = npmi_coherence(topics[-1], self.texts, window_size=self.window)
            nmi = normalized_mutual_info_score(self.labels, theta.argmax(axis=1))
            scores.append([perplexity, npmi, nmi])
        stability = [
            topic_stability(topics[i:] + topics[:i], average=False).mean() for i in range(len(fits))
        ]
        return dict(zip(MEASURES, [*np.transpose(scores), np.array(stability)], strict=True))


def sktopic_topics(counts, n_topics, seed):
    lda = LDA(n_topics, random_state=seed).fit(counts)
    return lda.components_, lda.doc_topic_, lda.doc_topic_prior_


def verdict(measure, ours, theirs):
    if measure == "Stability":
        differ = ours.min() > theirs.max() or ours.max() < theirs.min()
    else:
        differ = mannwhitneyu(ours, theirs).pvalue < 0.05
    ahead = MEASURES[measure][0] * (np.median(ours) - np.median(theirs)) >= 0
    return ("win" if ahead else "loss") if differ else f"tie, {'ahead' if ahead else 'behind'}"


def cell(measure, values):
    low, median, high = (f"{x:.{MEASURES[measure][1]}f}" for x in np.quantile(values, [0, 0.5, 1]))
    return f"{median} ({low} to {high})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=DEVELOPMENT + UNTOUCHED)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()

    print("| Corpus | K | Measure | sktopic | MALLET | |\n|---|---|---|---|---|---|")
    verdicts = Counter()
    for name in arguments.corpora:
        task = Task(name)
        ours, theirs = (
            task.score([fit(task.train, task.n_topics, seed) for seed in range(arguments.seeds)])
            for fit in (sktopic_topics, mallet_topics)
        )
        for measure in MEASURES:
            sides = ours[measure], theirs[measure]
            verdicts[outcome := verdict(measure, *sides)] += 1
            cells = name, task.n_topics, measure, *(cell(measure, side) for side in sides), outcome
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    print("\n" + "; ".join(f"{outcome}: {n}" for outcome, n in verdicts.most_common()))
