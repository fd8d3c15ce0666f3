"""SupervisedLDA's held-out accuracy, beside the same regression on plain LDA's topics."""

import numpy as np
from corpora import tokenized
from intervals import median_and_range
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from sktopic import LDA, SupervisedLDA

if __name__ == "__main__":
    print("| Corpus | SupervisedLDA | LDA, then logistic regression |")
    for name in "M10", "StackOverflow", "BBC_News":
        runs = []
        for seed in range(3):
            train, test, y_train, y_test = train_test_split(*tokenized(name), random_state=seed)
            settings = {"n_components": 20, "max_iter": 300, "random_state": seed}
            plain = make_pipeline(LDA(**settings), LogisticRegression(C=10, max_iter=300))
            models = SupervisedLDA(**settings), plain
            runs.append([np.mean(m.fit(train, y_train).predict(test) == y_test) for m in models])
        print(f"| {name} | {' | '.join(map(median_and_range, np.transpose(runs)))} |", flush=True)
