"""Running code in a fresh interpreter."""

import subprocess
import sys
import textwrap


def run_python(code, timeout=120):
    """Run code in a new interpreter, and return what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, capture_output=True, encoding="locale", timeout=timeout, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
