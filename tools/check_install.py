"""Install the last commit from an sdist, a wheel and a git URL, and use it. Needs build and twine.

    python tools/check_install.py --torch torch==2.13.0

Each goes into a bare environment, first alone and then with every extra. The wheel is built from
the sdist.
"""

import argparse
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from _environment import clone, make_venv, pip_install, run

SOURCES = ["wheel", "sdist", "git"]
NATIVE_SOURCES = ".pyx", ".pxd", ".pxi", ".h"
NOT_IN_SDIST = ".ci/", ".github/", ".gitattributes", ".gitignore"
MADE_FOR_SDIST = "PKG-INFO", "setup.cfg", "sktopic.egg-info/"


def check_contents(source: Path, sdist: Path, wheel: Path) -> None:
    """Compare both archives with what git tracks: nothing may be missing, and nothing added."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=source, encoding="utf-8")
    tracked = set(listing.split("\0")[:-1])
    with tarfile.open(sdist) as archive:
        in_sdist = {member.name.partition("/")[2] for member in archive if member.isfile()}
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {name for name in archive.namelist() if ".dist-info/" not in name}

    package = {name for name in tracked if name.startswith("sktopic/")}
    compiled = {name for name in in_wheel if PurePosixPath(name).suffix in (".so", ".pyd")}
    differences = {
        "sdist": {n for n in in_sdist ^ tracked if not n.startswith(NOT_IN_SDIST + MADE_FOR_SDIST)},
        "wheel": (in_wheel - compiled) ^ {n for n in package if not n.endswith(NATIVE_SOURCES)},
    }
    for kind, names in differences.items():
        if names:
            raise SystemExit(f"The {kind} lacks these, or should: {', '.join(sorted(names))}")
    for path, names in (sdist, in_sdist), (wheel, in_wheel):
        print(f"{path.name}: {len(names)} files, {path.stat().st_size / 1e6:.1f} MB", flush=True)


def check_use(requirement: str | Path, torch: str | None, smoke_test: Path) -> None:
    """Install into a bare environment, and then add the extras."""
    with TemporaryDirectory() as folder:
        python = make_venv(sys.executable, Path(folder, "venv"))
        pip_install(python, requirement)
        run(python, smoke_test, "bare", folder=Path(folder))
        if torch:
            pip_install(python, torch)
        pip_install(python, "sktopic[all]")  # by name, as the error for a missing extra says
        run(python, smoke_test, "all", folder=Path(folder))


def main() -> None:
    """Build the archives, and try each way to install."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--torch", help="install this before the extras, such as torch==2.13.0")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        source = clone(folder / "source")
        run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, source, folder=folder)
        (sdist,), (wheel,) = folder.glob("*.tar.gz"), folder.glob("*.whl")
        run(sys.executable, "-m", "twine", "check", "--strict", sdist, wheel, folder=folder)
        check_contents(source, sdist, wheel)
        requirements = {"wheel": wheel, "sdist": sdist, "git": f"git+{source.as_uri()}"}
        for kind in options.sources:
            check_use(requirements[kind], options.torch, source / "tools" / "smoke_test.py")
    print("Installed and used from:", *options.sources)


if __name__ == "__main__":
    main()
