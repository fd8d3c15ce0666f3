"""Searches on a cluster of real processes. What is defined in a test travels by value."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from joblib import cpu_count, parallel_config
from planted import plant
from sklearn.base import BaseEstimator
from sklearn.exceptions import FitFailedWarning
from sklearn.pipeline import make_pipeline
from toys import DATA, trials

from sktopic import LDA
from sktopic.model_selection import BayesSearchCV, ParetoSearchCV
from sktopic.preprocessing import SentenceEncoder

pytestmark = pytest.mark.filterwarnings("ignore:.*never occur in the reference")
SETTINGS = {"cv": 2, "n_iter": 4, "n_points": 2, "surrogate": "random", "random_state": 0}
TEXTS = plant().texts


def on_dask(search, *data, **options):
    with parallel_config(backend="dask"):
        return search.fit(*data, **options)


def toy_search(on_fit, **settings):
    class Toy(BaseEstimator):
        def __init__(self, x=0.0, n_jobs=-1):
            self.x, self.n_jobs = x, n_jobs

        def fit(self, X, y=None):
            on_fit(self)
            self.is_fitted_ = True
            return self

        def score(self, X, y=None):
            return -self.x

    return BayesSearchCV(Toy(), {"x": (0.0, 1.0)}, refit=False, **SETTINGS | settings)


def leftovers(client):
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for names in plugins.values() for name in names if "sktopic" in name]


@pytest.mark.parametrize(
    ("kind", "scoring"),
    [(BayesSearchCV, "npmi"), (ParetoSearchCV, ["neg_perplexity", "topic_stability"])],
)
def test_the_same_results_from_a_corpus_that_each_worker_gets_once(
    cluster, tmp_path, kind, scoring
):
    def arrive(texts):
        with (tmp_path / str(os.getpid())).open("a", encoding="utf-8") as log:
            log.write("x")
        return texts

    class Traced(list):
        def __reduce__(self):
            return arrive, (list(self),)

    space = {"n_components": (2, 6)}
    search = kind(LDA(max_iter=20), space, scoring=scoring, n_repeats=2, **SETTINGS)
    expected = trials(search.fit(TEXTS)), search.best_estimator_.top_words()
    on_dask(search, Traced(TEXTS))
    assert (trials(search), search.best_estimator_.top_words()) == expected
    arrivals = {int(path.name): path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert arrivals == dict.fromkeys(cluster.run(os.getpid).values(), "x")
    assert not leftovers(cluster)


def test_workers_have_their_own_folders_and_a_share_of_the_cores(cluster, tmp_path):
    class Noting(SentenceEncoder):
        def transform(self, X):
            assert Path(self.cache_dir).is_dir()
            (tmp_path / str(os.getpid())).write_text(self.cache_dir, encoding="utf-8")
            return np.zeros((len(X), 1))

    def check_threads(model):
        assert model.n_jobs == max(1, cpu_count() // 2)

    search = toy_search(check_threads, error_score="raise")
    pipeline = make_pipeline(Noting("any"), search.estimator)
    on_dask(search.set_params(estimator=pipeline, search_spaces={"toy__x": (0.0, 1.0)}), TEXTS)
    homes = dict(
        cluster.run(lambda dask_worker: (os.getpid(), dask_worker.local_directory)).values()
    )
    assert list(tmp_path.iterdir())
    for log in tmp_path.iterdir():
        folder = Path(log.read_text(encoding="utf-8"))
        assert folder.parent == Path(homes[int(log.name)])
        assert not folder.exists()


def test_ctrl_c_keeps_the_trials_and_the_checkpoint_goes_on(cluster, tmp_path):
    def interrupt(result):
        raise KeyboardInterrupt

    search = toy_search(lambda model: None)
    expected = trials(search.fit(DATA))
    search.set_params(checkpoint=tmp_path / "journal.jsonl")
    with pytest.raises(KeyboardInterrupt):
        on_dask(search, DATA, callback=interrupt)
    assert len(search.cv_results_["params"]) == 1
    assert not leftovers(cluster)
    assert trials(on_dask(search, DATA)) == expected


def test_a_killed_client_leaves_no_corpus_behind(cluster, tmp_path):
    code = """if True:
        import sys, time
        from distributed import Client
        from joblib import parallel_config
        from sktopic import LDA
        from sktopic.model_selection import BayesSearchCV

        def wait(result):
            print("searching", flush=True)
            time.sleep(1000)

        with Client(sys.argv[1]), parallel_config(backend="dask"):
            BayesSearchCV(LDA(max_iter=1), cv=2).fit(["cat dog", "bank loan"] * 9, callback=wait)
    """
    command = [sys.executable, "-c", code, cluster.scheduler.address]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as client:
        try:
            assert client.stdout.readline().strip() == b"searching"
            assert len(leftovers(cluster)) == 2
        finally:
            client.kill()
    deadline = time.monotonic() + 30
    while leftovers(cluster) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not leftovers(cluster)
    scheduler = cluster.cluster.scheduler
    assert not any("sktopic" in name for name in [*scheduler.plugins, *scheduler.worker_plugins])


def test_errors_are_recorded_or_raised(cluster):
    def fail(model):
        if model.x > 0.5:
            raise RuntimeError("too large")

    with pytest.warns(FitFailedWarning, match="too large"):
        on_dask(toy_search(fail), DATA)
    with pytest.raises(RuntimeError, match="too large"):
        on_dask(toy_search(fail, error_score="raise"), DATA)


def test_a_search_without_workers_says_so_and_waits(cluster, monkeypatch):
    monkeypatch.setattr("sktopic.model_selection._cluster.SECONDS_BETWEEN_LOOKS", 0.02)
    monkeypatch.setattr(cluster, "nthreads", dict)
    with pytest.warns(UserWarning, match="no workers left"):
        search = on_dask(toy_search(lambda model: time.sleep(0.2), n_iter=1), DATA)
    assert search.cv_results_["error"].tolist() == [None]


def test_a_killed_worker_costs_only_time(cluster, tmp_path):
    def die_once(model):
        try:
            (tmp_path / "killed").touch(exist_ok=False)
        except FileExistsError:
            return
        os._exit(1)

    before = set(cluster.run(os.getpid).values())
    search = on_dask(toy_search(die_once), DATA)
    assert trials(search) == trials(toy_search(lambda model: None).fit(DATA))
    assert np.isfinite(search.cv_results_["median_test_score"]).all()
    cluster.wait_for_workers(2, timeout=60)
    assert len(before - set(cluster.run(os.getpid).values())) == 1
