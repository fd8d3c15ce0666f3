"""
Topics from seed words
======================

When you know what to look for, name the topics, and give each a word or two to grow from.
"""

import matplotlib.pyplot as plt

from sktopic import SeededLDA
from sktopic.datasets import load_docstrings
from sktopic.plotting import DocumentTopicsDisplay, WordCloudDisplay

seeds = {
    "signals": ["filter", "frequency"],
    "optimisation": ["minimize", "gradient"],
    "hypotheses": ["test", "hypothesis"],
}
model = SeededLDA(15, seed_words=seeds, max_iter=200, random_state=0).fit(load_docstrings())

# %%
# The seeds have drawn in the rest of their subjects. Twelve free topics took the other
# subjects, which would otherwise have blurred these three. Seeds only nudge: a subject with few
# documents may still lose its topic to a larger one, so read the result.
WordCloudDisplay.from_estimator(model, topics=list(seeds))

# %%
# A new text is described in the same terms, though it has none of the seeds.
text = "Is the null rejected at this significance level, after a lowpass Butterworth design?"
DocumentTopicsDisplay.from_estimator(model, text, top_n=4)
plt.show()
