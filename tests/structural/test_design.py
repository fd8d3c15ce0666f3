"""A model's formula: what it may say, and the columns that it gives."""

import numpy as np
import pandas as pd
import pytest
from formulaic import model_matrix
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import matrix_rank
from numpy.testing import assert_allclose, assert_array_equal

from sktopic._data.design import Design
from sktopic._data.formula import DesignMatrix
from sktopic._data.terms import columns_of, read_terms

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "party": RNG.choice(["Green", "Red", "Blue"], 200),
        "year": RNG.integers(1950, 2020, 200),
        "age (years)": RNG.uniform(20, 80, 200),
        "treated": RNG.random(200) < 0.5,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 300, 200), "D"),
    }
)


def encoded(formula, table=TABLE, new=None):
    return Design.learn(formula, table).encode(table if new is None else new)[0].toarray()


def assert_same_span(ours, theirs):
    ours, theirs = np.c_[np.ones(len(ours)), ours], theirs / np.abs(theirs).max(axis=0)
    assert matrix_rank(ours, 1e-9) == matrix_rank(theirs, 1e-9)
    assert matrix_rank(ours, 1e-9) == matrix_rank(np.c_[ours, theirs], 1e-9)


@pytest.mark.parametrize(
    "formula",
    [
        "~ party + year",
        "party * year * treated",
        "(party + year + treated)**2",
        "party * bs(year, df=6)",
        "bs(year, knots=[1970, 2000], degree=2)",
        "cr(year, df=4)",
        "poly(year, 3)",
        "C(year)",
        "C(party, contr.treatment(base='Red'))",
        "np.log(`age (years)`) + I(scale(year)**2) + {year // 10}",
        "I((year > 1990) & (party == 'Red')) + center(-year % 7)",
    ],
)
def test_the_columns_span_what_formulaic_gives(formula):
    assert_same_span(encoded(formula), model_matrix(formula, TABLE).to_numpy(float))


@pytest.mark.parametrize("formula", ["~s(year) + as.factor(party)", "ns(year, 3)", "s(day, df=5)"])
def test_the_names_of_r_mean_the_same_for_effects(formula):
    assert_same_span(encoded(formula), DesignMatrix(formula, TABLE).matrix)


def test_an_interaction_brings_its_parts():
    assert_array_equal(encoded("party:year"), encoded("party * year"))
    names = Design.learn("treated:year", TABLE).names
    assert names[1:4] == ["treated[True]", "year", "treated[False]:year"]


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os').getpid()",
        "{open('x')}",
        "np.load(year)",
        "I(year.__class__)",
        "I([x for x in year])",
        "I(lambda: 1)",
        "bs(year, df=print(1))",
        "log(year, out=year)",
        "log(bs(year))",
        "year ~ party",
        "party | year",
        "party + (",
        ".",
        "(a + b + c)**99",
        "*".join("abcdefghijklmnopqrstuvwxyz"),
        "I(" + "-" * 900 + "year)",
        "year + " * 1000 + "year",
    ],
    ids=lambda formula: formula[:30],
)
def test_what_is_not_allowed_is_refused(formula):
    with pytest.raises(ValueError, match="cannot be used"):
        read_terms(formula)


def test_the_options_of_a_category_are_not_run(tmp_path):
    path = tmp_path / "made"
    assert_array_equal(encoded(f"C(party, open({path.as_posix()!r}, 'w'))"), encoded("party"))
    assert not path.exists()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("bs(year, df=1000000000)", "df of bs"),
        ("poly(year, 0)", "degree of poly"),
        ("bs(year, knots='a')", "knots of bs"),
        ("I(year + 9**9**9**9)", "NaN or infinite"),
        ("log(year - 2000)", "NaN or infinite|no value"),
        ("s(party)", "needs numbers or dates in 'party'"),
        ("C(year):C(day)", "Most come from"),
    ],
)
def test_what_cannot_be_worked_out_says_why(formula, message):
    with pytest.raises(ValueError, match=message):
        Design.learn(formula, TABLE)


PIECES = [
    "year",
    "party",
    "`age (years)`",
    "s(",
    "C(",
    "I(",
    "log(",
    "poly(",
    "'a'",
    "df=",
    "9" * 400,
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *"()){}[]+-*/:^~,.`02 ", "**", "=="]), max_size=7))
def test_any_formula_gives_finite_columns_or_a_value_error(pieces):
    try:
        if not 0 < len(used := columns_of(read_terms("".join(pieces)))) == len({*used} & {*TABLE}):
            return
        matrix = encoded("".join(pieces))
    except ValueError:
        return
    assert np.isfinite(matrix).all()


def test_a_row_depends_only_on_itself_and_stays_in_the_training_range():
    design = Design.learn("party * cr(year, df=4) + s(day) + I(scale(year)**2)", TABLE)
    rows = [design.encode(TABLE[i : i + 1].reset_index())[0].toarray() for i in range(9)]
    assert_array_equal(np.vstack(rows), design.encode(TABLE)[0][:9].toarray())
    late = encoded("year + s(year)", new=pd.DataFrame({"year": [TABLE["year"].max(), 3000]}))
    assert_array_equal(*late)


def test_columns_as_people_type_them_give_the_same_design():
    typed = TABLE.assign(
        party=[f" {p.upper()}" if i % 3 else p for i, p in enumerate(TABLE["party"])],
        day=TABLE["day"].dt.strftime("%d/%m/%Y"),
        year=TABLE["year"].astype(str),
    )
    formula = "party + s(day) + s(year) + I(party == 'red')"
    for learned, new in (typed, typed), (TABLE, typed), (typed, TABLE):
        assert_allclose(encoded(formula, learned, new), encoded(formula))
    unclear = pd.DataFrame({"day": ["01/02/2024"]}), pd.DataFrame({"day": ["2024-02-01"]})
    assert_array_equal(*(encoded("day", typed, new) for new in unclear))


def test_an_unknown_term_has_its_training_mean():
    design = Design.learn("party * year", TABLE)
    new = pd.DataFrame({"party": ["Red", "Pink", None], "year": [1950, 1950, np.nan]})
    with pytest.warns(UserWarning, match="No training document had 'Pink'"):
        matrix, is_complete = design.encode(new)
    usual = encoded("party * year").mean(axis=0)
    assert is_complete.tolist() == [True, False, False]
    assert_allclose(matrix.toarray()[2], usual, atol=1e-12)
    assert_allclose(matrix.toarray()[1], [*usual[:3], matrix[0, 3], *usual[4:]], atol=1e-12)
