"""A mistake gives one message and a non-zero exit, before any fit and with no file changed."""

from pathlib import Path

import pytest

from sktopic.base import BaseTopicModel


@pytest.fixture
def refused(run, monkeypatch):
    def files():
        return {path: path.read_bytes() for path in Path().iterdir()}

    def check(line, message, status=1):
        before = files()
        result = run(line, status=status)
        (error,) = (line for line in result.err.splitlines() if line.startswith("Error: "))
        assert message in error
        assert (result.out, files()) == ("", before)

    monkeypatch.setattr(BaseTopicModel, "fit", lambda *_: pytest.fail("A fit was begun."))
    return check


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit docs.csv -o missing/model", "missing/model: Its folder does not exist"),
        ("report docs.csv -o .", "That is a folder"),
        ("fit docs.csv --model LDAA", "Did you mean LDA?"),
        ("fit docs.csv -s min_df=2", "Did you mean vectorizer__min_df?"),
        ("fit docs.csv -s colour=red", "checkpoint_interval, doc_topic_prior, "),
        ("fit docs.csv -s max_iter=many", "'max_iter' parameter of LDA must be a str among"),
        ("fit docs.csv -s vectorizer__min_df=-1", "'min_df' parameter"),
        ("fit docs.csv -s vectorizer=count -s vectorizer__min_df=1", "Set the vectorizer by"),
        ("fit docs.csv -s vocabulary={a", "not valid JSON"),
        ("fit docs.csv -s vocabulary=@missing.txt", "missing.txt: No such file"),
        ("fit docs.csv --text-column body", "Name one, as in --text-column 'text'."),
        ("fit docs.csv --label-column class", "The columns are 'text', 'label', 'id'"),
        ("fit docs.csv --embeddings docs.csv", "not an array of numbers"),
        ("fit docs.csv --encoding klingon", "klingon"),
        ("fit docs.csv -m LabeledLDA --format lines", "--label-column"),
        ("fit lda.sktopic", "is an archive"),
        ("topics docs.csv", "docs.csv is not a saved model"),
        ("topics lda.sktopic --name 7=sport", "no topic 7"),
        ("transform lda.sktopic docs.csv --keep date", "no column 'date'"),
        ("evaluate lda.sktopic docs.csv --metric npm", "Did you mean npmi?"),
    ],
)
def test_errors(refused, line, message):
    refused(line, message)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fitt", "No such command"),
        ("demo --topics 0", "--topics"),
        ("fit missing.csv", "does not exist"),
        ("fit docs.csv --topics -3", "positive whole number"),
        ("fit docs.csv -s max_iter", "equals sign"),
        ("fit docs.csv -o ./docs.csv", "would replace the input"),
        ("transform lda.sktopic docs.csv -o lda.sktopic", "would replace the input"),
        ("transform lda.sktopic docs.csv -o shares.ods", "CSV, xlsx or JSON"),
        ("topics lda.sktopic --name sport=1", "id before its name"),
        ("evaluate lda.sktopic", "and then the FILE"),
        ("report lda.sktopic docs.csv --topics 5", "fitted already"),
    ],
)
def test_wrong_uses(refused, line, message):
    refused(line, message, status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = LDA", "not valid TOML: Invalid value (at line 1"),
        ('format = "sktopic-tune-2"', "this release reads 'sktopic-tune-1'"),
        ("[spaces]", "Did you mean space?"),
        ("space = 3", "space must be a table"),
        ("[space]\nn_component = [2, 3]", "Did you mean n_components?"),
        ("[space]\nn_components = 5", "list of choices"),
        ("[search]\nn_iters = 5", "Did you mean n_iter?"),
        ("[search]\nn_iter = 0", "'n_iter' parameter"),
        ("[search]\ncv = 1", "number of folds"),
        ('[search]\nscoring = "nmpi"', "npmi"),
    ],
)
def test_bad_configurations(refused, text, message):
    Path("search.toml").write_text(text, encoding="utf-8")
    refused("tune docs.csv --config search.toml", message)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("s.toml", "\n", "is empty"), ("s.json", '{"a": ["cat"], "a": ["dog"]}', "'a' twice")],
)
def test_seed_words_are_not_lost_silently(refused, name, text, message):
    Path(name).write_text(text, encoding="utf-8")
    refused(f"fit docs.csv --model SeededLDA --set seed_words=@{name}", message)


def test_a_warning_is_one_line_and_a_fault_has_no_traceback(run, monkeypatch):
    Path("lines.txt").write_text("cats purr\n\ndogs bark\n", encoding="utf-8")
    (warning,) = run("fit lines.txt -s max_iter=1 --quiet").err.splitlines()
    assert warning.startswith("Warning: lines.txt: 1 empty line")
    assert "RTM had no links" in run("fit docs.csv -m RTM -s max_iter=1").err
    monkeypatch.setattr(BaseTopicModel, "fit", lambda *_: {}["key"])
    assert run("fit docs.csv -q", status=1).err.startswith("Error: KeyError('key')")
    monkeypatch.setenv("SKTOPIC_TRACEBACK", "1")
    with pytest.raises(KeyError):
        run("fit docs.csv")
