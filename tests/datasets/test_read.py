import csv
import gzip
import io
import json
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from sktopic import LDA
from sktopic.datasets import read_corpus

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ROWS = [
    ["id", "text", "label", "year"],
    ["007", "The café’s coffee, sadly; was “cold”", "NA", 2019],
    ["008", 'She said "never again"\nand left', "null", 2020],
    ["009", "", "food", 2021],
    ["010", "NA", "food", 2022],
]
TABLE = pd.DataFrame(ROWS[1:], columns=ROWS[0])
RECORDS = TABLE.to_dict("records")


def as_csv(rows=ROWS, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return stream.getvalue()


def as_xlsx(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(stream)
    return stream.getvalue()


def with_part(workbook, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(stream, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet2" in name else old.read(name))
    return stream.getvalue()


@pytest.fixture(params=["whole", "chunks"])
def read(request, tmp_path, monkeypatch):
    """Read a file whole, or in chunks from small blocks: every check holds for both."""

    def write_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if request.param == "whole":
            return read_corpus(path, **options)
        is_small = len(content) < 1000
        monkeypatch.setattr("sktopic._files.content.BLOCK", 7 if is_small else 2**16)
        size = 1 if is_small else 500
        return pd.concat(read_corpus(path, chunk_size=size, **options))

    return write_and_read


UNTIDY = [
    ["Customer survey, spring"],
    [],
    [" ID", "Text ", "LABEL", "Year"],
    ROWS[1],
    [""] * 4,
    *ROWS[2:],
    [],
]
SAME_TABLE = {
    "clean.csv": as_csv(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "utf16.csv": as_csv().encode("utf-16"),
    "windows.CSV": as_csv(delimiter=";").replace("\n", "\r\n"),
    "declared.csv": "sep=;\n" + as_csv(delimiter=";"),
    "mac.csv": as_csv().replace("\n", "\r"),
    "quoted.csv": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "bars.csv": as_csv(delimiter="|"),
    "untidy.csv": as_csv(UNTIDY),
    "untidy-semicolons.csv": as_csv(UNTIDY, delimiter=";"),
    "padded.csv": as_csv(
        [["Survey", "", "", "", ""], ["Date:", "1 May", "", "", ""], *([*r, ""] for r in ROWS)]
    ),
    "synonym.csv": as_csv().replace("text", "Comments"),
    "question.csv": as_csv().replace("text", "What did you think of the place?"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "excel-unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "clean.xlsx": as_xlsx(data=ROWS),
    "untidy.xlsx": as_xlsx(data=[[None, *row] for row in UNTIDY]),
    "wrong-size.xlsx": with_part(as_xlsx(data=ROWS), lambda xml: xml.replace(b"A1:D5", b"A1:A1")),
    "records.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lists.json": json.dumps(TABLE.to_dict("list")),
    "pandas.json": TABLE.to_json(),
    "split.json": TABLE.to_json(orient="split"),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).replace('"text"', '"Text"', 1),
    "lines.json": "\r\n".join(map(json.dumps, RECORDS)),
    "table.parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", SAME_TABLE)
def test_files_as_people_save_them(read, name, zipped):
    content = SAME_TABLE[name]
    if zipped:
        name, content = (
            f"{name}.gz",
            gzip.compress(content.encode() if isinstance(content, str) else content),
        )
    assert_frame_equal(read(name, content), TABLE)


CELLS = st.text('ab ,;|\t"\n\u2028é', max_size=12).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;|"))
def test_whatever_csv_writes_comes_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(as_csv([("text", "note"), *rows], delimiter=delimiter).encode())
    assert list(read_corpus(path).itertuples(index=False, name=None)) == [
        (a, b.strip()) for a, b in rows
    ]


def test_a_cell_of_a_megabyte_and_a_fit(read):
    limit, long = csv.field_size_limit(), "many words,\n" * 100_000
    corpus = read("a.csv", as_csv([["text", "id"], [long, 1], ["few words", 2]]))
    assert corpus["text"].tolist() == [long, "few words"]
    assert csv.field_size_limit() == limit
    assert LDA(2, max_iter=1).fit_transform(corpus).shape == (2, 2)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nslow, dear\nfine; good\n", ["slow, dear", "fine; good"]),
        ("a.csv", "Opinion\nslow, dear\nfine\nvery good\n", ["slow, dear", "fine", "very good"]),
        ("a.csv", 'Survey\n\ntext\n"two\nlines"\n007\n', ["two\nlines", "007"]),
        ("a.tsv", 'text\tn\n"Go," he said\t1\n"open\t2\n', ['"Go," he said', '"open']),
        (
            "a.txt",
            "one, two\r\nthree\u2028four\x0cfive\r\n\r\n",
            ["one, two", "three\u2028four\x0cfive"],
        ),
        ("a.csv", "Headline\nRates rise\nReview\nA storm\n", ["Rates rise", "Review", "A storm"]),
        (
            "a.csv",
            "Opinion,\nIt was slow,\nIt was dear,check\nIt was fine,\n",
            ["It was slow", "It was dear", "It was fine"],
        ),
        (
            "a.csv",
            "Type,Opinion\nmail,It was slow\npost,It was dear\n",
            ["It was slow", "It was dear"],
        ),
        (
            "a.csv",
            ",headline\na,Rates rise again\nb,A storm hits\n",
            ["Rates rise again", "A storm hits"],
        ),
        ("a.csv", "Survey results, spring 2024\nid,text\n1,slow\n", ["slow"]),
        ("a.csv", "Exported:,today\nID,Opinion\n1,It was slow\n", ["It was slow"]),
        ("a.csv", "ID,Please tell us what you think of it\nR1,It was slow\n", ["It was slow"]),
        ("a.txt", "No\tOpinion\n1\tIt was slow\n2\tIt was dear\n", ["It was slow", "It was dear"]),
        (
            "a.json",
            '{"title": "Survey", "responses": ["It was slow", "Dear"]}',
            ["It was slow", "Dear"],
        ),
        ("a.csv", as_csv(ROWS[1:]), TABLE["text"].tolist()),
        ("a.csv", "date,tweet\nMon Apr 06 22:19 PDT,so tired\n", ["so tired"]),
        ("a.json", '["one", null]', ["one", ""]),
        ("a.json", '{"a": "one", "b": "two"}', ["one", "two"]),
        ("a.json", '{"a": {"text": "one"}, "b": {"text": 2}}', ["one", "2"]),
        ("a.jsonl", '{"text": ["New York", "x"]}', [["New York", "x"]]),
        (
            "a.csv",
            "title,abstract\nOn the cats of Rome,We count all the cats of Rome\n",
            ["On the cats of Rome. We count all the cats of Rome"],
        ),
    ],
)
def test_texts(read, name, content, texts):
    assert read(name, content)["text"].tolist() == texts


def test_types_and_names_of_other_columns(read):
    corpus = read(
        "a.csv",
        ",Text,n,x,version,X,links\n0,a,9007199254740993,1.5,1.1,q,\"['b', 2]\"\n1,b,,2,1.10,,\n",
    )
    assert corpus.columns.tolist() == ["column 1", "text", "n", "x", "version", "x.1", "links"]
    assert corpus.iloc[0].tolist() == [0, "a", 9007199254740993, 1.5, "1.1", "q", ["b", 2]]
    assert corpus.isna().sum().sum() == 2


def test_options(read):
    two = "text,Reply\none two three,four five six\n"
    assert read("a.csv", two, text_column="reply").iloc[0].to_dict() == {
        "text.1": "one two three",
        "text": "four five six",
    }
    assert_frame_equal(read("a.csv", as_csv(ROWS[1:]), column_names=ROWS[0]), TABLE)
    assert_frame_equal(read("a.dat", as_csv(delimiter="^"), delimiter="^"), TABLE)
    assert (
        read("a.csv", "text\nžluťoučký".encode("cp1250"), encoding="cp1250")["text"][0]
        == "žluťoučký"
    )
    assert read("a.csv", "a,b\n2019,text\n1,x\n", header_row=2).columns.tolist() == ["2019", "text"]
    assert len(read("a.csv", two, format="lines")) == 2
    assert_frame_equal(read("a.xlsx", as_xlsx(a=[["text"], ["x"]], b=ROWS), sheet="b"), TABLE)


@pytest.mark.parametrize(
    ("name", "content", "message", "n_rows"),
    [
        ("a.txt", "one\n\ntwo\n", "line 2", 2),
        ("a.tsv", 'text\tn\n"open\t1\nshut"\t2\n', "line 3", 2),
        ("a.xlsx", as_xlsx(notes=[["Made in May"]], data=ROWS), "only 'data'", 4),
        ("a.xlsx", as_xlsx(data=[["id", "text"], [1, "=A1"]]), "never calculated", 1),
    ],
    ids=["blank line", "quotes", "sheets", "formula"],
)
def test_nothing_is_left_out_silently(read, name, content, message, n_rows):
    with pytest.warns(UserWarning, match=message):
        assert len(read(name, content)) == n_rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,text\n1,"two\nlines"\n2,one, two\n', "line 4: there are 3 cells"),
        ("a.csv", "id,text\n1,one\ntwo\n3,three\n", "line 3: there are 1 cells"),
        ("a.csv", 'id,text\n1,one\n2,"open\n3,three\n', "line 3: a quotation mark"),
        (
            "a.csv",
            "likes,dislikes\nthe good food,the long wait\n",
            "'likes', 'dislikes'.*text_column=",
        ),
        ("a.csv", "a,b\n1,2\n", "plainly the text"),
        ("a.csv", "text,Text\na,b\n", "2 columns named 'text'"),
        ("a.json", '[["It was slow", "bad"]]', "neither an object"),
        ("a.csv", "", "no documents"),
        ("a.csv", "id,text\n", "no documents"),
        ("a.csv.gz", gzip.compress(as_csv().encode())[:-20], "cut off"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \n', "line 3"),
        ("a.jsonl", '{"text": "a"}\n3\n', "line 2"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "twice"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', "line 3"),
        ("a.json", "[" * 100_000, "line 1: a cell is nested more than 100 levels"),
        ("a.json", '[{"text": {"en": "a"}}]', "holds a dict"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several lists"),
        ("a.xlsx", as_xlsx(a=ROWS, b=ROWS), "sheet="),
        ("a.xlsx", as_xlsx(a=ROWS)[:2000], "damaged"),
        (
            "a.xlsx",
            with_part(
                as_xlsx(a=ROWS), lambda xml: xml.replace(b'row r="5"', b'row r="5000000000"')
            ),
            "damaged",
        ),
        ("a.xlsx", "text\na", "not an xlsx"),
        ("a.parquet", TABLE.to_parquet()[:-30], "not a sound Parquet"),
        ("a.pdf", b"%PDF-1.4", "PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_errors_name_the_place_and_the_cure(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


BIG = [["text"]] + [["x" * 30_000]] * 50


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(as_csv(BIG).encode())),
        ("a.xlsx", with_part(as_xlsx(a=BIG[:2]), lambda xml: xml + b" " * 2_000_000)),
        ("a.parquet", pd.DataFrame(BIG[1:], columns=["text"]).to_parquet()),
        ("a.jsonl", "".join(f'{{"text": "a", "k{i}": 1}}\n' for i in range(400))),
        ("a.ldac", "1 0:400000"),
    ],
    ids=["gzip", "xlsx", "parquet", "sparse keys", "ldac"],
)
def test_expansion_has_an_adjustable_limit(read, name, content):
    with pytest.raises(ValueError, match="max_expanded_bytes"):
        read(name, content, max_expanded_bytes=1_000_000, vocabulary=["cat"])
    assert len(read(name, content, vocabulary=["cat"]))


@pytest.mark.parametrize(
    ("name", "vocabulary", "content"),
    [
        ("news.ldac", "news.vocab", "2 0:2 2:1\n0\n1 1:1\n"),
        ("news.dat", "vocab.txt", "3 0:2 2:1\r\n0\r\n1 1:1"),
        ("docword.news.txt", "vocab.news.txt", "3\n3\n3\n1 1 2\n3 2 1\n1 3 1\n"),
    ],
)
def test_bags_of_words(read, tmp_path, name, vocabulary, content):
    with pytest.raises(ValueError, match="vocabulary="):
        read(name, content)
    (tmp_path / vocabulary).write_bytes("cat\r\nNA\r\ncafé\r\n".encode())
    assert read(name, content)["text"].tolist() == ["cat cat café", "", "NA"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ldac", "1 0:1\n1 5:1\n", "line 2: a number is out of range"),
        ("a.ldac", "1 0:1\n5 0:1\n", "line 2: the length"),
        ("a.ldac", "1 0:1\n1 0:-1\n", "line 2: expected"),
        ("a.ldac", "1 0:999999999999999\n", "max_expanded_bytes"),
        ("a.uci", "1\n1\n2\n1 1 1\n", "promises 2"),
        ("a.uci", "1\n1\n1\n0 1 1\n", "line 4: a number is out of range"),
        ("a.uci", "999999999999\n1\n1\n1 1 1\n", "max_expanded_bytes"),
        ("a.uci", "1\n", "line 2"),
    ],
)
def test_broken_bags_of_words(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content, vocabulary=["cat"])


def test_a_folder(tmp_path):
    files = {
        "pets/b.txt": "Café cats\r\npurr".encode(),
        "pets/old/a.txt.gz": gzip.compress(b"Dogs"),
        "money/10234": "Loans".encode("utf-16"),
        "money/empty.md": b"",
        "money/.DS_Store": b"\0",
        ".git/config": b"x",
        "scan.pdf": b"%PDF",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with pytest.warns(UserWarning, match=re.escape("['scan.pdf']")):
        corpus = read_corpus(str(tmp_path))
    assert corpus.to_dict("list") == {
        "id": ["money/10234", "money/empty.md", "pets/b.txt", "pets/old/a.txt.gz"],
        "text": ["Loans", "", "Café cats\npurr", "Dogs"],
        "label": ["money", "money", "pets", "pets"],
    }
    assert read_corpus(tmp_path / "money").columns.tolist() == ["id", "text"]
    with pytest.raises(FileNotFoundError):
        read_corpus(tmp_path / "absent")


def test_an_octis_folder(tmp_path):
    (tmp_path / "corpus.tsv").write_text('"a b\ttrain\tNA\nc\ttest\tx\n', encoding="utf-8")
    expected = {"text": ['"a b', "c"], "split": ["train", "test"], "label": ["NA", "x"]}
    assert read_corpus(tmp_path).to_dict("list") == expected
    (tmp_path / "corpus.tsv").write_text("a\ttrain\nb\n", encoding="utf-8")
    with pytest.raises(ValueError, match="line 2"):
        read_corpus(tmp_path)


def test_real_raw_text(shared):
    corpus = read_corpus(shared / "data/raw/bbc.jsonl.gz")
    assert (len(corpus), corpus["label"].nunique()) == (2225, 5)


@pytest.mark.parametrize("chunk_size", [None, 1])
def test_the_id_column_can_be_named(tmp_path, chunk_size):
    path = tmp_path / "papers.csv"
    path.write_text(
        "ID,Full Title,Gist\n1,On cats and dogs,Cats purr all day\n2,B,Dogs bark a lot\n",
        encoding="utf-8",
    )
    read = read_corpus(path, id_column="full_title", chunk_size=chunk_size)
    assert (pd.concat(read) if chunk_size else read).to_dict("list") == {
        "id.1": [1, 2],
        "id": ["On cats and dogs", "B"],
        "text": ["Cats purr all day", "Dogs bark a lot"],
    }
    with pytest.raises(ValueError, match=r"no columns? named 'doi'.*'Full Title'"):
        read_corpus(path, id_column="doi", chunk_size=chunk_size)
    with pytest.raises(ValueError, match="'gist' is the text"):
        read_corpus(path, id_column="gist", text_column="Gist", chunk_size=chunk_size)


def test_a_workbooks_escapes_are_undone(tmp_path):
    cells = ["a_x000B_b_x000D_\nc", "_x000D_", "_xD83D__xDE00_ _xD83D_"]
    pd.DataFrame({"text": cells}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read_corpus(tmp_path / "a.xlsx")["text"].tolist() == ["a\vb\nc", "😀 \ufffd"]
