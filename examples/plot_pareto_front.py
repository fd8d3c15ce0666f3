"""
Tuning for two scores at once
=============================

The topics that best match the classes (purity) need not be the most diverse. `ParetoSearchCV` finds
the Pareto front: the trials that no other trial beats on both scores. You choose among them.
"""

import matplotlib.pyplot as plt

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.model_selection import ParetoSearchCV, WholeCorpus
from sktopic.plotting import ParetoFrontDisplay

corpus = load_docstrings()[::2]
search = ParetoSearchCV(
    LDA(max_iter=100),
    {"n_components": (4, 60, "log-uniform"), "doc_topic_prior": (0.01, 2.0, "log-uniform")},
    scoring=["purity", "topic_diversity"],
    cv=WholeCorpus(),
    n_iter=10,
    random_state=0,
).fit(corpus, corpus["label"])

ParetoFrontDisplay.from_search(search)
plt.show()

# %%
# The search has refitted the knee of the front, which is the best compromise between the scores.
# ``pick`` chooses by another rule: here, the highest purity with a diversity of at least 0.7.
index = search.pick("purity", at_least={"topic_diversity": 0.7})
print("The knee:", search.best_params_)
print("Highest purity with enough diversity:", search.cv_results_["params"][index])
