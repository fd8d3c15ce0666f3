import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from saved_models import CORPUS, SETTINGS
from sklearn.base import clone

import sktopic
from sktopic import LDA
from sktopic._utils.description import fingerprint
from sktopic.base._checkpoint import VERSION, Checkpoint

X = plant().counts
SAMPLE = Path(__file__).parents[1] / "data" / "checkpoint-v1-lda.npz"


def quick(path, **settings):
    return LDA(3, max_iter=50, checkpoint=path, checkpoint_interval=0, random_state=0).set_params(
        **settings
    )


@pytest.fixture
def crash_at_every_write(monkeypatch):
    write = Checkpoint.write

    def write_and_crash(self, arrays):
        write(self, arrays)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "write", write_and_crash)


def fit_despite_crashes(model, *data):
    """Return the model, and how often it crashed."""
    for n_crashes in range(100):
        try:
            return clone(model).fit(*data), n_crashes
        except KeyboardInterrupt:
            pass
    raise AssertionError("It makes no progress.")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.usefixtures("crash_at_every_write")
@pytest.mark.parametrize("name", sktopic.gibbs.__all__)
def test_every_model_resumes_to_the_unbroken_fit(name, tmp_path):
    model = getattr(sktopic, name)()
    model.set_params(**{k: v for k, v in SETTINGS.items() if k in model.get_params()})
    whole = clone(model.set_params(max_iter=230)).fit(CORPUS, CORPUS["label"])
    model.set_params(checkpoint=tmp_path / "state", checkpoint_interval=0)
    resumed, n_crashes = fit_despite_crashes(model, CORPUS, CORPUS["label"])
    assert n_crashes >= 2  # before the averaging, and during it
    for attribute in "components_", "doc_topic_", "doc_topic_prior_", "log_likelihood_":
        assert_array_equal(getattr(resumed, attribute), getattr(whole, attribute))
    assert_array_equal(resumed.transform(CORPUS), whole.transform(CORPUS))


@pytest.mark.usefixtures("crash_at_every_write")
def test_a_fresh_seed_is_kept(tmp_path):
    model = quick(tmp_path / "state", random_state=None)
    first, second = (fit_despite_crashes(model, X)[0] for _ in range(2))
    assert_array_equal(first.transform(X), second.transform(X))


@pytest.mark.usefixtures("crash_at_every_write")
def test_an_open_end_is_found_again(tmp_path):
    counts = plant(300, length=40).counts
    model = quick(tmp_path / "state", max_iter="auto")
    whole = clone(model).set_params(checkpoint=None).fit(counts)
    assert whole.n_iter_ < 1000
    assert_array_equal(fit_despite_crashes(model, counts)[0].components_, whole.components_)


@pytest.mark.usefixtures("crash_at_every_write")
def test_finished_chains_are_not_run_again(tmp_path):
    model = quick(tmp_path, n_init=3, max_iter=25, checkpoint_interval=1000)
    resumed, n_crashes = fit_despite_crashes(model, X)
    assert n_crashes == len(list(tmp_path.iterdir())) == 3
    whole = clone(model).set_params(checkpoint=None).fit(X)
    assert_array_equal(resumed.components_, whole.components_)
    with pytest.raises(ValueError, match="must be a folder"):
        model.set_params(checkpoint=tmp_path / "state").fit(X)


@pytest.mark.slow
def test_after_kill_9_with_other_threads(tmp_path):
    path, large = tmp_path / "state", plant(1000, length=40).counts
    model = quick(path, max_iter=600, sampler="sparse")
    code = f"""
import sys; sys.path.insert(0, {str(SAMPLE.parents[1])!r})
from planted import plant
from sktopic import LDA
LDA(**{model.get_params() | {"checkpoint": str(path)}}).fit(plant(1000, length=40).counts)
"""
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    with np.load(path) as saved:
        assert saved["recorded_sweeps"][-1] < 600
    whole = clone(model).set_params(checkpoint=None).fit(large)
    resumed = model.set_params(n_jobs=2, checkpoint_interval=60).fit(large)
    assert_array_equal(resumed.components_, whole.components_)


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_each_version_is_taken_up(tmp_path, version):
    path = shutil.copy(SAMPLE.with_name(f"checkpoint-v{version}-lda.npz"), tmp_path)
    with np.load(path) as saved:
        first = saved["log_likelihoods"]
    model = quick(path, random_state=None).fit([[3, 0, 1], [0, 4, 2]])
    assert model.n_iter_ == 50
    assert_allclose(model.log_likelihood_[: len(first)], first, rtol=0)


def test_only_the_columns_that_a_model_reads_count(tmp_path):
    table = pd.DataFrame({"text": ["cat dog", "bank loan"], "id": [1, 2], "links": [[2], []]})
    other = table.assign(links=[[], []])
    quick(tmp_path / "lda").fit(table).fit(other)
    rtm = sktopic.RTM(2, max_iter=250, checkpoint=tmp_path / "rtm", checkpoint_interval=0)
    rtm.fit(table).fit(table.assign(year=2000))
    with pytest.raises(ValueError, match="differs in 'X'"):
        rtm.fit(other)


