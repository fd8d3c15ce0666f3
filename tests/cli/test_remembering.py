"""A model reads new files as its own was read, and takes no other column for the text."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

import sktopic
from sktopic.datasets import read_corpus

QUICK = "-k 3 -s max_iter=20"


@pytest.fixture
def survey(run, corpus):
    """Write survey.csv, where the column that is read by default is private."""
    notes = [f"Private remark about patient{row} and their illness" for row in range(len(corpus))]
    table = pd.DataFrame({"Case": corpus["id"], "text": notes, "Answer": corpus["text"]})
    table.assign(Group=corpus["label"]).to_csv("survey.csv", index=False)
    return table


@pytest.fixture
def fitted(run, survey):
    run(f"fit survey.csv {QUICK} --text-column answer -o new.sktopic")


def shares(run, line):
    return [row["lda0"] for row in run(f"transform {line} --json").json]


def expected(texts, name="new.sktopic"):
    return sktopic.load(name).transform(list(texts))[:, 0].tolist()


@pytest.mark.parametrize(
    "line",
    [
        f"fit survey.csv {QUICK}",
        f"fit survey.csv {QUICK} --chunk-size 50",
        "tune survey.csv -c s.json",
    ],
)
def test_every_command_takes_the_models_column(run, survey, line):
    search = {
        "parameters": {"max_iter": 5},
        "space": {"n_components": [3]},
        "search": {"n_iter": 1},
    }
    Path("s.json").write_text(json.dumps(search), "ascii")
    run(f"{line} --text-column answer -o new.sktopic")
    run("topics new.sktopic --name 1=sport -o new.sktopic")
    for command in "topics", "evaluate", "transform":
        plain = f"{command} new.sktopic survey.csv"
        assert run(plain).out == run(f"{plain} --text-column answer").out
    assert shares(run, "new.sktopic survey.csv --chunk-size 40") == expected(survey["Answer"])
    assert shares(run, "new.sktopic survey.csv --text-column text") == expected(survey["text"])
    run("report new.sktopic survey.csv")
    page = Path("survey.report.html").read_text("utf-8")
    assert survey["Answer"][0][:30] in page
    assert "patient" not in page


def test_a_column_that_was_chosen_is_kept_though_another_would_win(run, survey):
    survey[["Case", "Answer"]].to_csv("first.csv", index=False)
    run(f"fit first.csv {QUICK} -o new.sktopic")
    assert shares(run, "new.sktopic survey.csv") == expected(survey["Answer"])


@pytest.mark.usefixtures("fitted")
@pytest.mark.parametrize("more", ["", "--chunk-size 7"])
@pytest.mark.parametrize(
    "columns",
    [{"text": "text"}, {"Case": "Case", "text": "text"}, {"text": "body", "Answer": "Q7"}],
)
def test_a_file_without_the_column_is_refused(run, survey, columns, more):
    survey[list(columns)].rename(columns=columns).to_csv("next.csv", index=False)
    error = run(f"transform new.sktopic next.csv {more}", status=1).err
    assert "fitted on the column 'Answer', which next.csv lacks" in error
    assert "--text-column" in error


@pytest.mark.usefixtures("fitted")
def test_a_file_with_no_choice_is_read(run, survey):
    texts = survey["Answer"][:5]
    survey[["Case"]][:5].assign(Q7=texts).to_csv("next.csv", index=False)
    Path("next.txt").write_text("\n".join(texts), "utf-8")
    Path("next").mkdir()
    for row, text in enumerate(texts):
        Path("next", f"{row}.txt").write_text(text, "utf-8")
    for name in "next.csv", "next.txt", "next":
        assert shares(run, f"new.sktopic {name}") == expected(texts)
    assert "Its only texts are in 'Q7'" in run("transform new.sktopic next.csv -q").err


@pytest.mark.usefixtures("fitted")
@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs pipes that have names")
def test_a_pipe_survives_a_second_attempt(run):
    reading, writing = os.pipe()
    os.write(writing, b"id,body\na,w001 w002 w003\nb,w004 w005 w006\n")
    os.close(writing)
    rows = run(f"transform new.sktopic /dev/fd/{reading} --json").json
    os.close(reading)
    assert [row["id"] for row in rows] == ["a", "b"]


def test_the_layout_is_kept_for_like_files_and_not_forced_on_others(run, survey):
    table = survey[["Case", "Answer", "text"]].assign(Answer=survey["Answer"] + " Łódź")
    layout = {"sep": "~", "index": False, "encoding": "cp1250"}
    table.to_csv("odd.csv", header=False, **layout)
    options = "--encoding cp1250 --delimiter ~ --column-names nr,said,note --id-column nr"
    run(f"fit odd.csv {QUICK} {options} --text-column said --tokenized -o new.sktopic")
    plain = run("transform new.sktopic odd.csv")
    assert plain.out == run(f"transform new.sktopic odd.csv {options} --tokenized").out
    assert "--encoding 'cp1250' --delimiter '~'" in plain.err
    assert '""Łódź""]' in plain.out
    assert ' Łódź"' in run("transform new.sktopic odd.csv --no-tokenized").out

    turned = table[["text", "Answer"]].set_axis(["note", "said"], axis=1).assign(n=1)
    turned.to_csv("utf8.csv", index=False)
    turned[["n", "note", "said"]].to_csv("headed.csv", **layout)
    turned.to_excel("book.xlsx", index=False)
    for name in "utf8.csv", "book.xlsx", "headed.csv --delimiter ~":
        rows = run(f"transform new.sktopic {name} --json").json
        assert [row["said"] for row in rows] == [text.split() for text in table["Answer"]]


def test_the_sheet_and_the_labels_are_kept(run, survey, corpus):
    with pd.ExcelWriter("book.xlsx") as book:
        survey[["Case", "text"]].to_excel(book, sheet_name="Notes", index=False)
        answers = corpus[["text"]].assign(Group=corpus["label"], label=1)
        answers.to_excel(book, sheet_name="Answers", index=False)
    run(f"fit book.xlsx {QUICK} --sheet Answers --label-column group -o new.sktopic")
    assert shares(run, "new.sktopic book.xlsx") == expected(corpus["text"])
    line = "evaluate new.sktopic book.xlsx --metric nmi --json"
    assert run(line).json == run(f"{line} --label-column group").json
    assert "no column 'group'" in run("evaluate new.sktopic docs.csv --metric nmi", status=1).err


def test_ids_that_were_passed_over_stay_out_of_the_report(run, corpus):
    corpus.assign(doi="10/" + corpus["id"]).to_csv("papers.csv", index=False)
    run(f"fit papers.csv {QUICK} --id-column doi -o new.sktopic")
    assert "--id-column" in run("report new.sktopic docs.csv", status=1).err
    run("report new.sktopic docs.csv --id-column id")


@pytest.mark.usefixtures("fitted")
def test_each_of_several_models_is_scored_on_its_own_column(run):
    run(f"fit survey.csv {QUICK} -o notes.sktopic")
    both = run("evaluate new.sktopic notes.sktopic survey.csv --json")
    alone = [run(f"evaluate {name}.sktopic survey.csv --json").json[0] for name in ("new", "notes")]
    assert both.json == alone
    assert "do not compare" in both.err


def test_a_model_that_remembers_nothing_goes_by_its_words_and_can_be_told(run, survey):
    error = run("report lda.sktopic survey.csv", status=1).err
    assert "does not remember its column" in error
    assert "--text-column" in error
    right = expected(survey["Answer"], "lda.sktopic")
    survey.rename(columns={"text": "Note", "Answer": "text"}).to_csv("turned.csv", index=False)
    assert shares(run, "lda.sktopic turned.csv") == right
    run("topics lda.sktopic survey.csv --text-column answer -o lda.sktopic")
    assert shares(run, "lda.sktopic survey.csv") == right


def test_short_answers_are_rivals_too(run, survey):
    survey.assign(Answer=survey["Answer"].str[:9]).to_csv("short.csv", index=False)
    assert "does not remember" in run("report lda.sktopic short.csv", status=1).err


def test_a_model_from_python_remembers_until_it_is_fitted_on_other_texts(run, survey):
    table = read_corpus("survey.csv", text_column="answer")
    model = sktopic.LDA(3, max_iter=20, random_state=0).fit(table[::2])
    sktopic.save(model, "new.sktopic")
    assert shares(run, "new.sktopic survey.csv") == expected(survey["Answer"])
    sktopic.save(model.fit(survey["text"].tolist()), "new.sktopic")
    assert shares(run, "new.sktopic survey.csv") == expected(survey["text"])
