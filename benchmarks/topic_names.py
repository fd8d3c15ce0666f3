"""Proposed names against the documents' own labels, beside the names of an earlier commit.

python benchmarks/topic_names.py [tickets] [banking77] [stackoverflow]

The method was developed on "tickets". "banking77" holds only the intents that those lack.
"""

import re
import subprocess
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
import simplemma
from corpora import data_path, encoder, raw_texts
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sktopic import LDA, SemanticTM
from sktopic.inspection import propose_names

BEFORE = "dab6cc8:sktopic/inspection/_names.py"
JUDGE = encoder("sentence-transformers/all-mpnet-base-v2")  # which has no say in the names
# StackOverflow's labels are the numbers of these tags, from 1.
TAGS = """wordpress oracle svn apache excel matlab visual-studio cocoa osx bash spring hibernate
scala sharepoint ajax qt drupal linq haskell magento""".split()  # noqa: SIM905
SEEDS = range(3)
TWIN_COSINE = 0.85
STOP_WORDS = ENGLISH_STOP_WORDS - {"top", "name", "detail", "amount"}


def earlier_propose_names():
    source = subprocess.check_output(["git", "show", BEFORE], cwd=Path(__file__).parent)
    exec(source, namespace := {})
    return namespace["propose_names"]


def read(name):
    tickets = pd.read_csv(data_path("tickets/week1.csv"))
    if name == "tickets":
        return tickets
    table = pd.DataFrame({"text": raw_texts(name), "label": raw_texts(name, "label")})
    if name == "banking77":
        return table[~table["label"].isin(tickets["label"])]
    return table.assign(label=[TAGS[int(number) - 1] for number in table["label"]])[::5]


def lemmas(text):
    words = re.findall("[a-z]{2,}", text.lower())
    return {simplemma.lemmatize(w, "en").lower() for w in words if w not in STOP_WORDS}


def measure(names, topics, table):
    """Compare each topic's name with its commonest label, and with its documents."""
    labels = table["label"].str.replace("[_-]", " ", regex=True).str.lower()
    commonest = labels.groupby(topics).agg(lambda own: own.mode()[0]).drop(-1, errors="ignore")
    documents = np.array([lemmas(text) for text in table["text"]])
    vectors, every = JUDGE.transform(names), sorted(set(labels))
    cosines = pd.DataFrame(vectors @ JUDGE.transform(every).T, columns=every)
    rows = []
    for topic, label in commonest.items():
        name, wanted = lemmas(names[topic]), lemmas(label)
        shared = np.array([len(name & document) for document in documents[topics == topic]])
        rows.append(
            {
                "word F1": 2 * len(name & wanted) / (len(name) + len(wanted)),
                "cosine": cosines.loc[topic, label],
                "nearest label": cosines.loc[topic].idxmax() == label,
                "coverage": np.mean(shared > 0),
                "words held": np.mean(shared) / max(len(name), 1),
                "under half": np.mean(shared > 0) <= 0.5,
            }
        )
    twins = sum(
        lemmas(names[a]) == lemmas(names[b]) or vectors[a] @ vectors[b] > TWIN_COSINE
        for a, b in combinations(range(len(names)), 2)
    )
    return {**pd.DataFrame(rows).mean(), "twins": twins, "topics": len(names)}


def main(corpora):
    methods, results = {"before": earlier_propose_names(), "now": propose_names}, defaultdict(list)
    for corpus in corpora:
        table = read(corpus)
        texts = table["text"].tolist()
        for seed in SEEDS:
            lda = LDA(table["label"].nunique(), random_state=seed)
            for model in SemanticTM(encoder=encoder(), random_state=seed), lda:
                theta = model.fit_transform(texts)
                topics = np.where(np.ptp(theta, axis=1) > 0, theta.argmax(axis=1), -1)
                for method, propose in methods.items():
                    start = process_time()
                    names = propose(model, texts)
                    seconds = process_time() - start
                    scores = measure(names, topics, table) | {"seconds": seconds}
                    results[corpus, type(model).__name__, method].append(scores)
                    if seed == SEEDS[0]:
                        print(corpus, type(model).__name__, method, names, flush=True)
    means = {key: pd.DataFrame(scores).mean() for key, scores in results.items()}
    print(pd.DataFrame(means).T.round(2).to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or ["banking77", "stackoverflow"])
