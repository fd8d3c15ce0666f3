"""How soon the dashboard's pages answer, with 100 experiments of 125 trials and a running fit."""

import json
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import requests
from intervals import median_and_range

from sktopic.dashboard._form import usual_plan
from sktopic.dashboard._worker import carry_out
from sktopic.dashboard._workspace import Workspace

N_EXPERIMENTS, N_TRIALS, N_REPEATS, N_REQUESTS = 100, 125, 5, 20
EVERY = "&".join(f"e={number + 1}" for number in range(N_EXPERIMENTS + 1))
PAGES = {
    "experiments": "/",
    "new experiment": "/new",
    "one experiment": "/experiments/1",
    "its topics": "/experiments/1/trials/0/views.json",
    "the running experiment": f"/experiments/{N_EXPERIMENTS + 1}",
    "compare four": "/compare",
    "compare all": f"/compare?{EVERY}",
    "compare all, sorted": f"/compare?{EVERY}&sort=param.n_components&page=200",
}


def fill(workspace, scratch):
    """Run one real trial, and give each experiment copies of it with random scores."""
    settings = {"n_iter": 1, "n_repeats": N_REPEATS, "random_state": 0}
    plan = replace(usual_plan(), objectives=["npmi", "inverted_rbo"], settings=settings)
    for number in range(N_EXPERIMENTS):
        workspace.add(f"Experiment {number}", replace(plan, fixed={"max_iter": 50}))
    first = workspace.experiments()[0]
    carry_out(first.plan.to_json(), "", first.folder, scratch, None)
    header, trial = map(json.loads, first.journal.read_bytes().splitlines())

    random = np.random.default_rng(0)
    for experiment in workspace.experiments():
        records = [header]
        for number in range(N_TRIALS):
            measures = {name: random.random((N_REPEATS, 1)).tolist() for name in trial["measures"]}
            params = trial["params"] | {"n_components": int(random.integers(5, 150))}
            records.append(trial | {"trial": number, "params": params, "measures": measures})
        experiment.folder.mkdir(exist_ok=True)
        experiment.journal.write_bytes("".join(f"{json.dumps(r)}\n" for r in records).encode())
        workspace.update(experiment, "done", [])
    running = replace(plan, fixed={"n_jobs": -1}, settings=settings | {"n_iter": N_TRIALS})
    workspace.add("Running on every core", running)


def milliseconds(session, url):
    start = time.perf_counter()
    session.get(url).raise_for_status()
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, requests.Session() as session:
        fill(Workspace(Path(folder)), folder)
        session.trust_env = False
        command = [sys.executable, "-m", "sktopic", "dashboard", folder, "--port=0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http://\S+", line) for line in server.stdout)
                url = session.get(next(filter(None, links))[0]).url.rstrip("/")
                while not Workspace(Path(folder)).experiments()[-1].journal.exists():
                    time.sleep(0.5)
                for name, path in PAGES.items():
                    times = [milliseconds(session, url + path) for _ in range(N_REQUESTS)]
                    print(f"{name}: {median_and_range(times, 0)} ms, the first {times[0]:.0f}")
                assert "badge running" in session.get(f"{url}/").text
            finally:
                server.kill()
