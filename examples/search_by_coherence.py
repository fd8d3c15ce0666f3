"""Choose LDA's settings by coherence, on a grid and by Bayesian optimisation.

The second part needs scikit-optimize.
"""

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from skopt import BayesSearchCV

from sktopic import LDA
from sktopic.datasets import load_docstrings
from sktopic.metrics import make_topic_scorer

texts = load_docstrings()["text"]
pipeline = make_pipeline(
    CountVectorizer(stop_words="english", min_df=5), LDA(max_iter=200, random_state=0)
)
# A fold alone is too small for word pairs to meet in, so count them in the whole corpus.
npmi = make_topic_scorer("npmi", reference=texts)
folds = KFold(3, shuffle=True, random_state=0)

grid = GridSearchCV(pipeline, {"lda__n_components": [5, 10, 20, 40]}, scoring=npmi, cv=folds)
results = grid.fit(texts).cv_results_
for i, n_topics in enumerate(results["param_lda__n_components"]):
    mean, spread = results["mean_test_score"][i], results["std_test_score"][i]
    print(f"{n_topics:3} topics: NPMI {mean:.3f} +- {spread:.3f}")

space = {"lda__n_components": (5, 40), "lda__doc_topic_prior": (1e-3, 1.0, "log-uniform")}
bayes = BayesSearchCV(pipeline, space, scoring=npmi, cv=folds, n_iter=12, random_state=0)
bayes.fit(texts)
print(f"Bayesian search: NPMI {bayes.best_score_:.3f} with {dict(bayes.best_params_)}")
