"""Run this file to write the sample, if tests/data lacks it."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from sktopic import ETM, NVDM, CombinedTM, NeuralRTM, ProdLDA
from sktopic.base._checkpoint import Checkpoint
from sktopic.datasets import make_document_network
from sktopic.neural._design import OPTIMIZERS

SAMPLE = Path(__file__).parents[1] / "data" / "checkpoint-v2-neural.npz"
X = np.arange(40 * 6).reshape(40, 6) ** 2 % 7
TINY = {"n_components": 2, "n_neurons": 3, "max_iter": 5, "checkpoint_interval": 0}


def interrupt(model, X, n_writes):
    """Stop a fit right after a write."""
    write, written = Checkpoint.write, []

    def write_and_stop(self, arrays):
        written.append(write(self, arrays))
        if len(written) == n_writes:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoint, "write", write_and_stop)
        with pytest.raises(KeyboardInterrupt):
            model.fit(X)


def assert_same(model, expected):
    for name in "components_", "doc_topic_", "loss_curve_", "validation_loss_curve_", "n_iter_":
        assert_array_equal(getattr(model, name), getattr(expected, name))


def sample_model(path):
    return ProdLDA(**TINY, early_stopping=True, random_state=0, checkpoint=path)


@pytest.mark.parametrize(
    ("model", "X"),
    [
        *((ProdLDA(optimizer=name), X) for name in sorted(OPTIMIZERS)),
        (NVDM(validation_fraction=0.2, activation="rrelu"), X),
        (ETM(embeddings=np.eye(6, 3)), X),
        (NeuralRTM(), make_document_network(30, 2, random_state=0).corpus),
    ],
    ids=[*sorted(OPTIMIZERS), "NVDM", "ETM", "NeuralRTM"],
)
@pytest.mark.filterwarnings("ignore:.*Theirs are learned")
def test_a_resumed_fit_is_the_unbroken_one(tmp_path, model, X):
    expected = clone(model).set_params(**TINY, random_state=0).fit(X)
    model = clone(expected).set_params(checkpoint=tmp_path / "fit.npz")
    interrupt(model, X, 2)
    interrupt(model, X, 2)
    assert len(np.load(model.checkpoint)["train_loss"]) == 4  # so it did not start afresh
    assert_same(model.fit(X), expected)


def test_early_stopping_remembers_its_best_epoch_and_a_finished_fit_stays_so(tmp_path):
    settings = TINY | {"max_iter": 200, "learning_rate": 0.1, "n_iter_no_change": 3}
    expected = ProdLDA(**settings, early_stopping=True, random_state=0).fit(X)
    assert expected.n_iter_ < 200
    model = clone(expected).set_params(checkpoint=tmp_path / "fit.npz")
    interrupt(model, X, expected.n_iter_ - 1)
    assert_same(model.fit(X), expected)
    written = model.checkpoint.stat().st_mtime_ns
    assert_same(clone(model).fit(X), expected)
    assert model.checkpoint.stat().st_mtime_ns == written


def test_a_warm_start_resumes_too(tmp_path):
    expected = ProdLDA(**TINY, warm_start=True, random_state=0).fit(X).fit(X)
    model = clone(expected).fit(X).set_params(checkpoint=tmp_path / "fit.npz")
    interrupt(model, X, 2)
    assert_same(model.fit(X), expected)


@pytest.mark.slow
def test_kill_9_without_a_seed(tmp_path, monkeypatch):
    path, settings = tmp_path / "fit.npz", TINY | {"validation_fraction": 0.2}
    code = f"""if True:
        import time, sktopic, sktopic.base._checkpoint as module
        write = module.Checkpoint.write
        module.Checkpoint.write = lambda *arguments: (write(*arguments), time.sleep(100))
        sktopic.ProdLDA(**{settings}, checkpoint={str(path)!r}).fit({X.tolist()})
    """
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    with np.load(path) as stored:
        seed, first_loss = int(stored["seed"]), stored["train_loss"].item()
    resumed = ProdLDA(**settings, checkpoint=path).fit(X)
    assert resumed.loss_curve_[0] == first_loss
    monkeypatch.setattr("sktopic.neural._base.draw_seed", lambda _: seed)
    assert_same(resumed, ProdLDA(**settings).fit(X))


@pytest.mark.parametrize("version", [1, 2])
def test_the_samples_are_resumed(tmp_path, version):
    sample = SAMPLE.with_name(f"checkpoint-v{version}-neural.npz")
    model = sample_model(shutil.copy(sample, tmp_path)).fit(X)
    assert_array_equal(model.loss_curve_[:2], np.load(sample)["train_loss"])
    assert_allclose(model.components_, sample_model(None).fit(X).components_, atol=0.01)


def test_what_an_encoder_reads_and_has_learned_counts(tmp_path):
    def fit(texts, seen):
        encoder = make_pipeline(
            CountVectorizer(ngram_range=(1, 2)), TruncatedSVD(2, random_state=0)
        )
        settings = TINY | {"encoder": FrozenEstimator(encoder.fit(seen)), "max_iter": 1}
        CombinedTM(**settings, checkpoint=tmp_path / "fit.npz").fit(texts)

    texts = ["cat dog", "bank loan", "dog bone"] * 3
    for _ in range(2):
        fit(texts, texts)
    with pytest.raises(ValueError, match="the encoder"):
        fit(texts, texts[:5])
    with pytest.raises(ValueError, match="the texts"):
        fit(["dog cat", *texts[1:]], texts)


def test_refusals(tmp_path):
    from skorch.callbacks import LRScheduler

    model = sample_model(path := tmp_path / "fit.npz")
    with pytest.raises(ValueError, match="state of the callback LRScheduler"):
        clone(model).set_params(callbacks=[LRScheduler()]).fit(X)
    model.partial_fit(X).partial_fit(X[:9])
    assert not path.exists()
    interrupt(model, X, 1)
    with pytest.raises(ValueError, match="differs in 'X'"):
        model.fit(X + 1)
    with np.load(path) as stored:
        arrays = dict(stored) | {"optimizer/0/exp_avg": np.zeros(99, np.float32)}
    np.savez(path, **arrays)
    with pytest.raises(ValueError, match="damaged"):
        model.fit(X)


if __name__ == "__main__" and not SAMPLE.exists():
    interrupt(sample_model(SAMPLE), X, 2)
