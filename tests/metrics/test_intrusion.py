from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from planted import plant

from sktopic.metrics import score_intrusion, write_topic_intrusion, write_word_intrusion

DATA = Path(__file__).parents[1] / "data"
KEY, ANSWERS = DATA / "intrusion-1.key.csv", (DATA / "intrusion-1.csv").read_text("utf-8")
TOPICS = [[f"{letter}{i}" for i in range(6)] for letter in "uvwxyz"]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def odd_one_out(row):
    initials = [row[letter][0] for letter in "ABCDEF"]
    return "ABCDEF"[[initials.count(initial) for initial in initials].index(1)]


def test_word_intrusion_from_writing_to_scoring(tmp_path):
    key = write_word_intrusion(TOPICS, tmp_path / "q.csv", random_state=0)
    sheet = read(tmp_path / "q.csv")
    assert sheet.columns.tolist() == ["question", *"ABCDEF", "answer"]
    sheet["answer"] = sheet.apply(odd_one_out, axis=1)
    assert sheet["answer"].nunique() > 1
    sheet.to_csv(tmp_path / "right.csv", index=False)
    about_u = sheet[list("ABCDEF")].apply(lambda row: row.str.startswith("u").sum() == 5, axis=1)
    sheet.loc[about_u, "answer"] = "u0"
    sheet[::-1].to_csv(tmp_path / "one_wrong.csv", index=False)

    assert score_intrusion(tmp_path / "right.csv", key) == 1
    both = [tmp_path / "right.csv", tmp_path / "one_wrong.csv"]
    assert score_intrusion(both, key) == 11 / 12
    assert_array_equal(score_intrusion(both, key, average=False), [0.5, 1, 1, 1, 1, 1])


def test_an_intruder_is_improbable_here_and_a_top_word_elsewhere(tmp_path):
    corpus = plant(n_topics=8, n_words=100)
    key = read(write_word_intrusion(corpus.phi, tmp_path / "q.csv", vocabulary=corpus.words))
    sheet, ranks = read(tmp_path / "q.csv").set_index("question"), (-corpus.phi).argsort().argsort()
    for row in key.itertuples():
        word = corpus.words.index(sheet.loc[row.question, row.intruder])
        assert ranks[int(row.topic), word] > 25
        assert ranks[:, word].min() < 10


def test_topic_intrusion(tmp_path):
    theta = np.random.default_rng(0).dirichlet(np.ones(6), 10)
    theta[3] = 1 / 6
    texts = [f"document {i}\nand more" for i in range(9)] + [""]
    key = write_topic_intrusion(TOPICS, theta, texts, tmp_path / "q.csv", top_n=1, n_characters=14)
    sheet, truth = read(tmp_path / "q.csv").set_index("question"), read(key)
    assert truth["document"].tolist() == list("01245678")
    for row in truth.itertuples():
        question, ranked = sheet.loc[row.question], np.argsort(-theta[int(row.document)])
        assert question["document"] == f"document {row.document} and"
        assert set(question[list("ABCD")].drop(row.intruder)) == {TOPICS[k][0] for k in ranked[:3]}
    sheet.assign(answer=truth.set_index("question")["intruder"]).to_csv(tmp_path / "a.csv")
    assert score_intrusion(tmp_path / "a.csv", key) == 1


def test_the_same_seed_gives_the_same_sheet_and_nothing_is_overwritten(tmp_path):
    for name in "ab":
        write_word_intrusion(TOPICS, tmp_path / f"{name}.csv", random_state=1)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    with pytest.raises(FileExistsError):
        write_word_intrusion(TOPICS, tmp_path / "a.csv")


def test_no_cell_is_a_formula(tmp_path):
    topics = [["=1+1", "+x", " @y"], ["-z", "a;=b", 'c"d']]
    key = write_word_intrusion(topics, tmp_path / "q.csv", top_n=3)
    sheet = read(tmp_path / "q.csv")
    assert set(sheet[list("ABCD")].to_numpy().ravel()) == {
        "'=1+1",
        "'+x",
        "' @y",
        "'-z",
        "a;'=b",
        'c"d',
    }
    sheet.assign(answer=[sheet.loc[i, "A"] for i in (0, 1)]).to_csv(tmp_path / "a.csv")
    assert score_intrusion(tmp_path / "a.csv", key) == (read(key)["intruder"] == "A").mean()


@pytest.mark.parametrize(
    "content",
    [
        ANSWERS.encode(),
        ANSWERS.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ANSWERS.replace(",", "\t").encode("utf-16"),
        f"sep=;\nMy answers;;;;\n;;;;\n{ANSWERS.replace(',', ';')}".encode("utf-8-sig"),
        ANSWERS.replace("question", " Question ").replace("B\n", " b\n\n").encode(),
    ],
)
def test_sheets_of_format_1_as_people_save_them(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    assert_array_equal(score_intrusion(tmp_path / "a.csv", KEY, average=False), [0, 1])


def test_blank_answers_are_reported(tmp_path):
    (tmp_path / "a.csv").write_text(ANSWERS.replace(",B\n", "\n"), "utf-8")
    with pytest.warns(UserWarning, match="1 question"):
        assert score_intrusion(tmp_path / "a.csv", KEY) == 1
    with pytest.raises(ValueError, match="Nobody answered question q2"):
        score_intrusion(tmp_path / "a.csv", KEY, average=False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",B\n", ",D\n", "line 3: the answer 'D'"),
        (",B\n", ",B,C\n", "line 3: there are more cells"),
        ("q2-0a1b2c", "q2-ffffff", "line 3: .* is not in"),
        ("q2", "q1", "repeated"),
        ("answer", "reply", "column named 'answer'"),
    ],
)
def test_mistakes_in_a_sheet(tmp_path, old, new, message):
    (tmp_path / "a.csv").write_text(ANSWERS.replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=message):
        score_intrusion(tmp_path / "a.csv", KEY)


def test_too_few_topics(tmp_path):
    with pytest.raises(ValueError, match="no other topic"):
        write_word_intrusion([TOPICS[0], TOPICS[0]], tmp_path / "q.csv")
    with pytest.raises(ValueError, match="four topics"):
        write_topic_intrusion(TOPICS[:3], np.eye(3), list("abc"), tmp_path / "q.csv")
    assert not list(tmp_path.iterdir())
