"""SemanticTM as a user meets it, on planted topics."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from own_inputs import Hasher
from processes import run_python
from sklearn.base import BaseEstimator
from sklearn.metrics import adjusted_rand_score

import sktopic
from sktopic import SemanticTM
from sktopic.cli import main
from sktopic.inspection import topic_table
from sktopic.metrics import evaluate, topic_diversity
from sktopic.model_selection import BayesSearchCV
from sktopic.report import write_report
from sktopic.semantic import _summary

# Three fields of four subjects each. A word's vector lies near its subject's.
RNG = np.random.default_rng(0)
FIELDS = RNG.normal(size=(3, 48))
SUBJECTS = np.repeat(FIELDS, 4, axis=0) + 0.8 * RNG.normal(size=(12, 48))
WORDS = [[f"{'abcdefghijkl'[s]}word{'abcdefghijklmnop'[i]}" for i in range(16)] for s in range(12)]
VECTORS = {w: SUBJECTS[s] + RNG.normal(size=48) for s in range(12) for w in WORDS[s]}
VECTORS |= {f"field{i}": vector for i, vector in enumerate(FIELDS)}
VECTORS |= {f"subject{i}": vector for i, vector in enumerate(SUBJECTS)}
VECTORS |= {"elsewhere": RNG.normal(size=48)}


class Averager(BaseEstimator):
    def transform(self, texts):
        known = ([VECTORS[word] for word in text.split() if word in VECTORS] for text in texts)
        return np.array([np.mean(own or [VECTORS["elsewhere"]], axis=0) for own in known])


def write(subjects, length=6, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS[subject], length)) for subject in subjects]


def make(*arguments, **options):
    return SemanticTM(*arguments, **{"encoder": Averager(), "random_state": 0} | options)


LABELS = np.arange(600) % 12
TEXTS = write(LABELS)


@pytest.fixture(scope="module")
def model():
    return make().fit(TEXTS)


def test_it_finds_the_subjects_and_their_number(model):
    assert model.n_components_ == model.levels_[0] == 12
    theta = model.transform(write(LABELS, seed=1))
    assert adjusted_rand_score(LABELS, theta.argmax(axis=1)) > 0.99
    assert 0.5 < np.median(theta.max(axis=1)) < 0.999  # soft
    assert sorted(map(sorted, model.top_words(16))) == WORDS


def test_another_level_needs_no_documents(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Averager, "transform")
        coarse, fine = model.with_n_topics(3), model.with_n_topics(30)
    assert (model.n_components_, len(model.components_)) == (12, 12)
    assert coarse.get_params()["n_components"] == 3
    assert fine.doc_topic_.shape == fine.transform(TEXTS).shape == (600, 30)
    for theta in coarse.doc_topic_, coarse.transform(TEXTS):
        assert adjusted_rand_score(LABELS // 4, theta.argmax(axis=1)) == 1
        assert_allclose(theta.sum(axis=1), 1)
    assert_array_equal(coarse.components_, make(3).fit(TEXTS).components_)
    with pytest.raises(ValueError, match="n_topics must be an integer from 1 to"):
        model.with_n_topics(499)


def test_a_small_topic_is_not_padded(tmp_path):
    texts = write([0, 4] * 30) + ["iworda iwordb"] * 20
    model = make(3).fit(texts)
    assert ["iworda", "iwordb"] in map(sorted, model.top_words())
    assert "iworda, iwordb" in topic_table(model, texts).to_string()
    scores = evaluate(model, texts, metrics=["npmi", "topic_diversity"]).to_numpy().ravel()
    assert_allclose(scores, [topic_table(model, texts)["coherence"].mean(), 1])
    write_report(model, texts, tmp_path / "report.html")


def test_a_topic_of_one_word_has_no_coherence():
    texts = ["iworda"] * 50 + write([0, 0, 4] * 20)
    model = make(4).fit(texts)
    assert model.top_words()[0] == ["iworda"]
    table = evaluate(model, texts, metrics=["npmi", "topic_diversity"])
    npmi, diversity = table.to_numpy().ravel()
    assert npmi == pytest.approx(topic_table(model, texts)["coherence"].dropna().mean())
    assert diversity == topic_diversity(model.top_words()) < 1


def test_a_long_document_is_a_mixture(model):
    first, second = model.transform(write([0, 6])).argmax(axis=1)
    theta = model.transform([" ".join(write([0, 0, 6, 0], length=125))])[0]
    assert_allclose(theta[[first, second]], [0.75, 0.25], atol=0.1)


def test_under_one_vector_the_words_tell_the_passages_apart(model):
    first, second = model.transform(write([0, 6])).argmax(axis=1)
    texts = [" ".join(write(subjects, length=125)) for subjects in ([0, 6], [0, 0], [6, 6])]
    X = pd.DataFrame({"text": texts, "embedding": [Averager().transform(texts)[0]] * 3})
    theta = model.transform(X)[:, [first, second]]
    assert_allclose(theta[0], theta[1:].mean(axis=0), atol=0.02)
    assert theta[0].min() > 0.25


def test_topics_are_found_in_documents_that_each_hold_several():
    rng = np.random.default_rng(0)
    parts = np.array([rng.choice([0, 3, 4, 7, 9], 3, replace=False) for _ in range(40)])
    texts = ["\n\n".join(write(own, length=120, seed=i)) for i, own in enumerate(parts)]
    model = make().fit(texts)
    assert sorted(map(sorted, model.top_words(16))) == [WORDS[s] for s in (0, 3, 4, 7, 9)]
    assert (np.sort(model.doc_topic_, axis=1)[:, -3:] > 0.25).all()


def test_descriptions_claim_topics_of_their_own_breadth():
    model = make(descriptions={"broad": "field1", "narrow": ["subject9"]}).fit(TEXTS)
    topics = model.transform(TEXTS).argmax(axis=1)
    assert model.get_feature_names_out()[:2].tolist() == ["broad", "narrow"]
    assert_array_equal(topics == 0, LABELS // 4 == 1)
    assert_array_equal(topics == 1, LABELS == 9)
    assert adjusted_rand_score(LABELS[topics > 1], topics[topics > 1]) > 0.99
    assert model.with_n_topics(3).top_words()[1] == model.top_words()[1]


def test_a_narrow_description_is_cut_out_of_a_broad_one():
    topics = make(3, descriptions=["field1", "subject5"]).fit_transform(TEXTS).argmax(axis=1)
    assert_array_equal(topics, np.select([LABELS == 5, LABELS // 4 == 1], [1, 0], 2))


def test_bad_descriptions_are_named():
    with pytest.warns(UserWarning, match="much like 'elsewhere'"):
        make(descriptions=["subject0", "elsewhere"]).fit(TEXTS)
    for descriptions, message in [
        (["a", "a"], "the same"),
        ({"a": None}, "a phrase of text"),
        (["subject0", "subject1"], "at least 3 topics"),
    ]:
        with pytest.raises(ValueError, match=message):
            make(2, descriptions=descriptions).fit(TEXTS)
    table = pd.DataFrame({"text": TEXTS, "embedding": list(Averager().transform(TEXTS))})
    with pytest.raises(ValueError, match="Name the model"):
        SemanticTM(descriptions=["subject0"]).fit(table)


def test_without_a_known_word_only_a_text_like_the_corpus_is_read(model):
    theta = model.transform(["subject7", "elsewhere", "", "N/A", *write([7])])
    assert theta[0].argmax() == theta[4].argmax()
    assert_allclose(theta[1:4], 1 / 12)


def test_ten_documents_identical_ones_and_empty_ones():
    assert make().fit(write([0, 8] * 5)).n_components_ == 2
    same = make().fit(TEXTS[:1] * 50)
    assert_array_equal(same.transform(TEXTS[:2]), [[1], [1]])
    noisy = Averager().transform(TEXTS[:1]) + 1e-7 * np.random.default_rng(0).normal(size=(30, 48))
    table = pd.DataFrame({"text": TEXTS[0], "embedding": list(noisy)})
    assert make().fit(table).n_components_ == 1
    assert_allclose(make(3).fit(TEXTS).transform(table[:2].assign(text=["", " "])), 1 / 3)
    with pytest.warns(UserWarning, match="only 2 distinct"):
        assert make(5).fit(TEXTS[:2] * 20).doc_topic_.shape == (40, 2)
    model = make().fit(["", "No comment", *TEXTS])
    for fitted in model, model.with_n_topics(3):
        assert_allclose(fitted.doc_topic_[:2], 1 / fitted.n_components_)
        assert fitted._empty_rows.tolist() == [0, 1]


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_embeddings_does_not_matter(model, scale):
    X = pd.DataFrame({"text": TEXTS, "embedding": list(scale * Averager().transform(TEXTS))})
    topics = make().fit(X).doc_topic_.argmax(axis=1)
    assert adjusted_rand_score(model.doc_topic_.argmax(axis=1), topics) == 1


def test_a_large_corpus_is_learned_from_a_sample(monkeypatch, tmp_path):
    monkeypatch.setattr(_summary, "MOST_SAMPLED", 400)
    labels = np.arange(5000) % 12
    model = make(12).fit(write(labels))
    assert model._summary.sizes.sum() == 400
    assert adjusted_rand_score(labels, model.doc_topic_.argmax(axis=1)) > 0.99
    assert adjusted_rand_score(labels // 4, model.with_n_topics(3).doc_topic_.argmax(axis=1)) == 1


def test_a_saved_model_can_change_its_level(tmp_path):
    X = pd.DataFrame({"text": TEXTS, "embedding": list(Averager().transform(TEXTS))})
    sktopic.save(model := SemanticTM(random_state=0).fit(X), tmp_path / "model.sktopic")
    ours, theirs = (m.with_n_topics(5) for m in (model, sktopic.load(tmp_path / "model.sktopic")))
    assert_array_equal(ours.transform(X), theirs.transform(X))
    assert_array_equal(ours.doc_topic_, theirs.doc_topic_)


def test_each_passage_is_embedded_once(toy_encoder):
    texts = [*TEXTS[:60], " ".join(write([0, 1, 2], length=120))]
    SemanticTM(3).fit_transform(texts + texts)
    passages = list(toy_encoder)
    assert len(passages) == len(set(passages)) == 63
    toy_encoder.clear()
    BayesSearchCV(SemanticTM(), {"n_components": [2, 3]}, n_iter=2, cv=2).fit(texts)
    assert sorted(toy_encoder) == sorted(passages)


def test_the_commands_share_their_embeddings(toy_encoder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SKTOPIC_EMBEDDING_CACHE")
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    pd.DataFrame({"text": TEXTS[:90]}).to_csv("a.csv", index=False)
    for line in "fit a.csv -m SemanticTM -o m", "report m a.csv", "transform m a.csv -o b.csv":
        assert main(line.split()) == 0
    assert sorted(toy_encoder) == sorted(TEXTS[:90])
    folder, said = tmp_path / "sktopic_embeddings", capsys.readouterr().err
    assert str(folder) in said
    assert "texts are short" not in said
    assert not folder.stat().st_mode & 0o077
    (folder / "notes.txt").write_bytes(b"mine")
    assert main(["cache", "--clear"]) == 0
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("length", "options", "is_told"), [(6, "", True), (6, "-m LDA", False), (90, "", False)]
)
def test_fit_suggests_it_for_short_texts(tmp_path, capsys, length, options, is_told):
    pd.DataFrame({"text": write(LABELS[:60], length)}).to_csv(tmp_path / "a.csv", index=False)
    assert main(["fit", str(tmp_path / "a.csv"), "-s", "max_iter=5", *options.split()]) == 0
    assert ("--model SemanticTM" in capsys.readouterr().err) == is_told


def test_a_table_with_gaps_in_its_embeddings():
    texts = [*TEXTS[:40], " ".join(write([0, 6], length=120)), *TEXTS[40:60]]
    vectors = list(Hasher().transform(texts))
    gaps = pd.DataFrame({"text": texts, "embedding": [*vectors[:30], *[None] * 20, *vectors[50:]]})
    whole, mended = (make(4, encoder=Hasher()).fit(X) for X in (texts, gaps))
    assert_array_equal(mended.doc_topic_, whole.doc_topic_)


@pytest.mark.slow
def test_with_an_embedding_column_it_needs_no_pytorch():
    printed = run_python("""
        import sys
        import pandas as pd
        from sktopic import SemanticTM

        X = pd.DataFrame({"text": ["cat dog", "bank loan"] * 9, "embedding": [[1, 0], [0, 1]] * 9})
        SemanticTM().fit_transform(X)
        print(*sys.modules)
    """)
    assert not {"torch", "sentence_transformers", "umap", "numba"} & set(printed.split())
