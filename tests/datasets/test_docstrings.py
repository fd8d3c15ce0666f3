from sktopic.datasets import load_docstrings
from sktopic.datasets._numpydoc import prose, sections, see_also

DOCSTRING = """brew(leaves, water=None)

    Steep `leaves` in *hot* water [1]_, as :func:`tea.pot` does
    with ``time=3``.

    .. math::

        t = \\alpha

    Parameters
    ----------
    leaves : array
        Green ones.

    See Also
    --------
    pour, tea.stir : Other steps,
        continued here.
    :func:`drink`

    Notes
    -----
    Then call::

        pour(cup)

    Serve warm.

    Examples
    --------
    >>> brew([1])
    """


def test_markup_and_examples_are_stripped():
    parts = sections(DOCSTRING)
    assert " ".join(prose(parts)) == "Steep in hot water , as does with . Then call Serve warm."
    assert see_also(parts) == ["pour", "tea.stir", "drink"]


def test_corpus():
    corpus = load_docstrings()
    assert 1500 < len(corpus) < 3000
    assert corpus["id"].is_unique
    assert corpus["text"].is_unique
    assert {"numpy", "scipy.signal", "sklearn.metrics"} < set(corpus["label"])
    assert not corpus["text"].str.contains(">>>|:math:|CuPy").any()
    label = dict(zip(corpus["id"], corpus["label"], strict=True))
    edges = [(row.id, link) for row in corpus.itertuples() for link in row.links]
    assert len(edges) > 2000
    assert all(source != target for source, target in edges)
    assert sum(label[source] == label[target] for source, target in edges) > 0.7 * len(edges)
