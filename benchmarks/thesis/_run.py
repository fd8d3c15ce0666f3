"""One run of an experiment: its size, and the results that it keeps so that it can resume."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

SIZES = ("quick", "reduced", "full")


@dataclass(frozen=True)
class Run:
    size: str
    folder: Path
    jobs: int

    def pick(self, *, quick, reduced, full):
        """Return the setting for this run's size."""
        return {"quick": quick, "reduced": reduced, "full": full}[self.size]

    def path(self, *key):
        """Return a place of the key's own, such as a search's checkpoint."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:20]

    def map(self, function, cases):
        """Return `{case: function(*case)}`, computing only what no earlier run has.

        A case is a tuple of names and numbers that decides the result, which JSON must hold.
        """
        cases = list(cases)
        name = f"{function.__module__}.{function.__name__}"
        files = {case: self.path(name, case).with_suffix(".json") for case in cases}
        left = [case for case, file in files.items() if not file.exists()]
        work = (delayed(_keep)(function, case, files[case]) for case in left)
        done = Parallel(self.jobs, return_as="generator_unordered")(work)
        for _ in tqdm(done, name, total=len(files), initial=len(files) - len(left), leave=False):
            pass
        return {case: json.loads(file.read_bytes())["result"] for case, file in files.items()}


def _keep(function, case, file):
    record = {"case": case, "result": function(*case)}
    partial = file.with_suffix(".partial")
    partial.write_text(json.dumps(record, default=lambda value: value.tolist()), encoding="utf-8")
    partial.replace(file)
