"""``sktopic effects`` gives what `covariate_effects` does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sktopic.inspection import covariate_effects


@pytest.fixture
def table(run, corpus):
    rows = np.arange(90)
    table = corpus.assign(Party=np.array(["=left", "right"])[rows % 2], Year=2000 + rows // 9)
    table = table.assign(
        Author=rows % 15, Weight=1 + rows % 4, Day=[f"{y}-03-01" for y in table["Year"]]
    )
    table.to_csv("docs.csv", index=False)
    return table


def test_coefficients(run, table, lda):
    options = "--cluster author --weights Weight --scale theta --confidence 0.9"
    result = run(f"effects lda.sktopic docs.csv Party+year {options} --json")
    expected = covariate_effects(
        lda,
        table,
        "Party + Year",
        cluster="Author",
        weights="Weight",
        scale="theta",
        confidence=0.9,
    )
    assert list(result.json[0]) == list(expected)
    assert_allclose([row["high"] for row in result.json], expected["high"])
    assert "90 documents in 15 clusters, on the theta scale" in result.err
    assert lda.top_words(1)[0][0] in run("effects lda.sktopic docs.csv party").out


@pytest.mark.parametrize(
    ("options", "formula", "at"),
    [
        ("--at party --at Year=2001,2005", "Party+Year", {"Party": None, "Year": [2001, 2005]}),
        ("--at day=2003-01-01", "Party+Day", {"Day": ["2003-01-01"]}),
        ("--at day", "bs(Day,df=4)", "Day"),
    ],
)
def test_expected_shares(run, table, lda, options, formula, at):
    found = run(f"effects lda.sktopic docs.csv {formula} {options} --json").json
    expected = covariate_effects(lda, table, formula, at=at)
    assert_allclose([row["estimate"] for row in found], expected["estimate"])


@pytest.mark.parametrize("name", ["e.csv", "e.xlsx"])
def test_files(run, table, name):
    for _ in range(2):  # the second time over its own output
        run(
            f"effects lda.sktopic docs.csv party+year --at year --at party -o {name} --figure e.png"
        )
    written = (pd.read_csv if name == "e.csv" else pd.read_excel)(name)
    assert written["party"][0] == ("'=left" if name == "e.csv" else "=left")
    assert len(written) == 3 * 10 * 2
    assert Path("e.png").read_bytes().startswith(b"\x89PNG")
    assert (
        "replace the input" in run("effects lda.sktopic docs.csv party -o docs.csv", status=2).err
    )


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("praty", 1, "uses 'praty'"),
        ("party --cluster autor", 1, "--cluster: there is no column 'autor'"),
        ("party --at year", 1, "the formula uses 'party'"),
        ("year --at year=soon", 2, "takes numbers"),
        ("year --at year=2001 --at Year=2002", 2, "twice"),
    ],
)
def test_mistakes(run, table, line, status, message):
    assert message in run(f"effects lda.sktopic docs.csv {line}", status=status).err
