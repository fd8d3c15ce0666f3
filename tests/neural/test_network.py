"""The network's short cuts against the plain, dense formulas of the papers."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from planted import plant
from scipy import sparse
from skorch.callbacks import Callback, Checkpoint, EarlyStopping, GradientNormClipping, LRScheduler
from torch.distributions import Normal, kl_divergence
from torch.nn import functional
from torch.testing import assert_close

from sktopic import CombinedTM, ProdLDA
from sktopic._utils.threads import Team
from sktopic.datasets import attach_embeddings
from sktopic.neural._design import Design, Inputs
from sktopic.neural._torch._batches import Batch, Batches
from sktopic.neural._torch._decoders import GAIN
from sktopic.neural._torch._layers import EPSILON, Workshop
from sktopic.neural._torch._products import product
from sktopic.neural._torch._vae import VAE
from sktopic.neural._torch._wide import log_softmax_at, standardize

X = plant().counts


def batch_norm(values):
    return functional.batch_norm(values, None, None, training=True)


def plain_loss(w, design, bags, embeddings, noise):
    is_etms = design.inference_network == "etm"
    if is_etms:
        first = bags / bags.sum(1, keepdim=True) @ w["encoder.from_words"]
    elif not design.embedding_width:
        first = bags @ w["encoder.from_words"]
    elif not design.reads_words:
        first = embeddings @ w["encoder.from_embedding"]
    else:
        projected = embeddings @ w["encoder.projection"][:-1] + w["encoder.projection"][-1]
        both = torch.cat([w["encoder.from_words"], w["encoder.from_embedding"]])
        first = torch.cat([bags, projected], dim=1) @ both
    hidden = functional.softplus(first + w["encoder.bias"])
    hidden = functional.softplus(hidden @ w["encoder.hidden.0.weight"] + w["encoder.hidden.0.bias"])
    heads = hidden @ w["encoder.heads.weight"] + w["encoder.heads.bias"]
    is_plain = is_etms or design.decoder == "linear"
    mean, log_variance = (heads if is_plain else batch_norm(heads)).chunk(2, 1)
    posterior = Normal(mean, (log_variance / 2).exp())
    h = mean + noise * posterior.scale
    probabilities = {
        "product": lambda: batch_norm(h.softmax(1) @ w["decoder.weight"].T).softmax(1),
        "linear": lambda: (h @ w["decoder.weight"].T + w["decoder.background"].T).softmax(1),
        "mixture": lambda: h.softmax(1) @ (GAIN * w["decoder.weight"]).softmax(0).T,
        "embedded": lambda: h.softmax(1) @ (w["decoder.words"] @ w["decoder.topics"]).softmax(0).T,
    }[design.decoder]()
    prior = Normal(w["prior.mean"], (w["prior.log_variance"] / 2).exp())
    return (kl_divergence(posterior, prior).sum() - (bags * probabilities.log()).sum()) / len(bags)


@pytest.mark.parametrize(
    ("decoder", "options", "n_documents"),
    [
        ("product", {}, 60),
        ("linear", {}, 60),
        ("mixture", {}, 60),
        ("embedded", {"vector_width": 7}, 60),
        ("embedded", {"vector_width": 7, "inference_network": "etm"}, 60),
        ("product", {"embedding_width": 30}, 60),
        ("product", {"embedding_width": 30}, 5),  # multiplied in the other order
        ("product", {"embedding_width": 30, "reads_words": False}, 60),
    ],
)
def test_loss_and_gradients_equal_the_dense_formulas(decoder, options, n_documents):
    design, generator = Design(4, 40, 2, 20, "softplus", decoder, **options), torch.Generator()
    shop = Workshop(Team(1), 0, generator.manual_seed(0))
    vae = VAE(design, shop).double()
    with torch.no_grad():
        for weights in vae.parameters():
            weights += 0.1 * shop.normal(weights)
    vectors = np.random.default_rng(0).normal(size=(n_documents, 30)).astype(np.float32)
    inputs = Inputs(
        X[:n_documents], vectors if design.embedding_width else None, np.zeros(n_documents)
    )
    generator.manual_seed(1)
    ours = vae(Batch.of(inputs, dtype=torch.float64))
    generator.manual_seed(1)
    dense, noise = (
        torch.tensor(inputs.bags.toarray()).double(),
        shop.normal(torch.zeros(n_documents, 4)),
    )
    plain = plain_loss(
        dict(vae.named_parameters()), design, dense, torch.tensor(vectors).double(), noise
    )
    assert_close(ours, plain)
    assert_close(*(torch.autograd.grad(loss, list(vae.parameters())) for loss in (ours, plain)))


def random_factors(*shapes, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(s, generator=generator).double().requires_grad_() for s in shapes]


def assert_same_function(ours, plain, factors):
    assert_close(ours, plain)
    assert_close(*(torch.autograd.grad(x.sin().sum(), factors) for x in (ours, plain)))


def check_log_softmax_at(n_documents, n_topics, n_words, team, scale=1, seed=0):
    left, right = random_factors((n_documents, n_topics), (n_words, n_topics), seed=seed)
    bags = sparse.csr_array(np.random.default_rng(seed).random((n_documents, n_words)) < 0.2)
    batch = Batch.of(Inputs(bags.astype(np.float32), None, np.zeros(n_documents)))
    plain = (scale * left @ right.T).log_softmax(1)[batch.rows, batch.words]
    assert_same_function(log_softmax_at(batch, scale * left, right, team), plain, [left, right])


@pytest.mark.parametrize("shape", [(301, 70, 4001), (4001, 70, 301), (301, 4001, 70)])
def test_products_that_are_cut_into_pieces(shape):
    factors = random_factors(shape[:2], shape[1:])
    with Team(2) as team:
        assert_same_function(product(*factors, team), torch.mm(*factors), factors)
        check_log_softmax_at(*shape, team)


SIZES, SEEDS = st.integers(1, 7), st.integers(0, 99)


@given(SIZES, SIZES, SIZES, st.sampled_from([0, 1, 1000]), SEEDS)
def test_log_softmax_with_empty_rows_and_huge_logits(n_documents, n_topics, n_words, scale, seed):
    check_log_softmax_at(n_documents, n_topics, n_words, Team(1), scale, seed)


@given(SIZES, SIZES, SIZES, SEEDS)
def test_standardized_weights_give_batch_normalisation(n_documents, n_topics, n_words, seed):
    theta, weight = factors = random_factors(
        (n_documents, n_topics), (n_words, n_topics), seed=seed
    )
    centred, logits = theta - theta.mean(0), theta @ weight.T
    scaled, variance = standardize(weight, centred.T @ centred / n_documents, Team(1))
    assert_close(variance, expected := logits.var(0, correction=0))
    plain = (logits - logits.mean(0)) / (expected + EPSILON).sqrt()
    assert_same_function(centred @ scaled.T, plain, factors)


def test_threads_change_no_bit_of_a_large_model():
    corpus, threads = plant(400, n_words=3000, length=100, beta=1), torch.get_num_threads()
    table = attach_embeddings(corpus.tokens, np.random.default_rng(0).normal(size=(400, 384)))
    before = torch.get_rng_state()
    one, two = (
        CombinedTM(
            80, max_iter=2, batch_size=200, activation="rrelu", n_jobs=n, random_state=0
        ).fit(table)
        for n in (1, 2)
    )
    assert np.array_equal(one.components_, two.components_)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), before)


@given(st.integers(1, 60), st.integers(2, 70))
def test_batches_cover_the_rows_and_are_near_equal(n_rows, size):
    inputs = Inputs(X, np.arange(60.0)[:, None], np.zeros(60))
    batches = [
        b for b, _ in Batches(inputs, np.arange(n_rows), size, "cpu", np.random.default_rng(0))
    ]
    sizes = list(map(len, batches))
    assert sorted(torch.cat([b.embeddings[:, 0] for b in batches])) == list(range(n_rows))
    assert min(2, n_rows) <= min(sizes) >= max(sizes) - 1
    assert max(sizes) <= max(size, 3)


class Recorder(Callback):
    def on_train_begin(self, net, **others):
        self.rates = []

    def on_epoch_end(self, net, **others):
        assert len(net.history[-1, "batches"]) == 4
        self.rates.append(net.optimizer_.param_groups[0]["lr"])


def test_the_users_callbacks_run_and_leave_no_optimiser_behind():
    scheduler = LRScheduler("StepLR", step_size=1, gamma=0.5)
    callbacks = [recorder := Recorder(), ("rate", scheduler), GradientNormClipping(1)]
    ProdLDA(3, max_iter=3, learning_rate=0.5, callbacks=callbacks).fit(X)
    assert recorder.rates == [0.5, 0.25, 0.125]
    assert not hasattr(scheduler, "lr_scheduler_")


def test_callbacks_may_store_the_net(tmp_path):
    stored = Checkpoint(None, f_pickle="net.pkl", dirname=tmp_path)
    ProdLDA(3, max_iter=2, callbacks=[stored], verbose=1).fit(X)
    assert (tmp_path / "net.pkl").exists()
    with pytest.raises(ValueError, match="validation_fraction"):
        ProdLDA(callbacks=[EarlyStopping()]).fit(X)


def test_the_users_early_stopping_is_not_ctrl_c():
    stopper = EarlyStopping("train_loss", patience=2, threshold=0.9)
    assert ProdLDA(3, callbacks=[stopper]).fit(X).n_iter_ == 3

    class Press(Callback):
        def on_batch_end(self, net, **others):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ProdLDA(3, callbacks=[stopper, Press()], early_stopping=True).fit(X)
