"""The compiled kernels, and the choice among their builds."""

import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from sktopic.gibbs._kernels._cpu import has_avx2


@cache
def available_builds() -> tuple[str, ...]:
    """Return the builds that run on this processor, fastest first."""
    if has_avx2() and find_spec(f"{__name__}._avx2"):
        return "avx2", "portable"
    return ("portable",)


def load_kernels() -> ModuleType:
    """Return the fastest build, or the one that ``SKTOPIC_SIMD`` names."""
    builds = available_builds()
    name = os.environ.get("SKTOPIC_SIMD") or builds[0]
    if name not in builds:
        raise ValueError(
            f"SKTOPIC_SIMD={name!r} is not available on this machine. "
            f"Unset it, or choose from {', '.join(builds)}."
        )
    return import_module(f"{__name__}._{name}")
