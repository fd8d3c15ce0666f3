"""`sktopic report` on raw 20 Newsgroups, from start to end, beside another built checkout.

Each run is a new process with the default settings, and the two take turns. Processor time adds up
all threads. The fit's wall time is what the command itself reports, and includes the vectorising.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from corpora import data_path


def python(checkout, folder, *arguments):
    """Run Python on a checkout's package, and return its messages."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode:
        sys.exit(f"{checkout} failed:\n{done.stderr}")
    return done.stderr


def prepare(checkout, folder):
    """Check that the checkout is the one imported, and compile it as an install would."""
    found = python(
        checkout, folder, "-c", "import sktopic, sys; sys.stderr.write(sktopic.__file__)"
    )
    if not Path(found).is_relative_to(checkout):
        sys.exit(f"{checkout} has no sktopic package.")
    python(checkout, folder, "-m", "compileall", "-q", checkout / "sktopic")


def measure(checkout, folder, file, options):
    """Return the seconds of processor time, of wall time, and of the fit's wall time."""
    before, start = os.times(), perf_counter()
    log = python(checkout, folder, "-m", "sktopic", "report", file, "-o", "page.html", *options)
    wall, after = perf_counter() - start, os.times()
    Path(folder, "page.html").unlink()
    processor = after.children_user + after.children_system
    processor -= before.children_user + before.children_system
    return processor, wall, float(re.search(r"^Found .* in ([\d.]+) s", log, re.MULTILINE)[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the command.")
    parser.add_argument("other", type=Path, help="the folder of the other checkout")
    parser.add_argument("--file", type=Path, help="a corpus in place of 20 Newsgroups")
    parser.add_argument("--runs", type=int, default=3, help="of each side; the median is shown")
    arguments, options = parser.parse_known_args()
    file = (arguments.file or data_path("raw/20newsgroups.jsonl.gz")).resolve()
    checkouts = arguments.other.resolve(), Path(__file__).resolve().parents[1]
    with TemporaryDirectory() as folder:
        for checkout in checkouts:
            prepare(checkout, folder)
        runs = [
            [measure(c, folder, file, options) for c in checkouts] for _ in range(arguments.runs)
        ]
    old, new = np.median(runs, axis=0)
    print("| Seconds | Processor time | Wall time | Of that, the fit |\n|---|---|---|---|")
    for name, row, unit in ("The other", old, ""), ("This one", new, ""), ("Ratio", old / new, "×"):
        print(f"| {name} |", *(f"{value:.{2 if unit else 1}f}{unit} |" for value in row))
