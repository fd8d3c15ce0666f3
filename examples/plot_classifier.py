"""
A tuned classifier on topic shares
==================================

Predict which subpackage a docstring belongs to from its topic shares. One search tunes the topic
model and the classifier together, starting from raw text.
"""

import matplotlib.pyplot as plt
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.model_selection import BayesSearchCV
from sktopic.plotting import BestSoFarDisplay

corpus = load_docstrings()
corpus = corpus[corpus["label"].isin(corpus["label"].value_counts().index[:8])]
train, test = train_test_split(corpus, stratify=corpus["label"], random_state=0)

pipeline = make_pipeline(LDA(max_iter=100, random_state=0), LinearSVC())
space = {"lda__n_components": (5, 60), "linearsvc__C": (0.01, 100.0, "log-uniform")}
search = BayesSearchCV(pipeline, space, scoring="accuracy", n_iter=8, cv=2, random_state=0)
search.fit(train["text"], train["label"])

BestSoFarDisplay.from_search(search)
plt.show()

# %%
# The search's best score is optimistic, so test the winner on documents that it never saw.
pipeline.fit(train["text"], train["label"])
print(f"Untuned: {pipeline.score(test['text'], test['label']):.1%}")
print(f"Tuned:   {search.score(test['text'], test['label']):.1%}")

# %%
# Topics are features that you can read. For each class, print the topic with the largest weight.
lda, svm = search.best_estimator_
topics = lda.top_words(6)
for label, weights in zip(svm.classes_, svm.coef_, strict=True):
    print(f"{label:18}", *topics[weights.argmax()])
