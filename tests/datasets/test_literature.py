"""Exports of literature databases. All records are made up."""

import gzip
import io
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from sktopic.datasets import read_corpus

RIS = """\
Record #1 of 3
Provider: Example & Sons, Ltd.
Content: text/plain; charset="UTF-8"

TY  -  JOUR
ID  - 11
AU  - Müller, Jo
AU  - Roe, Rob
TI  - Bees on
  farms
T2  - Journal of Examples
PY  - 2020/05/01/
AB  - We counted 50% of the bees
on forty farms.
AB  - Most were wild. © 2020 Elsevier Ltd. All rights reserved.
N2  - We counted 50% of the bees on forty farms.
KW  - bees
land use
DO  - https://doi.org/10.1000/a_1
ER  -
Link to the Ovid Full Text or citation: https://example.org/1

2.
TY - CHAP
AN - 12
T1 - Does soil breathe?
JO - Soil
Y1 - 1999//
N2 - [No abstract available]
TY  - JOUR
ID  - 13
TI  - Fish
N2  - They moved upstream.
"""
BIBTEX = r"""% Encoding: UTF-8
@String{ joe = "Journal of" }
@preamble{ "\newcommand{\noop}[1]{}" }
% @article{0,
%   title = {Withdrawn},
% }
@ARTICLE{ 11,
  AUTHOR = {M{\"u}ller, Jo and Roe,
     Rob},
  % checked in May
  Title = {{Bees} on \emph{farms}},
  Journal = JOE # { Examples},
  Year = 2020, month = may,
  Abstract = {{We counted 50% of the bees
    on forty farms. Most were wild. {\copyright} 2020 Elsevier Ltd. All rights reserved.}},
  keywords = "bees",
  keywords = "land use",
  DOI = {10.1000/a\_1},
}@incollection(12, title = "Does soil breathe?", booktitle = {Soil}, date = {1999-04},
  abstract = {[No abstract available]})
@Comment{jabref-meta: databaseType:bibtex;}
@misc{13,
  title = {Fish},
  abstract = {They moved upstream.}
"""
PUBMED = """\

PMID- 11
OWN - NLM
DP  - 2020 May 1
TI  - Bees on
      farms
LID - S0000-0000(20)00000-0 [pii]
LID - 10.1000/a_1 [doi]
AB  - We counted 50% of the bees
      on forty farms. Most were wild.
CI  - Copyright © 2020 Elsevier Ltd.
FAU - Müller, Jo
AU  - Müller J
AD  - Somewhere
      far away.
FAU - Roe, Rob
AU  - Roe R
TA  - J Ex
JT  - Journal of Examples
MH  - Animals
OT  - bees
OT  - land use
SO  - J Ex. 2020 May 1;1(1):1.

PMID- 12
DP  - 1999
TI  - Does soil breathe?
BTI - Soil

PMID- 13
TI  - Fish
AB  - They moved upstream."""
WOS = """\
FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Muller, J
   Roe, R
AF Müller, Jo
   Roe, Rob
TI Bees on
   farms
SO Journal of Examples
DE bees; land
   use
ID POLLEN
AB We counted 50% of the bees on forty farms.
   Most were wild. (C) 2020 Elsevier Ltd. All rights reserved.
CR Doe J, 1990, NATURE, V1, P1
   Poe E, 1991, NATURE, V2, P2
PY 2020
DI 10.1000/a_1
UT 11
DA 2024-01-01
ER

EF
\ufeffFN Clarivate Analytics Web of Science
VR 1.0
PT B
TI Does soil breathe?
SO Soil
EA MAY 1999
UT 12
ER

PT J
TI Fish
AB They moved upstream.
UT 13
"""
ABSTRACT = "We counted 50% of the bees on forty farms. Most were wild."
EXPECTED = pd.DataFrame(
    {
        "id": ["11", "12", "13"],
        "text": [f"Bees on farms. {ABSTRACT}", "Does soil breathe?", "Fish. They moved upstream."],
        "year": pd.array([2020, 1999, None]),
        "source": ["Journal of Examples", "Soil", None],
        "title": ["Bees on farms", "Does soil breathe?", "Fish"],
        "authors": ["Müller, Jo; Roe, Rob", None, None],
        "keywords": ["bees; land use", None, None],
        "doi": ["10.1000/a_1", None, None],
    }
)
TABS = (
    "PT\tAF\tTI\tSO\tDE\tID\tAB\tPY\tDI\tUT\n"
    "J\tMüller, Jo; Roe, Rob\tBees on farms\tJournal of Examples\tbees; land use\tPOLLEN\t"
    f"{ABSTRACT}\t2020\t10.1000/a_1\t11\t\n"
    "B\t\tDoes soil breathe?\tSoil\t\t\t\t1999\t\t12\t\n"
    "J\t\tFish\t\t\t\tThey moved upstream.\t\t\t13\t\n"
)
ENDNOTE = """\
%0 Journal Article
%M 11
%A Müller, Jo
%A Roe, Rob
%T Bees on farms
%J Journal of Examples
%D 2020
%K bees
land use
%X We counted 50% of the bees
on forty farms. Most were wild. © 2020 Elsevier Ltd.
%R 10.1000/a_1
%~ A database

%0 Book Section
%T Does soil breathe?
%B Soil
%D 1999
%M 12

%0 Generic
%T Fish
%X They moved upstream.
%M 13
"""
EXPORTS = {
    "a.enw": (ENDNOTE, "endnote"),
    "a.ris": (RIS, "ris"),
    "a.BIB": (BIBTEX, "bibtex"),
    "a.nbib": (PUBMED, "pubmed"),
    "a.ciw": (WOS, "wos"),
    "a.tsv": (TABS, "wos"),
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(path, **options)

    return write_and_read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_records_however_it_comes(read, name):
    content, format = EXPORTS[name]
    windows = content.replace("\n", "\r\n")
    for corpus in (
        read(name, content),
        read("savedrecs.txt", windows.encode("utf-8-sig")),
        read("misnamed.ris", windows.encode("utf-16")),
        read("export.gz", gzip.compress(content.encode())),
        read("a.csv", content, format=format),
        read(name, content.replace("\ufeff", "").encode("cp1252"), encoding="cp1252"),
    ):
        assert_frame_equal(corpus.drop(columns="pt", errors="ignore"), EXPECTED)
        assert corpus.attrs["headings"]["text"] == "title and abstract"
    assert_frame_equal(pd.concat(read(name, content, chunk_size=2)), corpus)


def test_web_of_science_tables(read):
    table = pd.read_csv(io.StringIO(TABS), sep="\t", index_col=False).assign(TC=[5, 0, 12])
    names = {"TI": "Article Title", "AB": "Abstract", "UT": "UT (Unique WOS ID)"}
    table.rename(columns=names).to_excel(workbook := io.BytesIO(), index=False)
    for name, content in ("a.xlsx", workbook.getvalue()), ("a.csv", table.to_csv(index=False)):
        corpus = read(name, content)
        assert_frame_equal(corpus[EXPECTED.columns], EXPECTED)
        assert corpus["tc"].tolist() == [5, 0, 12]
    quoted = read("a.txt", TABS.replace("Fish", '"Fish') + TABS.replace("Fish", '"A ""fish"""'))
    assert quoted["title"][2::3].tolist() == ['"Fish', 'A "fish"']
    plain = read("a.tsv", TABS, text_column="AB")
    assert (plain["text"][0], plain["ti"][0]) == (ABSTRACT, "Bees on farms")


@pytest.mark.parametrize("name", ["a.ris", "a.nbib", "a.ciw"])
def test_tags_survive_a_word_processor(read, name):
    content = EXPORTS[name][0].replace("AB  - ", "AB\xa0 – ").replace("\nAB We", "\nAB\xa0We")
    assert_frame_equal(read(name, content), EXPECTED)


def test_the_text_may_be_one_field(read):
    assert read("a.txt", RIS, text_column="Title")["text"].tolist() == EXPECTED["title"].tolist()
    assert read("a.txt", RIS, text_column="abstract")["text"][:2].tolist() == [ABSTRACT, ""]
    assert_frame_equal(read("a.txt", RIS, text_column="text"), EXPECTED)


def test_ids_are_distinct_or_absent_and_years_always_numeric(read):
    keys = ["a", "a", "a#2", 'O"Neil,T2019']
    corpus = read("a.bib", "".join(f"@commentary{{{key},\ntitle={{T}}}}\n" for key in keys))
    assert corpus["id"].tolist() == ["a", "a#3", "a#2", "ONeilT2019"]
    assert corpus["year"].dtype == "Int64"
    corpus = read("a.bib", "@book{\n title={One}}\n@book{b, title={Two}}")
    assert (corpus["text"].tolist(), "id" in corpus) == (["One", "Two"], False)
    eric = "OWN - ERIC\nTI  - One\nOID - EJ1\n\nOWN - ERIC\nTI  - Two\nOID - EJ2\n"
    assert read("a.txt", eric)["id"].tolist() == ["EJ1", "EJ2"]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Caf\'e na\"{\i}ve \v{C}ech {\c c}a Stra\ss e {\o}l", "Café naïve Čech ça Straße øl"),
        (r"R\&D & 5\% or 6% of $5 and $6, #1", "R&D & 5% or 6% of $5 and $6, #1"),
        (r"CO$_{2}$ and $\alpha$-helix, 1--2~m", "CO2 and α-helix, 1–2 m"),
        (r"\textit{E. coli} {\bf grows}\cite{doe} \unknown{fast}", "E. coli grows fast"),
        (r"\href{https://example.org}{Here} \input{a} \frac{x}{2}", "Here a x2"),
        ("write to me@example.org (please)", "write to me@example.org (please)"),
    ],
)
def test_latex_becomes_text(read, latex, text):
    assert read("a.bib", f"@misc{{a, abstract = {{{latex}}}}}")["text"][0] == text


