"""
Two aims at once: a Pareto search
=================================

The topics that best tell the classes apart need not be the most distinct. `ParetoSearchCV` finds
the trials that no other beats on both scores, and leaves the choice to you.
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
# The search has refitted the knee of the front. To choose otherwise, say what you need.
index = search.pick("purity", at_least={"topic_diversity": 0.7})
print("The knee:", search.best_params_)
print("The purest of the diverse:", search.cv_results_["params"][index])
