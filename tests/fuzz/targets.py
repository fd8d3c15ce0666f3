"""For each parser: how to write a spoilt file, read it, and use what was read."""

import gzip
import hashlib
import json
import tomllib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import toys
from fuzz.corpora import WORDS, corpus_files
from fuzz.mutations import (
    as_zip,
    mutate_bytes,
    mutate_json,
    mutate_json_lines,
    mutate_members,
    unzip,
)
from saved_models import CORPUS, DATA, theta
from sklearn.model_selection import KFold

import sktopic
from sktopic.cli._configuration import read_search
from sktopic.dashboard._journals import Journals
from sktopic.datasets import attach_edges, read_corpus, read_edges
from sktopic.model_selection import BayesSearchCV, best_configurations, load_space, read_journal
from sktopic.model_selection._space import Space
from sktopic.preprocessing._vector_files import read_vectors


class Target(NamedTuple):
    spoil: Callable  # from a random generator to a file's name and bytes
    read: Callable  # from the path and that generator; may raise a ValueError that names the file
    use: Callable = lambda _: None  # what was read; may raise a ValueError


def sample(name):
    return (DATA / name).read_bytes()


def maybe_gzipped(rng, name, data):
    if rng.random() > 0.1:
        return name, data
    data = gzip.compress(data, mtime=0)
    return f"{name}.gz", rng.choice([data, mutate_bytes(rng, data)])


def spoil_archive(rng, data, favourite, sign=lambda members: members):
    members = unzip(data)
    if rng.random() < 0.2:
        return mutate_bytes(rng, as_zip(members, rng.choice([0, zipfile.ZIP_DEFLATED])))
    return as_zip(sign(mutate_members(rng, members, favourite)))


@cache
def model_samples():
    return sorted(DATA.glob("model-v*/*.sktopic"))


def spoil_model(rng):
    path = rng.choice(model_samples())
    manifest = unzip(data := path.read_bytes())["manifest.json"]

    def sign(members):
        if members.get("manifest.json") != manifest:
            return members
        del members["manifest.json"]
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
        return members | {"manifest.json": json.dumps(json.loads(manifest) | {"sha256": digests})}

    return path.name, spoil_archive(rng, data, "model.json", sign)


def use_model(model):
    """Let a forgery with right checksums raise, but not crash, hang or swell."""
    for use in (
        theta,
        lambda model: model.top_words(3),
        lambda model: model.score(CORPUS),
        lambda model: model.suggest_links(CORPUS, 2),
    ):
        try:
            use(model)
        except MemoryError:
            raise
        except Exception:
            continue


def spoil_journal(rng):
    path = rng.choice([DATA / "journal-v1.jsonl", min(DATA.glob("dashboard-v1/**/*.jsonl"))])
    return "search.jsonl", mutate_json_lines(rng, path.read_bytes())


def read_or_resume_journal(path, rng):
    trials = Journals().read(path)  # as the dashboard does
    for view in "scores", "seconds", "best", "n_ties", "is_on_front", "params":
        getattr(trials, view)
    if rng.random() < 0.9:  # a search is slow
        return read_journal(path)
    space = {"x": (0.0, 1.0), "n_components": (1, 7), "extra": [None, (4, 4)]}
    settings = {"n_iter": 6, "n_repeats": 2, "cv": KFold(2, shuffle=True), "checkpoint": path}
    search = BayesSearchCV(toys.Bowl(noise=0.1, fails="raise"), space, **settings)
    search.set_params(random_state=rng.choice([0, None])).fit(toys.DATA)
    return read_journal(path)


def use_journal(journal):
    pd.DataFrame(journal.cv_results_)
    best_configurations(journal)


def spoil_corpus(rng):
    name, data = rng.choice(list(corpus_files().items()))
    if name.endswith(".xlsx"):
        return name, spoil_archive(rng, data, "xl/worksheets/sheet1.xml")
    mutate = {"json": mutate_json, "jsonl": mutate_json_lines}.get(name.partition(".")[2])
    return maybe_gzipped(rng, name, (mutate or mutate_bytes)(rng, data))


