"""The processor time to compile all extensions, with Cython and C, beside an earlier commit's.

Both are built from clean copies in turn. The wall-clock time is with all cores. Not for Windows.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


def build(commit):
    """Return the seconds on the processor and on the clock, and the number of extensions."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        command = [sys.executable, "setup.py", "build_ext", "--inplace"]
        before = os.times()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        after = os.times()
        seconds = sum(after[2:4]) - sum(before[2:4])
        return seconds, after.elapsed - before.elapsed, len(list(Path(folder).glob("sk*/**/*.so")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", nargs="*", default=["4bfc7c9", "HEAD"])
    print("| Commit | Extensions | Processor seconds | Against the first | Wall-clock seconds |")
    first = None
    for commit in parser.parse_args().commits:
        seconds, wall, n_extensions = build(commit)
        first = first or seconds
        print(
            f"| {commit} | {n_extensions} | {seconds:.0f} | {seconds / first:.2f} | {wall:.0f} |",
            flush=True,
        )
