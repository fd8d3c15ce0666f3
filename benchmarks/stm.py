"""STM beside topica's and our LDA on poliblog5k, beside R's on gadarian, and on short titles."""

from time import process_time

import numpy as np
import pandas as pd
import topica
from corpora import data_path, held_out, tokenized_matrix
from formulaic import model_matrix
from intervals import median_and_range
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import CountVectorizer

from sktopic import LDA, STM
from sktopic._data.counts import Counts
from sktopic.base._likelihood import log_mixture, mean_log_probability

N_TOPICS, N_TRAINING, SEEDS = 20, 4500, range(3)
FORMULA = "rating + bs(day, df=10)"


def report(name, model, train, test):
    seconds, scores = [], []
    for seed in SEEDS:
        start = process_time()
        model.set_params(random_state=seed).fit(train)
        seconds.append(process_time() - start)
        scores.append(model.score(test))
    print(f"| {name} | {median_and_range(seconds, 1)} | {median_and_range(scores)} |", flush=True)


def report_topica(train, test, design, words):
    """Score it on the halves that `score` deals, with its own inference and its covariates."""
    model, start = topica.STM(N_TOPICS), process_time()
    model.fit(train["text"].tolist(), prevalence=design[:N_TRAINING], num_threads=1)
    seconds = process_time() - start
    phi = model.topic_word[:, pd.Index(model.vocabulary).get_indexer(words)]

    def predict(seen, rows, entries):
        halves = [np.repeat(words, row).tolist() for row in seen.matrix.toarray()]
        theta = topica.stm.transform(model, halves, X=design[N_TRAINING:][rows])
        return log_mixture(theta, phi, entries)

    counts = CountVectorizer(analyzer=list, vocabulary=words).transform(test["text"])
    score = mean_log_probability(Counts.check(counts), predict)
    print(f"| topica {topica.__version__} | {seconds:.1f} | {score:.3f} |", flush=True)


def poliblog():
    posts = pd.read_json(data_path("stm/poliblog5k.jsonl.gz"), lines=True)
    posts = posts.assign(text=posts["text"].str.split())
    posts = posts.iloc[np.random.default_rng(0).permutation(len(posts))]
    train, test = posts[:N_TRAINING], posts[N_TRAINING:]
    words = sorted(set().union(*train["text"]))
    print("| poliblog5k | Seconds | Held-out log-likelihood |")
    report_topica(train, test, model_matrix(FORMULA, posts).to_numpy()[:, 1:], words)
    for name, model in {
        "STM": STM(N_TOPICS, prevalence=FORMULA),
        "STM, with content": STM(N_TOPICS, prevalence=FORMULA, content="rating"),
        "STM, no covariates": STM(N_TOPICS),
        "LDA": LDA(N_TOPICS),
    }.items():
        report(name, model.set_params(vocabulary=words, n_jobs=1), train, test)


def gadarian():
    answers = pd.read_csv(data_path("stm/gadarian.csv"))
    of_r = pd.read_csv(data_path("stm/gadarian_theta.csv")).to_numpy()
    treated, effects = answers["treatment"] == 1, []
    for seed in range(5):
        theta = STM(3, prevalence="treatment * pid_rep", random_state=seed).fit(answers).doc_topic_
        theta = theta[:, linear_sum_assignment(of_r.T @ theta, maximize=True)[1]]
        effects.append(theta[treated].mean(axis=0) - theta[~treated].mean(axis=0))
    print("gadarian, in the order of R's topics:", *map(median_and_range, np.transpose(effects)))


def titles():
    train, test = held_out(tokenized_matrix("M10"), 0)
    print("| M10 | Seconds | Held-out log-likelihood |")
    for model in STM(10), LDA(10):
        report(type(model).__name__, model, train, test[test.getnnz(axis=1) > 1])


if __name__ == "__main__":
    poliblog()
    gadarian()
    titles()