def read_whole_or_in_chunks(path, rng):
    path.with_name("vocab.txt").write_text(WORDS, "ascii")
    path = path.parent if path.name.startswith("corpus.tsv") else path
    if rng.random() < 0.7:
        return read_corpus(path, max_expanded_bytes=2**24)
    chunks = read_corpus(path, max_expanded_bytes=2**24, chunk_size=2)
    return pd.concat(islice(chunks, 20))  # a short bag of words may rightly have thousands


def use_corpus(corpus):
    assert len(corpus)
    assert all(isinstance(text, str | list) for text in corpus["text"])
    sktopic.LDA(2, max_iter=1, random_state=0).fit(corpus[:3])


def spoil_settings(rng, name):
    """Change a TOML sample as text, or its values as JSON."""
    if rng.random() < 0.4:
        return name, mutate_bytes(rng, sample(name))
    values = json.dumps(tomllib.loads(sample(name).decode()))
    return name.replace(".toml", ".json"), mutate_json(rng, values.encode())


def use_space(given):
    space = Space.of(given)
    for point in space.from_unit(np.array([[0.0], [0.5], [1.0]]).repeat(len(given), axis=1)):
        assert np.isfinite(point).all()
        assert space.params(point).keys() == given.keys()
    json.dumps(space.description(), allow_nan=False)


def spoil_checkpoint(rng):
    name = f"checkpoint-v1-{rng.choice(['lda', 'neural' if find_spec('skorch') else 'lda'])}.npz"
    return name, spoil_archive(rng, sample(name), rng.choice(list(unzip(sample(name)))))


def resume_checkpoint(path, _):
    if "lda" in path.name:
        model, X = sktopic.LDA(3, max_iter=50), [[3, 0, 1], [0, 4, 2]]
    else:
        model = sktopic.ProdLDA(2, n_neurons=3, max_iter=5, early_stopping=True, random_state=0)
        X = np.arange(40 * 6).reshape(40, 6) ** 2 % 7
    with suppress(FloatingPointError):  # weights that are finite, but huge
        assert np.isfinite(model.set_params(checkpoint=path).fit(X).transform(X)).all()


def spoil_vectors(rng):
    glove = b"cat 0.5 -1.0 2e-3\ndog 1 2 3\nnew york 0.1 0.2 0.3\n"
    binary = b"".join(word + np.arange(3, dtype="<f4").tobytes() for word in (b"cat ", b"\ndog "))
    data = rng.choice([glove, b"3 3\n" + glove, b"2 3\n" + binary])
    return maybe_gzipped(rng, "vectors.txt", mutate_bytes(rng, data))


def spoil_edges(rng):
    files = b"# cites\n1 2\n2 3\n", b'source,target,kind\n1,"2",must\n2,3,cannot\n', b"M\t1\t2\n"
    return maybe_gzipped(rng, "edges.txt", mutate_bytes(rng, rng.choice(files)))


TARGETS = {
    "model": Target(spoil_model, lambda path, _: sktopic.load(path), use_model),
    "journal": Target(spoil_journal, read_or_resume_journal, use_journal),
    "corpus": Target(spoil_corpus, read_whole_or_in_chunks, use_corpus),
    "space": Target(
        lambda rng: spoil_settings(rng, "space-v1.toml"),
        lambda path, _: load_space(path),
        use_space,
    ),
    "tune": Target(
        lambda rng: spoil_settings(rng, "tune-v1.toml"), lambda path, _: read_search(path)
    ),
    "checkpoint": Target(spoil_checkpoint, resume_checkpoint),
    "vectors": Target(spoil_vectors, lambda path, _: read_vectors(path, ["cat", "dog"])),
    "edges": Target(
        spoil_edges,
        lambda path, _: read_edges(path),
        lambda edges: attach_edges(pd.DataFrame({"id": list("123"), "text": "cat"}), edges),
    ),
}