def test_version_1_digested_the_columns_that_any_model_reads(tmp_path):
    table = pd.DataFrame({"text": ["cat dog", "bank loan"], "id": [1, 2]})
    model = quick(path := tmp_path / "state.npz").fit(table)
    with np.load(path) as saved:
        arrays = dict(saved)
    header = json.loads(arrays["header"].item()) | {"version": 1}
    header["settings"]["X"] = fingerprint([model.vectorizer_.transform(table), [table["id"]]])
    np.savez(path, **arrays | {"header": np.bytes_(json.dumps(header))})
    with pytest.raises(ValueError, match="differs in 'X'"):
        model.fit(table.assign(id=[3, 4]))
    model.fit(table)


def test_another_fits_file_is_refused_and_kept(tmp_path):
    path = tmp_path / "state"
    sktopic.save(quick(path).fit(X), tmp_path / "model")
    assert sktopic.load(tmp_path / "model").checkpoint is None
    content = path.read_bytes()
    for model, data, message in [
        (quick(path), X[1:], "differs in 'X'"),
        (quick(path, n_components=4), X, "differs in 'n_components'"),
        (sktopic.MetaLDA(3, checkpoint=path), X, "'the model'"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(data)
    assert path.read_bytes() == content
    with pytest.raises(FileNotFoundError, match="folder"):
        quick(tmp_path / "absent" / "state").fit(X)


def test_a_folder_serves_several_fits_and_only_what_is_read_counts(tmp_path):
    (folder := tmp_path / "states").mkdir()
    model = quick(folder, warm_start=True).fit(CORPUS).fit(CORPUS)
    assert model.n_iter_ == 100
    quick(folder, warm_start=True).fit(CORPUS.assign(loaded_at=1))
    assert len(list(folder.iterdir())) == 2
    vectors = tmp_path / "vectors.txt"
    for line in "cat 1 -2", "cat -2 1":
        vectors.write_text(f"{line}\ndog 3 1\n", encoding="ascii")
        meta = sktopic.MetaLDA(2, embeddings=vectors, max_iter=100, checkpoint=folder)
        meta.set_params(checkpoint_interval=0).fit(["cat dog"])
    assert len(list(folder.iterdir())) == 4


class Lookup:
    """Word vectors that show nothing of themselves until a word is asked for."""

    def __init__(self, words, vectors):
        self._table = dict(zip(words, vectors, strict=True))

    def __contains__(self, word):
        return word in self._table

    def __getitem__(self, word):
        return self._table[word]


def keyed_vectors(words, vectors):
    keyed = pytest.importorskip("gensim.models").KeyedVectors(2)
    keyed.add_vectors(words, vectors)
    return keyed


@pytest.mark.parametrize("kind", [keyed_vectors, Lookup])
def test_other_word_vectors_make_another_fit(tmp_path, kind):
    def fit(vectors):
        model = sktopic.MetaLDA(2, max_iter=100, embeddings=kind(["cat", "dog"], vectors))
        model.set_params(checkpoint=tmp_path / "state", checkpoint_interval=0).fit(["cat dog"])

    for _ in range(2):
        fit([[1, -2], [3, 1]])
    with pytest.raises(ValueError, match="the word vectors"):
        fit([[-2, 1], [3, 1]])


def test_other_words_make_another_fit(tmp_path):
    quick(tmp_path / "state").fit(["cat dog"])
    with pytest.raises(ValueError, match="the words"):
        quick(tmp_path / "state").fit(["cow dog"])


def test_a_folder_keeps_a_checkpoint_that_an_earlier_release_named(tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    (tmp_path / "a.npz").write_bytes(b"my notes")
    model = quick(tmp_path, random_state=None).fit([[3, 0, 1], [0, 4, 2]])
    assert len(list(tmp_path.iterdir())) == 2
    with np.load(SAMPLE) as saved:
        assert model.log_likelihood_[0] == saved["log_likelihoods"][0]


def test_damaged_files_are_refused(tmp_path):
    quick(path := tmp_path / "state.npz").fit(X)
    content = path.read_bytes()
    with np.load(path) as saved:
        arrays = dict(saved)
    newer = json.dumps(json.loads(arrays["header"].item()) | {"version": VERSION + 1})
    for change, message in [
        ({"topics": arrays["topics"] + 3}, "damaged"),
        ({"topics": arrays["topics"][1:]}, "damaged"),
        ({"topics": arrays["topics"].astype(object)}, "damaged"),
        ({"doc_prior.alpha": np.array([1, -1.0, 1])}, "damaged"),
        ({"recorded_sweeps": arrays["recorded_sweeps"] + 50}, "damaged"),
        ({"header": np.bytes_(newer)}, "newer sktopic"),
    ]:
        np.savez(path, **arrays | change)
        with pytest.raises(ValueError, match=message):
            quick(path).fit(X)
    for other in content[:-30], b"", b"my notes":
        path.write_bytes(other)
        with pytest.raises(ValueError, match="not a checkpoint"):
            quick(path).fit(X)
