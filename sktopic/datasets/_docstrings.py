"""A real corpus that needs no download: the installed scientific libraries' documentation."""

import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import pandas as pd

from sktopic.datasets._numpydoc import prose, sections, see_also

SUBPACKAGES = {
    "numpy": """fft linalg polynomial.chebyshev polynomial.hermite polynomial.laguerre
        polynomial.legendre polynomial.polynomial random strings testing""",
    "scipy": """cluster.hierarchy cluster.vq fft integrate interpolate io linalg ndimage optimize
        signal signal.windows sparse sparse.csgraph sparse.linalg spatial spatial.distance
        special stats""",
    "sklearn": """cluster covariance datasets decomposition ensemble feature_selection
        gaussian_process.kernels linear_model manifold metrics metrics.pairwise model_selection
        neighbors preprocessing svm tree utils""",
}
FEWEST_WORDS = 20
MOST_REPEATS = 8  # a paragraph in more docstrings than this is boilerplate


def load_docstrings() -> pd.DataFrame:
    """Build a corpus from the docstrings of the installed NumPy, SciPy and scikit-learn.

    There are about 2,000 documents, one for each public function or class; the exact
    corpus depends on the installed versions. The texts belong to those projects' authors,
    under their BSD licences.

    Returns
    -------
    corpus : pandas.DataFrame
        With the columns ``id``, the object's full name; ``text``, its description and
        notes without markup, formulas and examples; ``label``, its subpackage; and
        ``links``, the ids that its "See Also" section names.

    Examples
    --------
    >>> from sktopic.datasets import load_docstrings
    >>> corpus = load_docstrings().set_index("id")
    >>> corpus.loc["scipy.signal.butter", "label"]
    'scipy.signal'
    >>> "scipy.signal.buttord" in corpus.loc["scipy.signal.butter", "links"]
    True
    """
    if sys.flags.optimize >= 2:
        raise RuntimeError("Python runs with -OO, which removes docstrings. Run it without.")
    parsed = [(name, sections(docstring)) for name, docstring in _docstrings()]
    paragraphs = {name: prose(parts) for name, parts in parsed}
    repeats = Counter(p for document in set(map(tuple, paragraphs.values())) for p in document)

    id_of_text: dict[str, str] = {}
    id_of_name: dict[str, str] = {}  # an object may have several names
    rows = []
    for name, parts in parsed:
        text = "\n\n".join(p for p in paragraphs[name] if repeats[p] <= MOST_REPEATS)
        if len(text.split()) >= FEWEST_WORDS:
            id_of_name[name] = id_of_text.setdefault(text, name)
            if id_of_name[name] == name:
                rows.append((name, text, ".".join(name.split(".")[:-1][:2]), see_also(parts)))
    return pd.DataFrame(
        [(id_, text, label, _resolve(names, id_, id_of_name)) for id_, text, label, names in rows],
        columns=["id", "text", "label", "links"],
    )


def _docstrings() -> Iterator[tuple[str, str]]:
    paths = [f"{top}.{sub}" for top, subs in SUBPACKAGES.items() for sub in subs.split()]
    for path in filter(find_spec, ["numpy", *paths]):
        module = import_module(path)
        members: dict[str, Any] = vars(module)  # getattr would wake deprecated names
        for name in sorted(set(getattr(module, "__all__", members))):
            member = members.get(name)
            if callable(member) and not name.startswith("_") and not inspect.ismodule(member):
                yield f"{path}.{name}", member.__doc__ or ""


def _resolve(names: list[str], own_id: str, id_of_name: dict[str, str]) -> list[str]:
    """Look each name up as Sphinx does: from the object's own module outwards."""
    parts = own_id.split(".")
    links = []
    for name in names:
        candidates = (".".join([*parts[:depth], name]) for depth in reversed(range(len(parts))))
        links.append(next(filter(None, map(id_of_name.get, candidates)), own_id))
    return [link for link in dict.fromkeys(links) if link != own_id]
