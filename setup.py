"""Declares the compiled extensions; everything else is in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler import Options
from setuptools import Extension, setup

PLATFORM = sysconfig.get_platform()
MSVC = PLATFORM.startswith("win")
X86_64 = PLATFORM.endswith(("x86_64", "amd64"))
CHECKED = os.environ.get("SKTOPIC_CHECKED_BUILD") == "1"
SANITIZED = os.environ.get("SKTOPIC_SANITIZED_BUILD") == "1"
BUILD = "build/checked" if CHECKED else "build/sanitized" if SANITIZED else "build/fast"

# Cython's own code for memoryviews, which every module would otherwise compile again.
RUNTIME = "sktopic._utils._cython"
# The compiler's effort goes where loops gain from it. On x86-64, `_portable` is only a fallback.
# With -fno-inline, only what `inlining.h` and `lanes.h` force is inlined.
LEVELS = {
    "_avx2": ["-O3", "-fno-inline"],
    "_portable": ["-O1" if X86_64 else "-O3", "-fno-inline"],
    "_kernel": ["-O3"],
    "_cython": ["-O1"],
    "_cpu": ["-O0"],
}
Options.buffer_max_dims = 4  # one more than we use; every copy of a memoryview is code for all

# No fused multiply-add, so that every processor rounds alike. MSVC obeys since its 2022 release.
FLAGS = ["/O2", "/fp:precise"] if MSVC else ["-g0", "-ffp-contract=off", "-fno-wrapv"]
AVX2_FLAGS = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mpopcnt"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] if SANITIZED else []
if SANITIZED:  # the later of two flags holds
    FLAGS += [*SANITIZERS, "-fno-sanitize-recover=all", "-fno-omit-frame-pointer", "-O1", "-g1"]
elif CHECKED and not MSVC:
    FLAGS += ["-O1"]


def extension(source: Path) -> Extension:
    """Only the `_avx2` module uses AVX2, and it is imported only where that runs."""
    avx2 = source.stem == "_avx2"
    level = [] if MSVC else LEVELS.get(source.stem, ["-O2"])
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        depends=[header.as_posix() for header in source.parent.glob("*.h")],
        define_macros=[("SKTOPIC_AVX2", "1")] if avx2 else [],
        extra_compile_args=level + FLAGS + (AVX2_FLAGS if avx2 else []),
        extra_link_args=SANITIZERS,
    )


sources = sorted(path for path in Path("sktopic").rglob("*.pyx") if X86_64 or path.stem != "_avx2")
setup(
    ext_modules=cythonize(
        [extension(source) for source in [*sources, Path(RUNTIME.replace(".", "/") + ".c")]],
        build_dir=f"{BUILD}/cython",
        shared_utility_qualified_name=RUNTIME,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "binding": False,
            "auto_pickle": False,
        },
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
