"""The package as a whole: its imports."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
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
    {"editing"},
    {"model_selection", "inspection"},
    {"metrics", "gibbs", "neural", "decomposition", "semantic", "structural", "datasets"},
    {"_links"},
    {"base"},
    {"preprocessing"},
    {"_files"},
    {"_data"},
    {"_utils"},
    {"__init__", "_version"},
]
FAMILIES = {"gibbs", "neural", "decomposition", "semantic", "structural"}
# These know a model by its tags alone, so that a new family needs no change in them.
NEUTRAL = {
    "cli",
    "dashboard",
    "editing",
    "inspection",
    "metrics",
    "model_selection",
    "plotting",
    "report",
}


def part_of(module):
    return [*module.split("."), "__init__"][1]


def imported_by(source, package):
    """Yield the dotted names that some code imports, by any kind of statement."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert package or not node.level, f"Line {node.lineno} has a relative import"
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def read(pattern):
    for path in ROOT.glob(f"sktopic/**/{pattern}"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        yield name, path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def imports():
    """Return the dotted names that each module imports."""
    sources = dict(read("*.py"))
    for name, source in read("*.pyx"):
        sources[name] = "\n".join(re.findall(r"^(?:from \S+ )?import .*", source, re.M))
    return {name: set(imported_by(source, None)) for name, source in sources.items()}


def graph_of(imports):
    """Return the modules that each one loads. A lazy name leads where its stub says."""
    lazy = {
        f"{package}.{name.rpartition('.')[2]}": name
        for package, source in read("__init__.pyi")
        for name in imported_by(source, package)
    }

    def home(name):
        if name in imports:
            return name
        return home(lazy[name] if name in lazy else name.rpartition(".")[0])

    return {
        module: {home(name) for name in names if name.split(".")[0] == "sktopic"} - {module}
        for module, names in imports.items()
    }


def forbidden(graph):
    """Return the imports that go up or sideways, or from a neutral part into a family."""
    depth = {part: i for i, layer in enumerate(LAYERS) for part in layer}

    def is_allowed(part, target):
        if part in NEUTRAL and target in FAMILIES:
            return False
        return part == target or depth[target] > depth[part]

    return {
        (module, target)
        for module, targets in graph.items()
        for target in targets
        if not is_allowed(part_of(module), part_of(target))
    }


def test_private_names_stay_in_their_modules(imports):
    for module, names in imports.items():
        for name in names:
            if not name.startswith("sktopic."):
                assert "._" not in name or module == "sktopic._utils.compat", (
                    f"{module} imports {name}"
                )
            elif re.search(r"\._[^_.][^.]*$", name):
                assert name in imports, f"{module} imports {name}"


def test_imports_go_down_only_and_neutral_parts_know_no_family(imports):
    graph = graph_of(imports)
    TopologicalSorter(graph).prepare()  # raises on a circle
    assert forbidden(graph) == {("sktopic.cli._demo", "sktopic.gibbs._lda")}  # the demo is of LDA


@pytest.mark.parametrize(
    ("module", "statement", "target"),
    [
        ("base", "from sktopic import LDA", "gibbs._lda"),
        ("base", "from sktopic import save", "persistence"),
        ("_utils", "import sktopic.metrics", "metrics"),
        ("gibbs", "from sktopic import neural", "neural"),
        ("report", "from sktopic.gibbs import RTM", "gibbs._rtm"),
        ("dashboard", "def f(): from sktopic import NMF", "decomposition"),
    ],
)
def test_a_forbidden_import_is_noticed(imports, module, statement, target):
    added = {f"sktopic.{module}._new": set(imported_by(statement, None))}
    assert (*added, f"sktopic.{target}") in forbidden(graph_of(imports | added))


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
