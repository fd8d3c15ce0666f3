"""Damaged, altered and hostile files get an error, before anything uses them."""

import hashlib
import io
import json
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_models import DATA, theta

import sktopic
from sktopic.persistence import _store, _upgrades

SAMPLES = DATA / "model-v1"
REAL_UPGRADES = tuple(_upgrades.UPGRADES)
GOOD = (SAMPLES / "LDA.sktopic").read_bytes()


def members_of(name="LDA"):
    with zipfile.ZipFile(SAMPLES / f"{name}.sktopic") as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def pack(members, sign=True, compression=zipfile.ZIP_STORED, **changes):
    """Return an archive, with new checksums as a forger would write them."""
    members = dict(members)
    manifest = json.loads(members.pop("manifest.json")) | changes
    if sign:
        manifest["sha256"] = {name: hashlib.sha256(b).hexdigest() for name, b in members.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def forge(name, place, change):
    """Return a sample with the node at a dotted place replaced, or its array changed."""
    members = members_of(name)
    holder = tree = json.loads(members["model.json"])
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    for step in steps:
        holder = holder[step]
    if callable(change):
        old = np.load(io.BytesIO(members[holder[last]["member"]]))
        members["new.npy"], change = npy(change(old)), {"type": "array", "member": "new.npy"}
    holder[last] = change
    return pack(members | {"model.json": json.dumps(tree).encode()})


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def write_and_load(content):
        (path := folder / "model.sktopic").write_bytes(content)
        return sktopic.load(path)

    folder = tmp_path_factory.mktemp("files")
    return write_and_load


def test_repacking_alone_does_no_harm(load):
    repacked = load(pack(members_of(), compression=zipfile.ZIP_DEFLATED))
    assert np.array_equal(theta(repacked), theta(load(GOOD)))
    assert load(forge("LDA", "attributes.components_", lambda phi: phi.astype(">f8"))).top_words()


@given(st.integers(0, len(GOOD) - 1))
def test_a_file_that_is_cut_off(load, end):
    with pytest.raises(ValueError, match=r"model.sktopic is (cut off|not a saved model)"):
        load(GOOD[:end])


@given(st.integers(0, len(GOOD) - 1), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_means_nothing(load, tmp_path_factory, place, bits):
    content = bytearray(GOOD)
    content[place] ^= bits
    try:
        model = load(content)
    except ValueError:
        return
    sktopic.save(model, path := tmp_path_factory.getbasetemp() / "again")
    sktopic.save(load(GOOD), original := path.with_name("original"))
    assert path.read_bytes() == original.read_bytes()


def with_member(name, content, **settings):
    return pack(members_of() | {name: content}, **settings)


HUGE_HEADER = npy(np.zeros(3)).replace(b"(3,), }" + b" " * 11, b"(999999999999,), }")
BAD_FILES = {
    "pickle": (lambda: pickle.dumps([1]), "looks like a pickle"),
    "text": (lambda: b"id,text\n1,cats\n", "is not a saved model"),
    "other zip": (lambda: pack(members_of(), format="xlsx"), "is not a saved model"),
    "newer": (lambda: pack(members_of(), version=99), "version 99.*upgrade"),
    "version": (lambda: pack(members_of(), version=0), "no version 0"),
    "edited": (lambda: with_member("model.json", b"{}", sign=False), "checksum of 'model.json'"),
    "stowaway": (lambda: with_member("a.py", b"", sign=False), "not those that its manifest"),
    "bomb": (lambda: with_member("a", bytes(2**23), compression=zipfile.ZIP_DEFLATED), "too large"),
    "bzip2": (lambda: pack(members_of(), compression=zipfile.ZIP_BZIP2), "any size"),
    "huge array": (lambda: with_member("arrays/0.npy", HUGE_HEADER), "claims to be"),
    "pickled array": (lambda: with_member("arrays/0.npy", npy(np.array([{}]))), "of object"),
    "deep": (lambda: with_member("model.json", b"[" * 200 + b"]" * 200), "nested too deeply"),
    "deeper": (lambda: with_member("model.json", b"[" * 10**5), "damaged"),
    "no model": (lambda: with_member("model.json", b"[1]"), "damaged"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_refused_in_little_memory(load, kind):
    make, message = BAD_FILES[kind]
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            load(content)
        assert tracemalloc.get_traced_memory()[1] < 2**22 + 2**20
    finally:
        tracemalloc.stop()


def test_an_endless_list_of_members_is_not_read(load):
    size = 2**23
    end = b"PK\x05\x06" + bytes(8) + size.to_bytes(4, "little") + bytes(6)
    with pytest.raises(ValueError, match="far more members"):
        load(b"PK\x03\x04" + bytes(size) + end)


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match="is not a file"):
        sktopic.load(tmp_path)
    with pytest.raises(FileNotFoundError):
        sktopic.load(tmp_path / "missing")


LINKS, NODES = "attributes._link_function.fields", "attributes._training_nodes.fields"
READS_A_FILE = {
    "type": "dict",
    "keys": ["heading", "passed_over", "suffix", "vocabulary"],
    "values": ["text", [], ".ldac", "private.txt"],
}
VECTORIZER = "parameters.steps.1.items.1"


@pytest.mark.parametrize(
    ("name", "place", "change", "message"),
    [
        ("LDA", "class", "os.system", "names 'os.system'"),
        ("LDA", "attributes._state.class", "LDA", "LDA is no record"),
        ("LDA", "parameters.vectorizer", {"type": "constant", "name": "eval"}, "names 'eval'"),
        ("LDA", "parameters.max_doc_update_iter", -1, "max_doc_update_iter"),
        ("LDA", "parameters.surprise", 1, "'surprise', which this release does not know"),
        ("LDA", "attributes._reading_options", READS_A_FILE, "what no reader takes"),
        ("LDA", "attributes.transform", 1, "has 'transform'"),
        ("LDA", "attributes.__dict__", {"type": "dict", "keys": [], "values": []}, "__dict__"),
        ("LDA", "attributes.components_", lambda phi: phi[:2], "does not fit"),
        ("LDA", "attributes.components_", lambda phi: phi[:, :5], "words_"),
        ("LDA", "attributes.components_", lambda phi: phi * np.nan, "components_"),
        ("LDA", "attributes.doc_topic_prior_", lambda alpha: np.tile(alpha, 9), "prior_"),
        ("LDA", "attributes.doc_topic_prior_", lambda alpha: -alpha, "prior_"),
        ("LDA", "attributes._state.fields.topics", lambda topics: topics + 1, "range"),
        ("LDA", "attributes._state.fields.n_topics", 2, "out of its range"),
        ("LDA", "attributes.vectorizer_.attributes.vocabulary_.values.0", 10**6, "columns"),
        ("RTM", "attributes._catalog.fields.row_of.values.0", 12, "range"),
        ("RTM", "attributes._catalog.fields.listed_by.values.0.values.0", [-5], "range"),
        ("RTM", f"{NODES}.shares", lambda shares: shares[:, :1], "shares"),
        ("RTM", f"{LINKS}.coefficients", lambda eta: eta[:1], "coefficients"),
        ("RTM", f"{LINKS}.strangers.fields.moments", lambda moments: moments[:1], "moments"),
        ("RTM", f"{LINKS}.strangers", [1, 1, None], "non_links"),
        ("WSBRTM", "attributes.blocks_", lambda blocks: blocks + 2, "range"),
        ("WSBRTM", f"{NODES}.words.indices", lambda indices: indices + 99, "ind(ex|ices)"),
        ("WSBRTM", "attributes._block_model.fields.topics", lambda pi: pi[:, :1], "topics"),
        ("ProdLDA", "attributes._design.fields.n_layers", 10**9, "range"),
        ("VariationalLDA", "attributes._solver.parameters.n_jobs", 1000, "n_jobs"),
        ("VariationalLDA", "attributes._solver.attributes.random_state_.state.values.1.values.1",
         10**8, "position"),
        ("Pipeline", "parameters.memory", "cache", "has 'memory'"),
        ("Pipeline", "parameters.steps.0.items.1.parameters.spotlight_url", "x", "server"),
        ("Pipeline", f"{VECTORIZER}.parameters.input", "filename", "open the files"),
        ("Pipeline", f"{VECTORIZER}.attributes.vocabulary_.values.0", 10**6, "Vocabulary"),
    ],
)  # fmt: skip
def test_a_forgery_with_right_checksums(load, name, place, change, message):
    with pytest.raises(ValueError, match=message):
        load(forge(name, place, change))


def test_an_old_file_goes_through_the_upgrades_after_its_version(load, monkeypatch, tmp_path):
    def count_upgrade(tag, parts):
        if tag == "LDA":
            parts.attributes["upgrades_"] = parts.attributes.get("upgrades_", 0) + 1

    set_upgrades(monkeypatch, count_upgrade, count_upgrade)
    sktopic.save(load(GOOD), tmp_path / "newest")
    assert load(GOOD).upgrades_ == sktopic.load(tmp_path / "newest").upgrades_ == 2
    set_upgrades(monkeypatch, count_upgrade, count_upgrade, count_upgrade)
    assert sktopic.load(tmp_path / "newest").upgrades_ == 3


def set_upgrades(monkeypatch, *steps):
    """Pretend that later releases have added these steps to the real ones."""
    for module in _store, _upgrades:
        monkeypatch.setattr(module, "UPGRADES", [*REAL_UPGRADES, *steps])


def edited(name, *replacements):
    members = members_of(name)
    for old, new in replacements:
        assert old in members["model.json"]
        members["model.json"] = members["model.json"].replace(old, new)
    return pack(members)


def test_an_upgrade_reaches_nested_parameters_attributes_fields_and_arrays(load, monkeypatch):
    def upgrade(tag, parts):
        if tag == "LDA":
            parts.parameters["max_iter"] = parts.parameters.pop("n_passes")
            parts.attributes["_topic_sizes"] = parts.attributes.pop("_sizes").astype(float)
        if tag == "ChainState":
            parts.attributes["n_sweeps"] = parts.attributes.pop("age")

    renames = {
        b'"max_iter"': b'"n_passes"',
        b'"_topic_sizes"': b'"_sizes"',
        b'"n_sweeps"': b'"age"',
    }
    old, expected = edited("Ridge", *renames.items()), theta(load(pack(members_of("Ridge"))))
    with pytest.raises(ValueError, match="age"):
        load(old)
    set_upgrades(monkeypatch, upgrade)
    assert np.array_equal(theta(load(old)), expected)


def test_a_parameter_that_came_later_gets_its_default(load):
    assert load(edited("LDA", (b'"max_iter":20,', b""))).max_iter == sktopic.LDA().max_iter


@pytest.mark.parametrize("name", ["Pipeline", "Ridge"])
def test_a_parameter_that_scikit_learn_has_dropped_is_left_out(load, name):
    place = VECTORIZER if name == "Pipeline" else "parameters.steps.2.items.1"
    with pytest.warns(UserWarning, match="bygone=1, which scikit-learn .* does not take"):
        model = load(forge(name, f"{place}.parameters.bygone", 1))
    assert np.array_equal(theta(model), theta(load(pack(members_of(name)))))


def test_a_linear_model_of_version_1_predicts_though_a_parameter_is_outdated(load):
    model = load(forge("LogisticRegression", "parameters.steps.2.items.1.parameters.solver", "old"))
    assert np.array_equal(theta(model), theta(load(pack(members_of("LogisticRegression")))))
