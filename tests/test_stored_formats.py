"""The samples in tests/data stand for users' files: more may come, and none may change."""

import pytest
from saved_models import DATA, checksums, stored_checksums

from sktopic.base import _checkpoint
from sktopic.cli import _configuration
from sktopic.dashboard import _workspace
from sktopic.metrics import _intrusion, score_intrusion
from sktopic.model_selection import _journal, _space_sources, load_space
from sktopic.persistence._upgrades import newest_version

NEWEST_VERSIONS = {
    "model-v{}": newest_version(),
    "journal-v{}.jsonl": _journal.VERSION,
    "dashboard-v{}": _workspace.VERSION,
    "checkpoint-v{}-lda.npz": _checkpoint.VERSION,
    "checkpoint-v{}-neural.npz": _checkpoint.VERSION,
    "space-v{}.toml": _space_sources.FORMAT.rpartition("-")[2],
    "tune-v{}.toml": _configuration.FORMAT.rpartition("-")[2],
    "intrusion-{}.key.csv": _intrusion.KEY_FORMAT.rpartition("-")[2],
}


def test_no_sample_was_changed_or_removed():
    found, listed = checksums(), stored_checksums()
    changed = [name for name in listed if found.get(name) != listed[name]]
    assert not changed, "Users have such files. Restore these, and make the code read them."
    assert found.keys() == listed.keys(), "List new samples: python tests/saved_models.py"


@pytest.mark.parametrize("name", NEWEST_VERSIONS)
def test_every_version_of_a_format_has_a_sample(name):
    for version in range(1, int(NEWEST_VERSIONS[name]) + 1):
        assert (DATA / name.format(version)).exists()


def test_a_space_file_of_version_1():
    space = load_space(DATA / "space-v1.toml")
    assert space.pop("max_iter").categories == (20, 40)
    assert space == {
        "n_components": (2, 50, "uniform"),
        "doc_topic_prior": (0.001, 1, "log-uniform"),
        "sampler": ["dense", "sparse"],
        "vectorizer__ngram_range": [(1, 1), (1, 2)],
    }


def test_a_newer_intrusion_key_is_refused(tmp_path):
    key = (DATA / "intrusion-1.key.csv").read_bytes().replace(b"intrusion-1", b"intrusion-2")
    (tmp_path / "key.csv").write_bytes(key)
    with pytest.raises(ValueError, match="from a later sktopic"):
        score_intrusion(DATA / "intrusion-1.csv", tmp_path / "key.csv")
