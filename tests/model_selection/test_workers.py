import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from joblib import parallel_config
from toys import DATA, Bowl

from sktopic.model_selection import BayesSearchCV


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
def test_busy_and_idle_workers_end_with_a_killed_search(tmp_path):
    code = """if True:
        import time
        from toys import DATA, Bowl
        from sktopic.model_selection import BayesSearchCV, WholeCorpus

        def wait(model, X):
            print("scoring", flush=True)
            time.sleep(1000)

        BayesSearchCV(Bowl(), {"x": [0]}, scoring=wait, cv=WholeCorpus(), n_jobs=2).fit(DATA)
    """
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE) as run:
        try:
            assert run.stdout.readline().strip() == b"scoring"
            workers = run.children(recursive=True)
        finally:
            run.kill()
    try:
        assert len(workers) >= 2
        deadline = time.monotonic() + 60
        while any(map(is_alive, workers)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not any(map(is_alive, workers))
    finally:
        for worker in filter(is_alive, workers):
            worker.kill()


@pytest.mark.slow
def test_a_users_initializer_still_runs():
    def prepare(value):
        os.environ["PREPARED"] = value

    search = BayesSearchCV(Bowl(), {"x": [0]}, scoring=lambda m, X: int(os.environ["PREPARED"]))
    with parallel_config("loky", initializer=prepare, initargs=("7",)):
        assert search.set_params(n_jobs=2, cv=2).fit(DATA).best_score_ == 7
