"""The package as a whole: its imports."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

from processes import run_python

ROOT = Path(__file__).parents[1]

# A module may import from its own part and from the layers after its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"dashboard"},
    {"_roster"},
    {"__init__"},
    {"plotting", "report", "persistence"},
    {"model_selection", "inspection"},
    {"metrics", "gibbs", "neural", "decomposition", "datasets"},
    {"_locate", "_streaming"},
    {"base", "_network"},
    {"_likeness"},
    {"_edges", "_checkpoint"},
    {"_documents", "_completion"},
    {"preprocessing"},
    {"_counts", "_files", "_reuse"},
]


def imports():
    """Return each module's imports from within the package."""
    graph = {}
    for path in ROOT.glob("sktopic/**/*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        graph[name] = {module for module in modules if module.split(".")[0] == "sktopic"}
    return graph


def test_imports_go_down_only():
    def place(module):
        part = [*module.split("."), "__init__"][1]
        return part, next((i for i, layer in enumerate(LAYERS) if part in layer), len(LAYERS))

    graph = imports()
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
        import sklearn

        before = set(sys.modules)
        from sktopic import LDA
        print(*set(sys.modules) - before)
    """).split()
    assert "sktopic.gibbs._lda" in printed
    assert "sktopic.gibbs._rtm" not in printed
    free = {"sktopic", "narwhals", "cython_runtime", *sys.stdlib_module_names}
    assert not [m for m in printed if m.split(".")[0] not in free and not m.startswith("_cython")]
