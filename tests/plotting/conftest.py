import matplotlib
import pytest
from matplotlib import pyplot
from planted import plant

from sktopic import LDA

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="package")
def corpus():
    return plant(90, alpha=[0.1, 0.7, 0.2])


@pytest.fixture
def lda(corpus):
    return LDA(3, vocabulary=corpus.words, max_iter=30, random_state=0).fit(corpus.counts)
