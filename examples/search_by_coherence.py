"""Choose the number of topics by coherence, and see which choices only differ by luck."""

import pandas as pd

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.model_selection import BayesSearchCV, WholeCorpus

search = BayesSearchCV(
    LDA(max_iter=200),
    {"n_components": (5, 60, "log-uniform")},
    scoring="npmi",
    cv=WholeCorpus(),
    n_iter=6,
    n_repeats=3,
    refit="simplest",
    random_state=0,
).fit(load_docstrings())

columns = ["param_n_components", "median_test_score", "seed_std_test_score", "tied_with_best"]
print(pd.DataFrame(search.cv_results_)[columns].sort_values(columns[0]).to_string(index=False))
for words in search.best_estimator_.top_words(6):
    print(*words)
