"""
Topics from seed words
======================

If you know which topics you want, name them and give each a few typical words, called seed words.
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
# Each seeded topic has attracted related words. The twelve unseeded topics absorb the other
# subjects, which would otherwise blur these three. Seed words guide the model but do not bind it:
# a subject with few documents may still lose its topic to a larger one, so check the result.
WordCloudDisplay.from_estimator(model, topics=list(seeds))

# %%
# A new text gets shares of these topics even though it contains none of the seed words.
text = "Is the null rejected at this significance level, after a lowpass Butterworth design?"
DocumentTopicsDisplay.from_estimator(model, text, top_n=4)
plt.show()
