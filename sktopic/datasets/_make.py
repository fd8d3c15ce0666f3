"""Corpora drawn from known topics, for trying whether a model finds them."""

from itertools import pairwise
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Bunch, check_scalar

from sktopic._data.counts import offsets
from sktopic._utils.memory import require_memory
from sktopic._utils.seeds import RandomStateLike, draw_seed
from sktopic.datasets._edges import attach_edges


def make_topic_corpus(
    n_documents: int = 500,
    n_components: int = 5,
    n_words: int = 200,
    *,
    document_length: float = 50,
    doc_topic_prior: float | ArrayLike = 0.1,
    topic_word_prior: float = 0.05,
    random_state: RandomStateLike = None,
) -> Bunch:
    """Draw a corpus from LDA's own generative process.

    Parameters
    ----------
    n_documents : int, default=500
        The number of documents.
    n_components : int, default=5
        The number of topics.
    n_words : int, default=200
        The size of the vocabulary.
    document_length : float, default=50
        The mean number of tokens in a document; each has at least one.
    doc_topic_prior : float or array of shape (n_components,), default=0.1
        α; the smaller, the fewer topics in a document.
    topic_word_prior : float, default=0.05
        β; the smaller, the fewer words in a topic.
    random_state : int, RandomState, Generator or None, default=None
        The seed.

    Returns
    -------
    planted : Bunch
        With ``corpus``, a table of ``id``, ``text`` and ``label``, the largest topic;
        ``counts``, the same as a sparse matrix; its ``words``; and the true ``components``
        and ``doc_topic``.

    References
    ----------
    S. Terragni, PhD thesis, section 2.4.1.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.datasets import make_topic_corpus
    >>> from sktopic.metrics import topic_stability
    >>> planted = make_topic_corpus(n_components=3, random_state=0)
    >>> lda = LDA(n_components=3, random_state=0).fit(planted.counts)
    >>> topic_stability([planted.components, lda], metric="cosine") > 0.99
    True
    """
    sizes = {"n_documents": n_documents, "n_components": n_components, "n_words": n_words}
    for name, size in sizes.items():
        check_scalar(size, name, Integral, min_val=1)
    n_documents, n_components, n_words = map(int, sizes.values())
    alpha = np.asarray(doc_topic_prior, dtype=np.float64)
    if alpha.shape not in ((), (n_components,)):
        raise ValueError(f"doc_topic_prior must be one number, or {n_components}.")
    for name, value in ("doc_topic_prior", alpha), ("topic_word_prior", topic_word_prior):
        if not np.all(np.isfinite(value) & np.greater(value, 0)):
            raise ValueError(f"{name} must be positive and finite.")
    if not 1 <= document_length < np.inf:
        raise ValueError(f"document_length must be at least 1, not {document_length!r}.")
    n_bytes = 64 * n_documents * float(document_length) + 24 * n_components * (
        n_documents + n_words
    )
    require_memory(int(n_bytes) + 100 * n_words, "This corpus", "Make a smaller one.")

    rng = np.random.default_rng(draw_seed(random_state))
    phi = rng.dirichlet(np.full(n_words, topic_word_prior), n_components)
    theta = rng.dirichlet(np.broadcast_to(alpha, n_components), n_documents)
    lengths = 1 + rng.poisson(document_length - 1, n_documents)
    by_topic = rng.multinomial(lengths, theta).T
    documents = np.concatenate([np.repeat(np.arange(n_documents), n) for n in by_topic])
    tokens = np.concatenate(
        [rng.choice(n_words, n.sum(), p=p) for n, p in zip(by_topic, phi, strict=True)]
    )

    words = np.array([f"w{i:0{len(str(n_words - 1))}}" for i in range(n_words)], dtype=object)
    shuffled = words[tokens[np.lexsort([rng.random(len(tokens)), documents])]]
    texts = [" ".join(shuffled[start:stop]) for start, stop in pairwise(offsets(lengths))]
    corpus = pd.DataFrame({"id": range(n_documents), "text": texts, "label": theta.argmax(axis=1)})
    entries = np.ones(len(tokens), dtype=np.int64), (documents, tokens)
    counts = sparse.csr_array(entries, shape=(n_documents, n_words))
    return Bunch(corpus=corpus, counts=counts, words=words, components=phi, doc_topic=theta)


def make_document_network(
    n_documents: int = 500,
    n_components: int = 5,
    n_words: int = 200,
    *,
    links_per_document: float = 2,
    homophily: float = 0.9,
    document_length: float = 50,
    doc_topic_prior: float | ArrayLike = 0.1,
    topic_word_prior: float = 0.05,
    random_state: RandomStateLike = None,
) -> Bunch:
    """Draw a corpus as `make_topic_corpus` does, and link documents that share topics.

    Parameters
    ----------
    n_documents, n_components, n_words, document_length, doc_topic_prior, topic_word_prior
        As for `make_topic_corpus`.
    links_per_document : float, default=2
        The mean number of links drawn from a document. Repeats and self-links are dropped.
    homophily : float, default=0.9
        The share of links that follow a topic: one is drawn from the source's θ, and the
        target in proportion to its share of it. The other links go anywhere.
    random_state : int, RandomState, Generator or None, default=None
        The seed.

    Returns
    -------
    planted : Bunch
        As from `make_topic_corpus`, with ``links`` in the table.

    References
    ----------
    S. Terragni, PhD thesis, section 3.1.2.

    Examples
    --------
    >>> from sktopic.datasets import make_document_network
    >>> make_document_network(random_state=0).corpus.columns.tolist()
    ['id', 'text', 'label', 'links']
    """
    for name, value, most in (
        ("links_per_document", links_per_document, 1e6),
        ("homophily", homophily, 1),
    ):
        if not isinstance(value, Real) or not 0 <= value <= most:
            raise ValueError(f"{name} must be a number from 0 to {most:,.0f}, not {value!r}.")
    rng = np.random.default_rng(draw_seed(random_state))
    planted = make_topic_corpus(
        n_documents,
        n_components,
        n_words,
        document_length=document_length,
        doc_topic_prior=doc_topic_prior,
        topic_word_prior=topic_word_prior,
        random_state=rng,
    )
    theta = planted.doc_topic
    require_memory(int(400 * len(theta) * links_per_document), "This network", "Draw fewer links.")
    by_topic = rng.multinomial(rng.poisson(links_per_document, len(theta)), theta).T
    links = []
    for n_links, shares in zip(by_topic, theta.T, strict=True):
        if n_links.any():
            sources = np.repeat(np.arange(len(theta)), n_links)
            chances = homophily * shares / shares.sum() + (1 - homophily) / len(theta)
            targets = rng.choice(len(theta), len(sources), p=chances)
            links += np.column_stack([sources, targets])[sources != targets].tolist()
    planted.corpus = attach_edges(planted.corpus, links)
    return planted
