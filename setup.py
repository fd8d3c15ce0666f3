"""Declares the compiled extensions; everything else is in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PLATFORM = sysconfig.get_platform()
MSVC = PLATFORM.startswith("win")
X86_64 = PLATFORM.endswith(("x86_64", "amd64"))
CHECKED = os.environ.get("SKTOPIC_CHECKED_BUILD") == "1"
SANITIZED = os.environ.get("SKTOPIC_SANITIZED_BUILD") == "1"
BUILD = "build/checked" if CHECKED else "build/sanitized" if SANITIZED else "build/fast"

# No fused multiply-add, so that every processor rounds alike. MSVC obeys since its 2022 release.
FLAGS = ["/O2", "/fp:precise"] if MSVC else ["-O3", "-g0", "-ffp-contract=off", "-fno-wrapv"]
AVX2_FLAGS = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mpopcnt"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if SANITIZED else []
if SANITIZED:  # the later of two flags holds
    FLAGS += [*SANITIZERS, "-fno-sanitize-recover=all", "-fno-omit-frame-pointer", "-O1", "-g1"]


def extension(source: Path) -> Extension:
    """Only the `_avx2` module uses AVX2, and it is imported only where that runs."""
    avx2 = source.stem == "_avx2"
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        depends=[header.as_posix() for header in source.parent.glob("*.h")],
        define_macros=[("SKTOPIC_AVX2", "1")] if avx2 else [],
        extra_compile_args=FLAGS + AVX2_FLAGS if avx2 else FLAGS,
        extra_link_args=SANITIZERS,
    )


setup(
    ext_modules=cythonize(
        [
            extension(source)
            for source in sorted(Path("sktopic").rglob("*.pyx"))
            if X86_64 or source.stem != "_avx2"
        ],
        build_dir=f"{BUILD}/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
