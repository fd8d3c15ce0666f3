"""
Topics, and three ways to draw them
===================================

Find 15 topics in the docstrings of NumPy, SciPy and scikit-learn, and give them names.
"""

# sphinx_gallery_thumbnail_number = 3
import matplotlib.pyplot as plt

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.inspection import propose_names, topic_table
from sktopic.plotting import TopicMapDisplay, TopWordsDisplay, WordCloudDisplay

corpus = load_docstrings()
lda = LDA(15, max_iter=200, random_state=0).fit(corpus)
lda.set_topic_names(propose_names(lda, corpus))
print(topic_table(lda, top_n=4).round(2).to_string(index=False))

# %%
# Bar charts show the probabilities of each topic's top words.
TopWordsDisplay.from_estimator(lda, topics=range(4), top_n=8)

# %%
# Word clouds have room for more words. ``method="relevance"`` favours those specific to a topic.
WordCloudDisplay.from_estimator(lda, topics=range(4, 7), method="relevance")

# %%
# On the map, topics with similar words lie near each other, and a disc's area is its topic's share.
TopicMapDisplay.from_estimator(lda)
plt.show()
