"""A tiny fit of every model. Run this file to add the samples that tests/data lacks."""

import hashlib
import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import linear_model, preprocessing, svm
from sklearn.feature_extraction import text
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import sktopic
from sktopic import editing
from sktopic.persistence._upgrades import newest_version
from sktopic.preprocessing import EntityMarker, SentenceEncoder, TextVectorizer

DATA = Path(__file__).parent / "data"
CHECKSUMS = DATA / "checksums.json"
NEWEST = DATA / f"model-v{newest_version()}"
MODELS = [name for name in sktopic.__all__ if isinstance(getattr(sktopic, name), type)]
PREDICTORS = ["LinearRegression", "LinearSVC", "LogisticRegression", "Ridge"]
# Of what skops stores, "Ridge" is the sample: its few attributes outlast scikit-learn's releases.
NAMES = [
    *MODELS,
    "Ridge",
    "Pipeline",
    "consensus",
    "edited",
    "edited-embeddings",
    "stream",
    "values",
]

THEMES = ["black cat. dog fur paw", "bank loan. cash debt fee", "rain wind. snow fog sun"]
CORPUS = pd.DataFrame(
    {
        "id": [f"d{row}" for row in range(12)],
        "text": [f"{THEMES[row % 3]} {THEMES[row % 2].split()[2 + row // 4]}" for row in range(12)],
        "links": [[f"d{(row + 3) % 12}"] for row in range(12)],
        "embedding": [np.eye(3)[row % 3] + row / 50 for row in range(12)],
        "label": ["pets", "money", "weather"] * 4,
        "language": ["en", "de"] * 6,
        "group": [row % 3 + row // 6 * 3 for row in range(12)],
    }
)

# Each model takes those that it knows, so that all its state is in use.
SETTINGS = {
    "n_components": 3,
    "max_iter": 20,
    "random_state": 0,
    "vectorizer": TextVectorizer(phrases=True, phrase_min_df=2, phrase_threshold=0.95),
    "seed_words": {"pets": ["dog"]},
    "must_link": [("dog", "fur")],
    "entity_prefix": "",
    "constraint_fraction": 0.5,
    "transform_constraints": True,
    "doc_features": ["language", "group"],
    "prevalence": "language + bs(group, df=4)",
    "content": "language",
    "n_blocks": 2,
    "n_neurons": 4,
    "embedding_size": 4,
}


def every_kind_of_value():
    return [
        *(None, True, 1, 0.5, float("inf"), "é", (1,), {2}, frozenset([3]), {(4,): 5}),
        *(re.compile("a", re.I), Path("a/b"), np.float32, str.split),
        SentenceEncoder("a/b", prompt=None),
        *(np.eye(2), np.array([None]), [np.ones(1)] * 50, sparse.csr_array(np.eye(2))),
        *(pd.Series([1], ["a"]), pd.DataFrame({"a": [1.5]}, [7])),
        *(np.random.RandomState(0), np.random.default_rng(0)),
    ]


def steps_of(name):
    lda, lsi = sktopic.LDA(3, max_iter=20, random_state=0), sktopic.LSI(3, random_state=0)
    match name:
        case "Pipeline":
            return EntityMarker(["bank loan"]), text.TfidfVectorizer(norm=None), lsi
        case "LinearRegression":
            counter = text.HashingVectorizer(n_features=32, alternate_sign=False, norm=None)
            return counter, lda, preprocessing.Normalizer(), linear_model.LinearRegression()
        case "LinearSVC":
            counter = FrozenEstimator(text.CountVectorizer().fit(CORPUS["text"]))
            return counter, lda, preprocessing.MinMaxScaler(), svm.LinearSVC(random_state=0)
        case "LogisticRegression":
            return lda, preprocessing.StandardScaler(), linear_model.LogisticRegression(C=3)
        case "Ridge":
            return lda, preprocessing.MaxAbsScaler(), linear_model.Ridge(0.1)


def fit_tiny(name):
    if steps := steps_of(name):
        y = CORPUS["group" if name in ("LinearRegression", "Ridge") else "label"]
        return make_pipeline(*steps).fit(CORPUS["text"], y)
    lda = sktopic.LDA(3, max_iter=20, random_state=0)
    match name:
        case "consensus":
            counts = pd.DataFrame(np.eye(3, dtype=int) * 9, columns=["cat", "bank", "rain"])
            return lda.set_params(n_init=2).fit(counts)
        case "edited":
            rains = [f"ferry sails on {day}" for day in ("Mon", "Tue", "Wed", "Thu")]
            edited = editing.split_topic(editing.merge_topics(lda.fit(CORPUS), [[0, 1]]), CORPUS, 0)
            edited = editing.add_topics(editing.drop_topics(edited, [1]), rains, 1)
            return edited.set_topic_descriptions({0: "déjà vu"})
        case "edited-embeddings":
            return editing.split_topic(sktopic.SemanticTM(2, random_state=0).fit(CORPUS), CORPUS, 0)
        case "stream":
            return lda.set_params(grow_vocabulary=True).partial_fit(CORPUS[:5]).partial_fit(CORPUS)
        case "values":
            lda.fit(CORPUS).values_ = every_kind_of_value()
            return lda
    model = getattr(sktopic, name)()
    model.set_params(**{k: v for k, v in SETTINGS.items() if k in model.get_params()})
    return model.fit(CORPUS, CORPUS["label"]).set_topic_names({1: "déjà vu"})


def theta(model):
    """Return θ, or what a Pipeline's last step makes of it."""
    methods = "transform", "predict_proba", "decision_function", "predict"
    if not hasattr(model, "steps"):
        return model.transform(CORPUS)
    return next(getattr(model, name) for name in methods if hasattr(model, name))(CORPUS["text"])


def stored_theta(folder):
    path = folder / "theta.json"
    return json.loads(path.read_text(encoding="ascii")) if path.exists() else {}


def checksums():
    """Return each sample's digest. A model's also covers the θ that is expected of it."""
    digests = {}
    for path in sorted(DATA.rglob("*")):
        is_listing = path.name.startswith(".") or path.name in (CHECKSUMS.name, "theta.json")
        if path.is_file() and not is_listing:
            expected = json.dumps(stored_theta(path.parent).get(path.stem))
            digest = hashlib.sha256(path.read_bytes() + expected.encode()).hexdigest()
            digests[path.relative_to(DATA).as_posix()] = digest[:16]
    return digests


def stored_checksums():
    return json.loads(CHECKSUMS.read_bytes())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    NEWEST.mkdir(exist_ok=True)
    known = stored_theta(NEWEST)
    for name in NAMES:
        # A sample that is merely missing is not written again: it stands for users' files.
        if name not in known and not (path := NEWEST / f"{name}.sktopic").exists():
            sktopic.save(model := fit_tiny(name), path)
            known[name] = theta(model)[:3].round(6).tolist()
    lines = (f' "{name}": {known[name]}' for name in sorted(known))
    (NEWEST / "theta.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")
    listed = checksums() | stored_checksums()  # those that are listed never change
    CHECKSUMS.write_text(json.dumps(listed, indent=1, sort_keys=True) + "\n", encoding="ascii")
