"""The worker process: it reads one order, carries it out, and prints how that ended."""

import ctypes
import errno
import json
import os
import shutil
import signal
import sys
import time
import traceback
import warnings
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import psutil

MOST_NOTES, LONGEST_NOTE = 5, 1000
PR_SET_PDEATHSIG = 1


def main() -> None:
    """Work for the server whose process id is the argument."""
    end_with(int(sys.argv[1]))
    order, error = json.load(sys.stdin), None
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(sys.stderr):
        try:
            carry_out(**order)
        except Exception as exception:
            error = _reason(exception)
    notes = dict.fromkeys(str(warning.message)[:LONGEST_NOTE] for warning in caught)
    print("\n" + json.dumps({"error": error, "notes": list(notes)[:MOST_NOTES]}))


def end_with(server_id: int) -> None:
    """See that this process ends when the server does, however that happens."""

    def watch() -> None:
        with suppress(psutil.Error):
            server = psutil.Process(server_id)
            while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    if sys.platform == "linux":  # this works even while native code keeps the thread waiting
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    Thread(target=watch, daemon=True).start()


def carry_out(plan: dict[str, Any], upload: str, folder: str, trial: int | None) -> None:
    """Run or resume a search and keep its best model; or keep the model of one trial."""
    # These take seconds to import, so they wait until the server is being watched.
    from sktopic.dashboard._fitted import keep
    from sktopic.dashboard._plan import Plan
    from sktopic.dashboard._workspace import JOURNAL, model_folder
    from sktopic.model_selection import read_journal

    settings, journal = Plan.from_json(plan), Path(folder, JOURNAL)
    corpus = settings.corpus.recipe(upload).make()
    labels = None if settings.corpus.label is None else corpus[settings.corpus.label]
    search = settings.recipe(str(journal)).make()
    with TemporaryDirectory() as scratch:
        if trial is not None:
            # A search with no trial left to run only refits. The real one may hold the journal.
            copy = shutil.copy(journal, scratch)
            search.set_params(checkpoint=copy, n_iter=1, refit=lambda results: trial)
        try:
            search.fit(corpus, labels)
        except ValueError as error:
            reasons = read_journal(journal).cv_results_["error"] if journal.exists() else []
            if len(reasons) and all(reasons):
                raise ValueError(f"Every trial failed. {reasons[0]}") from error
            raise
    keep(search.best_estimator_, corpus, settings, model_folder(Path(folder), search.best_index_))


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        return "The disk is full. Free some space and try again; the finished trials are kept."
    if isinstance(error, ValueError | OSError | ImportError | MemoryError) and str(error):
        return str(error)[:LONGEST_NOTE]
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"[:LONGEST_NOTE]


if __name__ == "__main__":
    main()
