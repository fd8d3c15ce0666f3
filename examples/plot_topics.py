"""Draw the topics of NumPy's, SciPy's and scikit-learn's docstrings.

The pictures go to the folder in the variable PICTURES, or else to a new temporary one. Those in
the manual come from ``PICTURES=doc/images python examples/plot_topics.py``.
"""

import os
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.inspection import covariate_effects
from sktopic.plotting import (
    CovariateEffectsDisplay,
    TopicMapDisplay,
    TopWordsDisplay,
    WordCloudDisplay,
)

corpus = load_docstrings()
corpus["library"] = corpus["id"].str.split(".").str[0]
lda = LDA(15, max_iter=200, random_state=0).fit(corpus)
effects = covariate_effects(lda, corpus, "library")  # against NumPy, the first in sorted order

displays = {
    "top-words": TopWordsDisplay.from_estimator(lda, topics=range(4), top_n=8),
    "word-clouds": WordCloudDisplay.from_estimator(lda, topics=range(3)),
    "topic-map": TopicMapDisplay.from_estimator(lda),
    "effects": CovariateEffectsDisplay.from_table(effects, lda),
}
folder = Path(os.environ.get("PICTURES") or tempfile.mkdtemp(prefix="sktopic-"))
folder.mkdir(parents=True, exist_ok=True)
for name, display in displays.items():
    display.figure_.savefig(folder / f"{name}.png", dpi=90)
    plt.close(display.figure_)
print("Saved", ", ".join(displays), "in", folder)