@pytest.mark.parametrize(
    ("tail", "is_cut"),
    [
        ("© 2020, The Author(s), under exclusive licence to Springer Nature B.V.", True),
        ("© The Author(s) 2021.", True),
        ("Copyright © 2019 John Wiley & Sons, Ltd.", True),
        ("Crown Copyright (C) 2010 Published by Elsevier Ltd. All rights reserved.", True),
        ("(c) 2007 Elsevier B.V.", True),
        ("(PsycInfo Database Record (c) 2021 APA, all rights reserved)", True),
        ("This article is protected by copyright. All rights reserved.", True),
        ("(c) 2019 was drier than the others.", False),
        ("Copyright law hinders it, and the © sign most of all.", False),
        ("We used Matlab© for it.", False),
        ("No abstract art was harmed.", False),
        ("© 2020 Elsevier." + " A long abstract in another language follows." * 9, False),
    ],
)
def test_only_a_publishers_notice_is_cut(read, tail, is_cut):
    corpus = read("a.ris", f"TY  - JOUR\nAB  - Bees fly. {tail}\nER  - ")
    assert corpus["text"][0] == ("Bees fly." if is_cut else f"Bees fly. {tail}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ris", RIS.replace("TY - CHAP\n", ""), "line 24: .*first line, TY"),
        ("a.nbib", PUBMED.replace("PMID- 12\n", ""), "line 26: .*first line, PMID"),
        ("a.txt", WOS.replace("PT B\n", ""), "line 27: .*first line, PT"),
        ("a.txt", TABS.replace("They moved", "They\nmoved"), "line 4: there are 7 cells"),
        ("a.bib", BIBTEX.replace("{Bees}", "{Bees"), "line 7: .*broken"),
        ("a.bib", BIBTEX.replace("{Bees}", "Bees}"), "line 11: .*brace too many"),
        ("a.bib", BIBTEX.replace("{Fish}", "{Fi}sh"), "line 23: .*braces"),
        ("a.bib", BIBTEX.replace("{Fish},", "{Fish}"), "line 23: .*comma"),
        ("a.bib", BIBTEX.replace("@misc", "misc"), "line 22: .*outside any entry"),
        ("a.bib", BIBTEX[:-10], "line 22: .*end of file"),
        ("a.bib", "Some notes\n", "no records"),
        ("a.ris", "", "no records"),
    ],
    ids=range(12),
)
def test_a_broken_record_is_an_error_with_its_line(read, name, content, message):
    with pytest.raises(ValueError, match=f"{re.escape(name)}.*{message}"):
        read(name, content)


