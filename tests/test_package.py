"""The package as a whole: its imports."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from processes import run_python

ROOT = Path(__file__).parents[1]

# A module may import from its own part and from the layers after its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"dashboard"},
    {"plotting", "report", "persistence"},
    {"model_selection", "inspection"},
    {"metrics", "gibbs", "neural", "decomposition", "datasets"},
    {"_links"},
    {"base"},
    {"preprocessing"},
    {"_files"},
    {"_data"},
    {"_utils"},
    {"__init__"},
]


@pytest.fixture(scope="module")
def imports():
    """Return the dotted names that each module imports, by any kind of statement."""
    found = {}
    for path in [*ROOT.glob("sktopic/**/*.py"), *ROOT.glob("sktopic/**/*.pyx")]:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found[name], source = set(), path.read_text(encoding="utf-8")
        if path.suffix == ".pyx":
            source = "\n".join(re.findall(r"^(?:from \S+ )?import .*", source, re.M))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{name} has a relative import"
                found[name] |= {f"{node.module}.{alias.name}" for alias in node.names}
    return found


def test_private_names_stay_in_their_modules(imports):
    for module, names in imports.items():
        for name in names:
            if not name.startswith("sktopic."):
                assert "._" not in name or module == "sktopic._utils.compat", (
                    f"{module} imports {name}"
                )
            elif re.search(r"\._[^_.][^.]*$", name):
                assert name in imports, f"{module} imports {name}"


def test_imports_go_down_only(imports):
    def home(name):
        return name if name in imports else home(name.rpartition(".")[0])

    def place(module):
        part = [*module.split("."), "__init__"][1]
        return part, next((i for i, layer in enumerate(LAYERS) if part in layer), len(LAYERS))

    graph = {
        module: {home(name) for name in names if name.split(".")[0] == "sktopic"} - {module}
        for module, names in imports.items()
    }
    TopologicalSorter(graph).prepare()  # raises on a circle
    for module, targets in graph.items():
        for target in targets:
            (part, depth), (target_part, target_depth) = place(module), place(target)
            allowed = part == target_part or target_depth > depth or target_depth == len(LAYERS)
            assert allowed, f"{module} imports {target}"


def test_import_loads_nothing_heavy():
    printed = run_python("""
        import sys

        class Spy:
            def find_spec(self, name, *rest):
                print(name)

        sys.meta_path.insert(0, Spy())
        import sktopic, sktopic.cli, sktopic.datasets, sktopic.metrics, sktopic.preprocessing
        import sktopic.model_selection
        from sktopic import *
    """).split()
    assert "sktopic.gibbs" in printed
    heavy = {"torch", "dask", "matplotlib", "flask", "fastapi", "gensim", "sentence_transformers"}
    assert not heavy & set(printed)


def test_lda_loads_no_library_beyond_what_scikit_learn_does():
    printed = run_python("""
        import sys
        import sklearn.base, scipy.special  # which scikit-learn loads too, before 1.10

        before = set(sys.modules)
        from sktopic import LDA
        print(*set(sys.modules) - before)
    """).split()
    assert "sktopic.gibbs._lda" in printed
    assert "sktopic.gibbs._rtm" not in printed
    free = {
        "sktopic",
        "narwhals",
        "cython_runtime",
        "docstring_parser",
        "lazy_loader",
        *sys.stdlib_module_names,
    }
    assert not [m for m in printed if m.split(".")[0] not in free and not m.startswith("_cython")]
