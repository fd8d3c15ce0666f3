"""Check under qemu that the NEON kernels give the same bits as plain C and this machine's builds.

Needs Linux, Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, sktopic compiled
in this checkout, and an Arm Python with NumPy:

    micromamba create -p /tmp/arm --platform linux-aarch64 -c conda-forge python numpy
    python tools/check_arm.py /tmp/arm
"""

import argparse
import os
import pickle
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
from _environment import ROOT, run

from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic.gibbs._kernels import available_builds, load_kernels
from sktopic.gibbs._sampler.chain import Chain, ChainState
from sktopic.gibbs._sampler.grid import Grid, SamplingPlan
from sktopic.gibbs._sampler.tables import padded_floats

TOPICS, SWEEPS, N_DOCUMENTS, N_WORDS = (5, 13, 20, 43, 200), 10, 200, 300
FLAGS = "-shared", "-fPIC", "-DNDEBUG", "-ffp-contract=off", "-fno-inline"  # as in setup.py
RNG = np.random.default_rng(0)
COUNTS = Counts.check(RNG.poisson(8 / np.arange(1, N_WORDS + 1), (N_DOCUMENTS, N_WORDS)))


def call(kind: str, *arguments: Any, **keywords: Any) -> dict[str, Any]:
    """Describe an object of the kernels."""
    return {"kind": kind, "arguments": list(arguments), "keywords": keywords}


def plain(holder: Any, *names: str) -> SimpleNamespace:
    """Return those of these attributes that exist, in a form that unpickles without sktopic."""
    return SimpleNamespace(**{n: getattr(holder, n) for n in names if hasattr(holder, n)})


def rows(n_rows: int, n_topics: int) -> dict[str, Any]:
    """Describe random priors or factors."""
    table = padded_floats(RNG.uniform(0.1, 1, (n_rows, n_topics)))
    return call("Rows", np.arange(n_rows, dtype=np.int32), table)


def sweeps(n_topics: int, layout: SamplingPlan, **modifiers: Any) -> tuple[Any, ...]:
    """Describe some sweeps that average, and their results."""
    grid = Grid(COUNTS, COUNTS.word_totals(), layout)
    chain = Chain(grid, ChainState.random(grid, n_topics, 0), layout.sparse, Team(1))
    if "by_doc" in modifiers:
        chain.doc_table.widen()  # type: ignore[union-attr]
    docs, words = (
        SimpleNamespace(
            table=plain(table, "lists", "counts", "weights"),
            prior=padded_floats(np.full(n_topics, 0.1)),
            expected=np.zeros((size, n_topics)),
        )
        for table, size in zip((chain.doc_table, chain.word_table), COUNTS.shape, strict=True)
    )
    totals = chain.totals, np.full((1, n_topics), 0.1 * N_WORDS)
    arguments = plain(grid, *vars(grid)), docs, words, *totals, 0, range(SWEEPS)
    kind = "SparseSweeps" if layout.sparse else "DenseSweeps"
    return call(kind, *arguments, **modifiers), "work", [grid.topics, docs.expected, words.expected]


def inference(n_topics: int) -> tuple[Any, ...]:
    """Describe the sampling of new documents, and its result."""
    topics = RNG.dirichlet(np.full(N_WORDS, 0.5), n_topics)
    words = load_kernels().gather_words(topics, np.arange(N_WORDS))
    chunk = plain(next(COUNTS.chunks()), "indptr", "columns", "repeats")
    expected, seeds = np.zeros((N_DOCUMENTS, n_topics)), np.arange(N_DOCUMENTS, dtype=np.uint64)
    arguments = chunk, *words, rows(N_DOCUMENTS, n_topics), None, expected, 2, SWEEPS, seeds
    return call("Inference", *arguments), "run", [expected]


def cases() -> Iterator[tuple[Any, ...]]:
    """Yield calls that reach every operation of lanes.h."""
    lengths, batched = COUNTS.doc_lengths, SamplingPlan(False, 2, False)
    for k in TOPICS:
        for is_sparse in False, True:
            yield sweeps(k, SamplingPlan(is_sparse, 1, True))
            yield sweeps(k, SamplingPlan(is_sparse, 2, False))
        yield inference(k)
        yield sweeps(k, batched, by_word=[rows(N_WORDS, k), rows(N_WORDS, k)])
        by_doc = [rows(N_DOCUMENTS, k), rows(N_DOCUMENTS, k), None]
        normal = call(
            "NormalResponse", RNG.normal(size=k), RNG.normal(size=N_DOCUMENTS), 1 / lengths
        )
        yield sweeps(k, batched, by_doc=[*by_doc, normal])
        # Coefficients that are alike for all classes keep NumPy's own exp out of the comparison.
        slopes, classes = np.tile(RNG.normal(size=(k, 1)), 3), RNG.integers(3, size=N_DOCUMENTS)
        softmax = call("SoftmaxResponse", slopes, classes, *np.unique(lengths, return_inverse=True))
        yield sweeps(k, batched, by_doc=[*by_doc, softmax])


def compile_kernels(folder: Path, compiler: list[str], include: Path, *flags: str) -> Path:
    """Compile the C that Cython made of the portable kernels, into a bare package."""
    kernels = "sktopic/gibbs/_kernels"
    for module, own_flags in ("sktopic/_utils/_cython", ["-O0"]), (f"{kernels}/_portable", flags):
        (target := folder / f"{module}.so").parent.mkdir(parents=True, exist_ok=True)
        source, includes = f"build/fast/cython/{module}.c", [f"-I{include}", f"-I{kernels}"]
        run(*compiler, *FLAGS, *own_flags, *includes, source, "-o", target, folder=ROOT)
    return folder


def digests(python: list[Any], package: Path, build: str, calls: Path) -> list[str]:
    """Run the calls on one build."""
    command = [*python, ROOT / "tools/_run_kernels.py", build, calls]
    variables = os.environ | {"PYTHONPATH": str(package)}
    return subprocess.check_output(command, env=variables, encoding="ascii").split()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prefix", type=Path, help="where the Arm Python is installed")
    parser.add_argument("--compiler", type=shlex.split, default="aarch64-linux-gnu-gcc")
    options = parser.parse_args()
    prefix, here = options.prefix.resolve(), [sys.executable]
    with TemporaryDirectory() as name:
        (calls := Path(name, "calls")).write_bytes(pickle.dumps(list(cases())))
        found = {build: digests(here, ROOT, build, calls) for build in available_builds()}

        include = Path(sysconfig.get_path("include"))
        package = compile_kernels(Path(name, "plain"), ["cc"], include, "-O1", "-DSKTOPIC_PLAIN_C")
        # Without `site`, an installed sktopic cannot take the bare package's place.
        (package / "numpy").symlink_to(Path(np.__file__).parent)
        reference = digests([*here, "-S"], package, "portable", calls)

        include = next(prefix.glob("include/python3*"))
        package = compile_kernels(Path(name, "arm"), options.compiler, include, "-O3")
        qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", prefix / "bin" / include.name]
        found["NEON"] = digests(qemu, package, "portable", calls)
    for build, results in found.items():
        n_equal = sum(a == b for a, b in zip(results, reference, strict=True))
        print(f"{build}: {n_equal} of {len(reference)} calls give the same bits as plain C")
    sys.exit(any(results != reference for results in found.values()))