def test_abbreviations_cannot_expand_without_limit(read):
    strings = "".join(f"@string{{s{i + 1} = s{i} # s{i}}}\n" for i in range(60))
    with pytest.raises(ValueError, match="max_expanded_bytes"):
        read("a.bib", strings, max_expanded_bytes=10_000)


@pytest.mark.parametrize(
    "content",
    [
        "TY - thanks a lot\nAB - was here\nGreat food\nSlow service\n",
        "PT A\nwas the best part\nTI calculators are dear\nER visits take hours\n",
        "@anna (my friend) said so\n@bob {hugs}\nthe title = {none}\n",
        "1. Bees are good, see PMID: 11\n2. So is soil, see PMID: 12\n",
        "RT Great news\nRT Bad news\nRT No news\nRT Old news\n",
        "x = [1, 2]\nis a list\n",
        "PMID- 123\nis a paper that I liked\nand so is the next\n",
        "A record looks like this\nTY  - JOUR\nTI  - Bees\nER  -\nand nothing else\n",
        "Cite us as\n@misc{a,\n title = {Bees},\n}\nThank you\n",
    ],
)
def test_other_text_is_no_export(read, content):
    assert read("a.txt", content)["text"].tolist() == list(map(str.strip, content.splitlines()))


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        ("1. Bees. 2020;5:1.\n\nOn farms.\n\nPMID: 11 [Indexed]\n\n\n2. Soil. 1999.\n", "PubMed"),
        ("1: Roe R. On farms. Bees.\n2020. PMID: 11.\n\n2: Doe J. Soil. PMID: 12.\n", "PubMed"),
        ('<?xml version="1.0" ?>\n<!DOCTYPE a>\n<PubmedArticleSet>\n<PubmedArticle>', "PubMed"),
        ("Scopus\nEXPORT DATE: 1 May 2024\n\nRoe R.\nOn farms\nSOURCE: Scopus\n", "CSV or RIS"),
        ('<?xml version="1.0"?><xml><records><record>', "RIS"),
        ("RT Journal Article\nA1 Roe, Rob\nT1 On farms\nYR 2020\n", "RIS"),
    ],
    ids=range(6),
)
def test_an_export_that_cannot_be_read_names_one_that_can(read, tmp_path, content, choice):
    with pytest.raises(ValueError, match=f"a.txt holds .* choose .*{choice}"):
        read("a.txt", content.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.raises(ValueError, match=f"a.txt holds .* choose .*{choice}"):
        read_corpus(tmp_path)
    assert read_corpus(tmp_path, format="folder")["id"].tolist() == ["a.txt"]


def test_a_folder_of_exports_is_one_corpus(tmp_path):
    (tmp_path / "old").mkdir()
    for name, content in {"1.txt": WOS, "2.txt": TABS, "old/3.ris": RIS, "notes.txt": "Hi"}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.warns(UserWarning, match=r"not literature exports, such as \['notes.txt'\]"):
        corpus, chunks = read_corpus(tmp_path), read_corpus(tmp_path, chunk_size=4)
    assert corpus["text"].tolist() == EXPECTED["text"].tolist() * 3
    assert corpus["file"][::3].tolist() == ["1.txt", "2.txt", "old/3.ris"]
    assert corpus["label"].dropna().to_dict() == {6: "old", 7: "old", 8: "old"}
    assert corpus["id"].is_unique
    assert_frame_equal(pd.concat(chunks), corpus)

    (tmp_path / "1.txt").write_bytes(WOS.encode("cp1252", "ignore"))
    (tmp_path / "notes.txt").unlink()
    with pytest.raises(ValueError, match=r"1\.txt, line 6: .*encoding="):
        read_corpus(tmp_path)


def test_a_bibliography_among_papers_is_left_out(tmp_path):
    for name, content in {"a.txt": "One", "b.txt": "Two", "references.bib": BIBTEX}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.warns(UserWarning, match="references.bib"):
        assert read_corpus(tmp_path)["text"].tolist() == ["One", "Two"]


WORDS = st.lists(
    st.sampled_from(["ER", "TY", "PT", "5%", "é", "@a", "=", ",", "#", '"']), min_size=1
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(WORDS, min_size=1, max_size=4),
    st.sampled_from(
        [
            ("TY  - JOUR\nAB  - We {}\nER  - \n", "\n  "),
            ("PMID- 1\nAB  - We {}\n\n", "\n      "),
            ("PT J\nAB We {}\nER\n", "\n   "),
            ("@article{{a,\n abstract = {{We {}}}\n}}\n", "\n "),
        ]
    ),
)
def test_no_word_or_record_is_lost_where_lines_wrap(tmp_path_factory, abstracts, layout):
    path = tmp_path_factory.getbasetemp() / "wrapped.txt"
    path.write_text("".join(layout[0].format(layout[1].join(w)) for w in abstracts), "utf-8")
    assert read_corpus(path)["text"].tolist() == [" ".join(["We", *words]) for words in abstracts]
