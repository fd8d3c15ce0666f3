"""The line that says what was read."""

from pathlib import Path

import pytest

GERMAN = ["Die Lieferung ist zu spät gekommen", "Der Preis ist zu hoch für die Straße"] * 3
LINE = "Read 10 documents from post.csv: column 'Antwort', in German, 1 empty"
ASIDE = ", 3 set aside as placeholders ('k. A.' 2, '[deleted]' 1"


@pytest.fixture(autouse=True)
def post(run):
    texts = [*GERMAN, "k. A.", "", "k. A.", "[deleted]"]
    rows = (f"{number},{text}\n" for number, text in enumerate(texts))
    Path("post.csv").write_text("Nr,Antwort\n" + "".join(rows), encoding="utf-8")


@pytest.mark.parametrize("more", ["", "--chunk-size 4"])
def test_fitting_and_transforming(run, more):
    fitted = run(f"fit post.csv -k 2 -o post.sktopic {more}")
    assert fitted.err.count(f"{LINE}{ASIDE}; --keep-placeholders counts them).\n") == 1
    assert "straße" in fitted.out
    assert "deleted" not in fitted.out
    coded = run(f"transform post.sktopic post.csv --json {more}")
    assert f"{LINE}{ASIDE}).\n" in coded.err
    assert [row["top_topic"] is None for row in coded.json] == [False] * 6 + [True] * 4


def test_the_user_can_overrule(run):
    fitted = run("fit post.csv -k 1 --keep-placeholders --language French --json")
    assert LINE.replace("German", "French") + ".\n" in fitted.err
    assert "ist" in fitted.json[0]["top_words"]


def test_a_model_of_another_language(run):
    assert "is in German, but the model knows" in run("transform lda.sktopic post.csv").err
