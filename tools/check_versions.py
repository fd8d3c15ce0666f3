"""Run the tests of the last commit with the oldest or the newest dependencies. Needs uv.

    python tools/check_versions.py oldest --python python3.11
    python tools/check_versions.py newest --python python3.15

"Oldest" is every lower bound in pyproject.toml, those for building too. What our dependencies
depend on is as new as they allow. Other arguments go to pytest.
"""

import argparse
import sys
import tomllib
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from _environment import clone, make_venv, pip_install, run

RESOLUTIONS = {"oldest": "lowest-direct", "newest": "highest"}


def check(options: argparse.Namespace, pytest_arguments: list[str], folder: Path) -> None:
    """Install, build and test in this folder."""
    source, python = clone(folder / "source"), make_venv(options.python, folder / "venv")
    project = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = ["-r", "pyproject.toml", "--extra=test", *project["build-system"]["requires"]]
    if options.torch:
        pip_install(python, "--no-deps", options.torch)
        wanted += ["--extra=neural", options.torch]

    install = sys.executable, "-m", "uv", "pip", "install", f"--python={python}"
    run(*install, f"--resolution={RESOLUTIONS[options.age]}", *wanted, folder=source)
    run(*install, "--no-deps", "--no-build-isolation", "--editable=.", folder=source)
    run(python, "-m", "pytest", *pytest_arguments, folder=source)


def main() -> None:
    """Read the arguments."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("age", choices=RESOLUTIONS)
    parser.add_argument("--python", default=sys.executable, help="the interpreter to test on")
    parser.add_argument("--torch", help="add the neural extra with this, such as torch==2.13.0")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    options, pytest_arguments = parser.parse_known_args()
    if options.keep:
        options.keep.mkdir(parents=True)
    with nullcontext(options.keep) if options.keep else TemporaryDirectory() as folder:
        check(options, pytest_arguments, Path(folder).resolve())


if __name__ == "__main__":
    main()
