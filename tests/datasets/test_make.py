import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sktopic.datasets import make_document_network, make_topic_corpus
from sktopic.preprocessing import TextVectorizer


def test_counts_follow_the_planted_topics():
    planted = make_topic_corpus(
        6, 3, 20, document_length=20_000, doc_topic_prior=[1, 2, 3], random_state=0
    )
    counts = planted.counts.toarray()
    assert_allclose(
        counts / counts.sum(axis=1, keepdims=True),
        planted.doc_topic @ planted.components,
        atol=0.012,
    )
    assert counts.sum(axis=1).mean() == pytest.approx(20_000, rel=0.01)
    from_text = TextVectorizer(vocabulary=planted.words).fit_transform(planted.corpus)
    assert_array_equal(from_text.toarray(), counts)


@pytest.mark.parametrize("homophily", [0, 0.9])
def test_links_follow_topics_as_much_as_asked(homophily):
    options = {"doc_topic_prior": 1e-3, "homophily": homophily, "random_state": 0}
    corpus = make_document_network(2000, **options).corpus
    assert corpus.equals(make_document_network(2000, **options).corpus)
    sources, targets = np.transpose(
        [(row.id, to) for row in corpus.itertuples() for to in row.links]
    )
    labels = corpus["label"].to_numpy()
    assert len(sources) == pytest.approx(4000, rel=0.05)
    assert np.all(sources != targets)
    assert np.mean(labels[sources] == labels[targets]) == pytest.approx(
        homophily + (1 - homophily) / 5, abs=0.025
    )


@pytest.mark.parametrize(
    "options",
    [
        {"n_words": 0},
        {"doc_topic_prior": [1, 2]},
        {"topic_word_prior": 0},
        {"document_length": 0},
        {"homophily": 2},
    ],
)
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make_document_network(**options)
