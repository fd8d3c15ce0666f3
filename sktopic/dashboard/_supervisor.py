"""Keeping worker processes on the jobs that the workspace asks for.

Nothing about a running job is stored: it is simply the first that is queued. So a new server
needs no recovery, and pausing, reordering and deleting are all just a change of that job.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, RLock, Thread
from typing import Any, Self

from sktopic.dashboard._workspace import Experiment, Workspace

SECONDS_BETWEEN_RETRIES = 2
MOST_DEATHS = 2  # of one job's workers, with no trial finished in between


@dataclass(frozen=True)
class Job:
    """An experiment's search, or with a trial that trial's model."""

    experiment: Experiment = field(compare=False)
    folder: Path
    trial: int | None = None

    def progress(self) -> int:
        """Return a number that grows with each finished trial."""
        journal = self.experiment.journal
        return journal.read_bytes().count(b"\n") if self.trial is None and journal.exists() else 0


class Worker:
    """A process that does one job."""

    def __init__(self, job: Job, workspace: Workspace, scratch: Path, ended: Event) -> None:
        self.job, self.started, self.progress_before = job, time.time(), job.progress()
        self._scratch, self._printed = scratch, b""
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True, exist_ok=True)
        experiment = job.experiment
        order = {
            "plan": experiment.plan.to_json(),
            "upload": str(workspace.path(experiment.plan.corpus)),
            "folder": str(experiment.folder),
            "scratch": str(scratch),
            "trial": job.trial,
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sktopic.dashboard._worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(scratch)},
            start_new_session=True,  # Ctrl-C is for the server
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows too
        )
        self.has_ended = False
        Thread(target=self._talk, args=(json.dumps(order).encode(), ended), daemon=True).start()

    def outcome(self) -> dict[str, Any] | None:
        """Return the `error` and `notes` that it reported, or None if it died first."""
        last_line = self._printed.rstrip().rpartition(b"\n")[2]
        is_whole = self._process.returncode == 0 and last_line.startswith(b'{"error"')
        return json.loads(last_line) if is_whole else None

    def cause_of_death(self) -> str:
        """Say how it ended without an outcome."""
        status = self._process.returncode
        if status >= 0:
            return f"The worker ended with status {status}."
        is_sigkill = -status == getattr(signal, "SIGKILL", None)
        hint = " The system does that when memory runs out." if is_sigkill else ""
        return f"The worker was killed by signal {-status}.{hint}"

    def stop(self) -> None:
        """End it, if it still runs. The journal survives that at any moment."""
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _talk(self, order: bytes, ended: Event) -> None:
        self._printed, _ = self._process.communicate(order)
        self.has_ended = True
        ended.set()


class Supervisor:
    """Runs one search at a time, and beside it one model that a user wants to look at."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.problem: str | None = None  # why the queue stands still
        self._workers: dict[str, Worker] = {}
        self._deaths: dict[Job, int] = {}
        self._lock, self._wake, self._is_closing = RLock(), Event(), False
        self._thread = Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_closing = True
        self._wake.set()
        self._thread.join()

    @property
    def searcher(self) -> Worker | None:
        """The worker that runs a search."""
        return self._workers.get("search")

    def notice_changes(self) -> None:
        """Stop the workers that are no longer wanted, before returning, and soon start others."""
        self._stop_unwanted()
        self._wake.set()

    def _watch(self) -> None:
        while not self._is_closing:
            self._wake.clear()
            try:
                self._advance()
                self.problem = None
            except Exception as error:  # such as a full disk; this thread must go on
                self.problem = f"The queue is waiting, and will try again: {error}."
            self._wake.wait(SECONDS_BETWEEN_RETRIES)
        for worker in self._workers.values():
            worker.stop()

    def _advance(self) -> None:
        with self._lock:
            self._stop_unwanted()
            for lane, worker in list(self._workers.items()):
                if worker.has_ended:
                    self._record(worker)
                    self._workers.pop(lane).stop()
            for lane, job in self._wanted().items():
                if lane not in self._workers:
                    scratch = self.workspace.own / "scratch" / lane
                    self._workers[lane] = Worker(job, self.workspace, scratch, self._wake)

    def _stop_unwanted(self) -> None:
        with self._lock:
            wanted = self._wanted()
            for lane, worker in list(self._workers.items()):
                if worker.job != wanted.get(lane):
                    self._workers.pop(lane).stop()
            self.workspace.sweep()

    def _wanted(self) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        experiments = {e.id: e for e in self.workspace.experiments() if not e.needs_encoding}
        for experiment in experiments.values():
            if experiment.state == "queued":
                jobs.setdefault("search", Job(experiment, experiment.folder))
        for number, trial in self.workspace.wanted_models():
            if owner := experiments.get(number):
                jobs.setdefault("model", Job(owner, owner.folder, trial))
        return jobs

    def _record(self, worker: Worker) -> None:
        """Store how a job ended. A job whose worker died is left to be tried again."""
        job, outcome = worker.job, worker.outcome()
        if outcome is None:
            has_advanced = job.progress() > worker.progress_before
            n_deaths = 1 if has_advanced else self._deaths.get(job, 0) + 1
            if n_deaths < MOST_DEATHS:
                if job.trial is None:
                    note = f"{worker.cause_of_death()} A new one went on from the last trial."
                    self.workspace.update(job.experiment, "queued", [note])
                self._deaths[job] = n_deaths
                return
            outcome = {"error": f"{worker.cause_of_death()} That happened twice.", "notes": []}

        error, notes = outcome["error"], outcome["notes"]
        if job.trial is not None:
            self.workspace.want_model(job.experiment, job.trial, False, error)
        elif error:
            self.workspace.update(job.experiment, "failed", [error, *notes])
        else:
            self.workspace.update(job.experiment, "done", [*job.experiment.notes, *notes])
        self._deaths.pop(job, None)
