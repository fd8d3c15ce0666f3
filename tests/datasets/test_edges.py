import gzip

import pandas as pd
import polars as pl
import pytest

from sktopic.datasets import attach_edges, read_edges

CORPUS = {"id": [12, 7, 30], "text": ["a", "b", "c"]}


@pytest.mark.parametrize(
    "content",
    [
        b"12 7\n30  7\n",
        b"citation_id,citing_paper_id,cited_paper_id\n1,12,7\n2,30,7\n",
        b"cited_year,citedDOI,citing_year,citingDOI\n1999,7,2000,12\n1999,7,2001,30\n",
        b"source,target\n12,7.0\n30,7.0\n",
        b"# a comment, with a comma\r\n12\t7\r\n\r\n30\t7",
        "Citations\nTarget;Source\n7;12\n7;30\n".encode("utf-16"),
        gzip.compress(b'from,to,\n"12", 7,\n30,7,\n', mtime=0),
    ],
)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.filterwarnings("ignore:.*only the pairs were read")
def test_a_files_ids_match_the_tables(tmp_path, content, frame):
    (tmp_path / "edges").write_bytes(content)
    corpus = frame(CORPUS)
    linked = attach_edges(corpus, tmp_path / "edges")
    assert type(linked) is frame
    assert linked["links"].to_list() == [[7], [], [7]]
    assert "links" not in corpus.columns


def test_constraints_go_both_ways_and_to_their_own_columns(tmp_path):
    (tmp_path / "pairs").write_text("M 0 1\nC 1 2\nM 1 0\n", encoding="utf-8")
    corpus = pd.DataFrame({"text": list("abc"), "must_link": [None, [2], []]}, index=[9, 9, 3])
    corpus = attach_edges(corpus, must_link=tmp_path / "pairs")
    assert corpus["id"].tolist() == [0, 1, 2]
    assert corpus["must_link"].tolist() == [[1], [2, 0], []]
    assert corpus["cannot_link"].tolist() == [[], [2], [1]]


def test_ids_that_do_not_match_are_reported():
    with pytest.warns(UserWarning, match=r"No id matches.*\('12', '7'\).*\[12, 7, 30\]"):
        assert attach_edges(pd.DataFrame(CORPUS), [("12", "7")])["links"].tolist() == [[], [], []]
    with pytest.warns(UserWarning, match="1 of the 2 pairs"):
        assert attach_edges(pd.DataFrame(CORPUS), [(12, 7), (12, 8)])["links"][0] == [7]


def test_ids_that_look_like_a_header_or_a_comment(tmp_path):
    (tmp_path / "edges").write_text('c,d\nfrom,to\n#ai,#ml\n"#a",b\n', encoding="utf-8")
    with pytest.warns(UserWarning, match="'#ai,#ml'"):
        assert read_edges(tmp_path / "edges")["source"].tolist() == ["c", "from", "#a"]


def test_another_delimiter_inside_the_last_id(tmp_path):
    (tmp_path / "edges").write_text("source,target\na,b\nR&amp;D,b\n", "ascii")
    assert read_edges(tmp_path / "edges")["source"].tolist() == ["a", "R&amp;D"]


@pytest.mark.parametrize("header", ["row,paper,reference", "citing_name,citing_year,cited"])
def test_an_unclear_header_is_refused(tmp_path, header):
    (tmp_path / "edges").write_text(f"{header}\n1,3,4\n2,4,1\n", "ascii")
    with pytest.raises(ValueError, match=r"line 1: .* name one of them source and one target"):
        read_edges(tmp_path / "edges")


def test_titles_are_no_header(tmp_path):
    (tmp_path / "edges").write_text("Learning from data,How to read\n", "ascii")
    assert len(read_edges(tmp_path / "edges")) == 1


def test_an_empty_file_is_reported(tmp_path):
    (tmp_path / "edges").touch()
    with pytest.warns(UserWarning, match="holds no pairs"):
        assert read_edges(tmp_path / "edges").empty


def test_weights_are_not_dropped_silently(tmp_path):
    (tmp_path / "edges").write_text("007 NA 0.5\n", encoding="utf-8")
    with pytest.warns(UserWarning, match="other columns"):
        assert read_edges(tmp_path / "edges").iloc[0].tolist() == ["007", "NA"]


@pytest.mark.parametrize("content", ["1 2\n3\n", "1 2\n3 4 5\n", "M 1 2\nX 3 4\n", "1,2\n,4\n"])
def test_a_broken_line_is_named(tmp_path, content):
    (tmp_path / "edges").write_text(content, encoding="utf-8")
    with pytest.raises(ValueError, match="line 2"):
        read_edges(tmp_path / "edges")


@pytest.mark.parametrize(
    ("corpus", "edges", "message"),
    [
        (pd.DataFrame({"id": [1, 1]}), [], "2 rows have the id 1"),
        (pd.DataFrame({"id": [1, None]}), [], "Row 1 has no id"),
        (pd.DataFrame({"links": ["2 3"]}), [], "lists of ids"),
        (pd.DataFrame(CORPUS), ["ab"], "pairs of ids"),
        (["a"], [], "data frame"),
        (pd.DataFrame({"year": [1, 2], "doi": ["a", "b"]}), [("a", "b")], "id_column='doi'"),
        (pl.DataFrame({"text": ["a", "b"]}), [("a", "b")], "no column 'id'.*id_column=,"),
    ],
)
def test_bad_input(corpus, edges, message):
    with pytest.raises(ValueError, match=message):
        attach_edges(corpus, edges)
