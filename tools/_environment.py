"""What the checks share: a copy of the project and an environment, both outside the checkout."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*command: str | Path, folder: Path) -> None:
    """Show a command and run it, out of reach of the checkout. A failure ends the check."""
    print("$", shlex.join(map(str, command)), flush=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if status := subprocess.run(command, cwd=folder, env=variables, check=False).returncode:
        raise SystemExit(f"That command ended with status {status}.")


def make_venv(python: str, folder: Path) -> Path:
    """Make a bare virtual environment, and return its Python."""
    interpreter = Path(shutil.which(python) or python).absolute()
    run(interpreter, "-m", "venv", folder, folder=folder.parent)
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def clone(folder: Path) -> Path:
    """Clone the last commit, so that nothing built or forgotten can help."""
    run("git", "clone", "--quiet", ROOT, folder, folder=folder.parent)
    return folder


def pip_install(python: Path, *arguments: str | Path) -> None:
    """Install with the environment's own pip, as a user would."""
    options = "--quiet", "--no-compile"
    run(python, "-m", "pip", "install", *options, *arguments, folder=python.parent)
