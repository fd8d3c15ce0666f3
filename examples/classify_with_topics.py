"""Topic shares as the features of a classifier, from raw text in one Pipeline."""

from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sktopic import LDA
from sktopic.datasets import load_docstrings

train, test = train_test_split(load_docstrings(), random_state=0)

pipeline = make_pipeline(LDA(n_components=40, random_state=0), LinearSVC())
pipeline.fit(train["text"], train["label"])
print(f"Accuracy: {pipeline.score(test['text'], test['label']):.1%}\n")

lda, svm = pipeline
topics = lda.top_words(6)
for label in "scipy.signal", "scipy.stats", "sklearn.metrics":
    weights = svm.coef_[list(svm.classes_).index(label)]
    print(f"The surest sign of {label}: {' '.join(topics[weights.argmax()])}")
