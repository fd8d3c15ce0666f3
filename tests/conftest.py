import os
import shutil
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings
from own_inputs import Hasher

from sktopic.gibbs._kernels import available_builds
from sktopic.preprocessing import SentenceEncoder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=500)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)  # before -m deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "cluster"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _heed_ctrl_c():
    """Heed it even in a shell's background job, or the tests that press it would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of something that a newcomer may lack; in CI, which has it all, fail."""
    return pytest.fail if os.environ.get("SKTOPIC_FAIL_ON_SKIP") else pytest.skip


@pytest.fixture(scope="session")
def shared(unavailable):
    folder = os.environ.get("SKTOPIC_SHARED")
    if not folder or not Path(folder).is_dir():
        unavailable("needs the public corpora and reference values; set SKTOPIC_SHARED")
    return Path(folder)


@pytest.fixture(scope="module")
def browser(unavailable):
    """Start Chromium. Playwright runs an event loop meanwhile, so it must not outlive a module."""
    from playwright.sync_api import sync_playwright

    names = "chromium", "chromium-browser", "google-chrome"
    path = os.environ.get("SKTOPIC_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        unavailable("needs Chromium, on the PATH or as SKTOPIC_CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def cluster():
    """Yield the client of two worker processes on loopback. A killed one is replaced."""
    import dask
    from distributed import Client, LocalCluster

    settings = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "120s"}),  # on a busy machine
        LocalCluster(n_workers=2, **settings) as workers,
        Client(workers) as client,
    ):
        yield client


@pytest.fixture(params=available_builds())
def build(request, monkeypatch):
    """Run a test on each build of the kernels that this processor has."""
    monkeypatch.setenv("SKTOPIC_SIMD", request.param)
    return request.param


@pytest.fixture
def toy_encoder(monkeypatch):
    """Replace every sentence encoder by hashed word counts; return the texts that it is given."""
    seen = []

    def embed(self, texts):
        seen.extend(texts)
        return Hasher().transform(texts)

    monkeypatch.setattr(SentenceEncoder, "_embed", embed)
    return seen


@pytest.fixture(scope="session")
def downloaded(unavailable):
    """Pass a real model's name through. It is downloaded only where skips are failures."""

    def check(name):
        if not find_spec("sentence_transformers"):
            unavailable("needs the embeddings extra")
        from huggingface_hub import try_to_load_from_cache

        is_at_hand = isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
        if not is_at_hand and unavailable is pytest.skip:
            unavailable(f"needs the downloaded model {name}")
        return name

    return check


@pytest.fixture(scope="session")
def encoder_name(downloaded):
    return downloaded("sentence-transformers/all-MiniLM-L6-v2")
