"""
Who writes about what?
======================

`covariate_effects` estimates how each topic's share varies with a column of the table, such as a
party or a date. Here the columns are the library that a docstring comes from, and its length.
"""

import matplotlib.pyplot as plt
import numpy as np

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.inspection import covariate_effects
from sktopic.plotting import CovariateEffectsDisplay

corpus = load_docstrings()
corpus["library"] = corpus["id"].str.split(".").str[0]
corpus["words"] = corpus["text"].str.split().str.len()

# With several chains, the intervals include how much the topics depend on the seed.
lda = LDA(9, n_init=3, max_iter=200, random_state=0).fit(corpus)

# %%
# SciPy and scikit-learn are compared with NumPy, which comes first in sorted order. A dot is
# hollow if its 95 % confidence interval contains zero.
formula = "library + bs(log(words), df=4)"
effects = covariate_effects(lda, corpus, formula)
CovariateEffectsDisplay.from_table(effects[effects["term"].str.startswith("library")], lda)
plt.show()

# %%
# ``at=`` gives the expected shares by length, averaged over the libraries. The dots are the
# observed means.
lengths = np.linspace(*corpus["words"].quantile([0.05, 0.95]), 20)
shares = covariate_effects(lda, corpus, formula, at={"words": lengths})
CovariateEffectsDisplay.from_table(shares, lda)
plt.show()
