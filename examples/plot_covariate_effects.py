"""
Who writes about what?
======================

`covariate_effects` estimates how each topic's share varies with a column of the table, such as a
party or a date. Here the column is the library that a docstring comes from.
"""

import matplotlib.pyplot as plt

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.inspection import covariate_effects
from sktopic.plotting import CovariateEffectsDisplay

corpus = load_docstrings()
corpus["library"] = corpus["id"].str.split(".").str[0]
lda = LDA(12, max_iter=200, random_state=0).fit(corpus)

# %%
# SciPy and scikit-learn are compared with NumPy, which comes first in sorted order. A dot is
# hollow if its 95 % confidence interval contains zero.
effects = covariate_effects(lda, corpus, "library")
CovariateEffectsDisplay.from_table(effects, lda)
plt.show()
