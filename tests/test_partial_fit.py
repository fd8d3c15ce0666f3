"""What `partial_fit` promises, for NMF and the neural models."""

import pickle
from copy import deepcopy
from importlib.util import find_spec

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from sklearn.base import clone

import sktopic
from sktopic import ETM, NMF, NeuralRTM, ProdLDA, neural
from sktopic.datasets import attach_embeddings

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
CORPUS = plant(900, 3, 60, 40, seed=10)
TABLE = attach_embeddings(CORPUS.texts, CORPUS.theta)
NAMES = ["NMF", *(name for name in neural.__all__ if name != "NeuralRTM")]


@pytest.fixture(params=NAMES)
def model(request):
    if request.param != "NMF":
        request.getfixturevalue("needs_skorch")
    model = getattr(sktopic, request.param)(3, vocabulary=CORPUS.words, random_state=0)
    return model if request.param == "NMF" else model.set_params(max_iter=2, n_neurons=20)


@pytest.fixture
def needs_skorch(unavailable):
    if not find_spec("skorch"):
        unavailable("needs the neural extra")


@pytest.mark.usefixtures("needs_skorch")
@pytest.mark.parametrize("start", [NMF(3), ProdLDA(3, max_iter=10), ETM(3, max_iter=10)], ids=repr)
def test_later_batches_teach_new_words_to_topics_that_keep_their_ids(start):
    late = CORPUS.phi.argmax(axis=1)
    first = CORPUS.counts[:300].toarray()
    first[:, late] = 0
    model = clone(start).set_params(random_state=0).partial_fit(first)
    order = match(model.components_, CORPUS.phi)[0]
    before = model.components_[order, late]
    for row in 300, 600:
        model.partial_fit(CORPUS.counts[row : row + 300])
    assert (model.transform(CORPUS.counts)[:, order].argmax(axis=1) == CORPUS.labels).mean() > 0.9
    assert (model.components_[order, late] > 5 * before).all()
    assert_array_equal(model.components_[:, late].argmax(axis=0), order)


def test_it_goes_on_after_fit_and_after_loading_in_constant_memory(model, tmp_path):
    model.fit(TABLE[:30]).set_topic_names({0: "first"}).partial_fit(TABLE[30:60])
    sktopic.save(model, tmp_path / "model.sktopic")
    loaded, before = sktopic.load(tmp_path / "model.sktopic"), deepcopy(model)
    for each in model, loaded:
        each.partial_fit(TABLE[60:90]).partial_fit(TABLE[90:120])
    assert_array_equal(loaded.components_, model.components_)
    assert (model.components_ != before.components_).any()
    assert model.topic_names_ == {0: "first"}
    assert abs(len(pickle.dumps(model)) - len(pickle.dumps(before))) < 30


def test_a_failed_batch_changes_nothing_and_one_document_little(model, monkeypatch):
    before = pickle.dumps(model.partial_fit(TABLE[:200]))
    with monkeypatch.context() as patch:
        patch.setattr(type(model), "_check_finite", lambda *arrays: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            model.partial_fit(TABLE[200:230])
    assert pickle.dumps(model) == before
    if "early_stopping" in model.get_params():
        model.set_params(early_stopping=True)
    theta = model.transform(TABLE[:30])
    assert_allclose(model.partial_fit(TABLE[200:201]).transform(TABLE[:30]), theta, atol=0.02)


@pytest.mark.usefixtures("needs_skorch")
def test_what_a_network_cannot_do():
    assert not hasattr(NeuralRTM(), "partial_fit")
    model = sktopic.ZeroShotTM(3, max_iter=1).partial_fit(TABLE[:20])
    with pytest.raises(ValueError, match="width 1"):
        model.partial_fit(attach_embeddings(CORPUS.texts[:2], [[0], [1]]))
    with pytest.raises(ValueError, match="cannot change n_neurons"):
        model.set_params(n_neurons=5).partial_fit(TABLE[:20])
