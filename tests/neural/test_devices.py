"""Choosing a device. The GPUs are mocks, but a real one joins in where there is any."""

from contextlib import nullcontext

import pytest
import torch
from numpy.testing import assert_array_equal
from planted import plant
from skorch.callbacks import Callback

from sktopic import ETM, CombinedTM, NeuralLDA, ProdLDA
from sktopic._utils.device import find_device
from sktopic.preprocessing import SentenceEncoder

CORPUS = plant()
QUICK = {"n_components": 3, "max_iter": 2, "random_state": 0}
# "cpu:0" is the CPU, but takes the path of any other device.
DEVICES = ["cpu:0", "cuda"] if torch.cuda.is_available() else ["cpu:0"]
NO_KERNELS = RuntimeError("CUDA error: no kernel image is available\nCompile with ...")


def mock_gpu(monkeypatch, error=None, n_bytes=float("inf")):
    """Announce a GPU, which is the CPU, and may lack kernels or memory."""

    def on_cpu(make):
        def made(*sizes, device=None, **options):
            if device == "cuda" and error:
                raise error
            if device == "cuda" and sizes[0] > n_bytes:
                raise torch.cuda.OutOfMemoryError("CUDA out of memory.")
            return make(*sizes, device="cpu" if device == "cuda" else device, **options)

        return made

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    for name in "ones", "empty":
        monkeypatch.setattr(torch, name, on_cpu(getattr(torch, name)))


def test_auto_takes_a_gpu_that_works(monkeypatch):
    mock_gpu(monkeypatch, n_bytes=1000)
    assert find_device("auto", 1000) == "cuda"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"error": NO_KERNELS}, r"no kernel image is available\)"), ({"n_bytes": 1000}, "memory")],
)
def test_auto_leaves_a_gpu_that_fails_for_the_cpu(fault, cause, monkeypatch):
    expected = ProdLDA(device="cpu", **QUICK).fit(CORPUS.counts)
    mock_gpu(monkeypatch, **fault)
    with pytest.warns(UserWarning, match=f"{cause}.*CPU is used") as caught:
        model = ProdLDA(**QUICK).fit(CORPUS.counts)
    assert len(caught) == 1
    assert_array_equal(model.components_, expected.components_)
    with pytest.raises(ValueError, match=f"'cuda' cannot be used.*{cause}"):
        ProdLDA(device="cuda").fit(CORPUS.counts)


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_the_sentence_encoder_leaves_it_too(device, monkeypatch, toy_encoder):
    model = CombinedTM(device="cpu", **QUICK).fit(CORPUS.texts).set_params(device=device)
    embed, used = SentenceEncoder._embed, set()
    monkeypatch.setattr(SentenceEncoder, "_embed", lambda s, X: used.add(s.device) or embed(s, X))
    mock_gpu(monkeypatch, NO_KERNELS)
    with pytest.warns(UserWarning, match="CPU is used"):
        assert_array_equal(model.transform(CORPUS.texts), model.doc_topic_)
    assert used == {"cpu"}


@pytest.mark.filterwarnings("ignore:.*CUBLAS_WORKSPACE_CONFIG")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", [ProdLDA, NeuralLDA, ETM])
def test_one_seed_gives_one_model(kind, device):
    first, second = (kind(device=device, **QUICK).fit(CORPUS.counts) for _ in range(2))
    assert_array_equal(first.components_, second.components_)


@pytest.mark.parametrize(
    ("device", "users", "in_training"), [("cpu:0", 0, 1), ("cpu:0", 2, 2), ("cpu", 0, 0)]
)
@pytest.mark.parametrize("is_stopped", [False, True])
def test_kernels_are_deterministic_only_while_it_trains(device, users, in_training, is_stopped):
    modes = set()

    class Look(Callback):
        def on_batch_end(self, net, **others):
            modes.add(torch.get_deterministic_debug_mode())
            if is_stopped:
                raise KeyboardInterrupt

    torch.set_deterministic_debug_mode(users)
    try:
        with pytest.raises(KeyboardInterrupt) if is_stopped else nullcontext():
            ProdLDA(device=device, callbacks=[Look()], **QUICK).fit(CORPUS.counts)
        assert modes == {in_training}
        assert torch.get_deterministic_debug_mode() == users
    finally:
        torch.set_deterministic_debug_mode(0)
