"""A tiny fit of every model. Run this file to add the samples that tests/data lacks."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

import sktopic
from sktopic.persistence._store import UPGRADES
from sktopic.preprocessing import EntityMarker, TextVectorizer

DATA = Path(__file__).parent / "data"
NEWEST = DATA / f"model-v{1 + len(UPGRADES)}"
MODELS = [name for name in sktopic.__all__ if isinstance(getattr(sktopic, name), type)]
NAMES = [*MODELS, "Pipeline"]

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
    "n_blocks": 2,
    "n_neurons": 4,
    "embedding_size": 4,
}


def fit_tiny(name):
    if name == "Pipeline":
        steps = EntityMarker(["bank loan"]), TfidfVectorizer(norm=None), sktopic.LSI(3)
        return make_pipeline(*steps).set_params(lsi__random_state=0).fit(CORPUS["text"])
    model = getattr(sktopic, name)()
    model.set_params(**{k: v for k, v in SETTINGS.items() if k in model.get_params()})
    return model.fit(CORPUS, CORPUS["label"]).set_topic_names({1: "déjà vu"})


def theta(model):
    return model.transform(CORPUS["text"] if hasattr(model, "steps") else CORPUS)


def stored_theta(folder):
    path = folder / "theta.json"
    return json.loads(path.read_text(encoding="ascii")) if path.exists() else {}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    NEWEST.mkdir(exist_ok=True)
    known = stored_theta(NEWEST)
    for name in NAMES:
        if not (path := NEWEST / f"{name}.sktopic").exists():
            sktopic.save(model := fit_tiny(name), path)
            known[name] = theta(model)[:3].round(6).tolist()
    lines = (f' "{name}": {known[name]}' for name in sorted(known))
    (NEWEST / "theta.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")
