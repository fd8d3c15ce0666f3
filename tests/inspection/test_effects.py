import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from planted import match, plant
from sklearn import decomposition
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopic import LDA, NMF
from sktopic.inspection import covariate_effects

CORPUS = plant(90)
TABLE = pd.DataFrame(
    {
        "text": CORPUS.texts,
        "party": np.array(["left", "right", "green"])[CORPUS.labels],
        "age of author": np.random.default_rng(0).integers(20, 70, 90),
        "date": pd.date_range("2020-01-01", periods=90, freq="7D"),
    },
    index=range(500, 590),
)
MODEL = LDA(3, max_iter=100, random_state=0).fit(TABLE)


def test_estimates_and_errors_against_the_textbook_formulas():
    model = NMF(3, random_state=0).fit(TABLE)
    effects = covariate_effects(model, TABLE, "party + `age of author`").query("topic == 1")
    assert effects["term"].tolist() == [
        "Intercept",
        "party[T.left]",
        "party[T.right]",
        "age of author",
    ]
    A = np.column_stack(
        [np.ones(90), TABLE["party"] == "left", TABLE["party"] == "right", TABLE["age of author"]]
    )
    y, solver = model.transform(TABLE)[:, 1], np.linalg.inv(A.T @ A) @ A.T
    inflated = (y - A @ solver @ y) / (1 - np.diag(A @ solver))
    assert_allclose(effects["estimate"], solver @ y)
    assert_allclose(
        effects["std_error"], np.sqrt(np.diag(solver @ np.diag(inflated**2) @ solver.T))
    )
    assert ((effects["p_value"] < 0.05) == (effects["low"] * effects["high"] > 0)).all()


def test_effects_do_not_depend_on_how_scikit_learn_scales_nmf():
    X, desks = np.array([[9.0, 1], [7, 3], [2, 6], [7, 13]]), {"desk": ["a", "a", "b", "b"]}
    model = decomposition.NMF(2, init="random", random_state=0).fit(X)
    model.components_ = np.diag([100, 0.01])  # a word for each topic, so θ is X's row shares
    effects = covariate_effects(model, X, "desk", covariates=desks)
    assert_allclose(effects["estimate"], [0.8, -0.5, 0.2, 0.5])


@pytest.mark.slow
def test_intervals_cover_a_planted_effect_and_a_planted_absence():
    """Texts of eight words, in which regressing θ itself shrinks the effect."""
    rng, covered = np.random.default_rng(0), []
    phi, group = np.kron(np.eye(3), np.ones(10)) / 10, np.arange(600) % 2
    priors = np.array([[0.6, 0.2, 0.4], [0.2, 0.6, 0.4]])
    for seed in range(100):
        counts = rng.multinomial(8, np.array([rng.dirichlet(priors[g]) for g in group]) @ phi)
        model = LDA(3, max_iter=150, random_state=seed).fit(counts)
        effects = covariate_effects(model, counts, "group", covariates={"group": group})
        found = effects.query("term == 'group'").iloc[match(model.components_, phi)[0]]
        true = (priors[1] - priors[0]) / 1.2
        covered.append((found["low"].to_numpy() <= true) & (true <= found["high"].to_numpy()))
    effect, absence = np.mean(covered, axis=0)[[0, 2]]
    assert 0.9 <= effect <= 0.99
    assert 0.9 <= absence <= 0.99


def test_shares_at_given_values():
    shares = covariate_effects(MODEL, TABLE, "party", at={"party": ["right", "left"]})
    assert " ".join(shares) == "topic name party estimate std_error low high observed df scale"
    assert_allclose(shares.groupby("party")["estimate"].sum(), 1)
    plain = MODEL.transform(TABLE[TABLE["party"] == "right"]).mean(axis=0)
    assert_allclose(shares.query("party == 'right'")["estimate"], plain, atol=0.05)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %B %Y"])
def test_dates_as_text_are_dates(spelling):
    written = TABLE.assign(date=TABLE["date"].dt.strftime(spelling))
    expected = covariate_effects(MODEL, TABLE, "date")
    pd.testing.assert_frame_equal(covariate_effects(MODEL, written, "date"), expected)
    day = datetime.date(2021, 1, 2)
    shares = covariate_effects(MODEL, TABLE, "date", at={"date": [day]})["estimate"]
    for asked in day, f"{day:{spelling}}", "2021-01-02", "20210102":
        found = covariate_effects(MODEL, written, "date", at={"date": [asked]})
        assert_allclose(found["estimate"], shares)


def test_dates_that_are_unclear_or_meant_as_categories():
    table = TABLE.assign(date=["01/02/2024", "03/04/2024"] * 45)
    with pytest.raises(ValueError, match=r"cannot be told apart.*'01/02/2024'.*dayfirst=True"):
        covariate_effects(MODEL, table, "date")
    assert covariate_effects(MODEL, table, "C(date)")["term"][1] == "C(date)[T.03/04/2024]"
    polars = pl.DataFrame({"date": pl.Series(table["date"].tolist(), dtype=pl.Categorical)})
    for covariates in table.astype({"date": "category"}), polars:
        effects = covariate_effects(MODEL, CORPUS.texts, "date", covariates=covariates)
        assert effects["term"][1] == "date[T.03/04/2024]"


def test_a_date_counts_in_years_in_any_table():
    days = [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]
    slopes = covariate_effects(MODEL, TABLE, "date").query("term == 'date'")["estimate"]
    polars = pl.DataFrame({"text": CORPUS.texts, "date": TABLE["date"].dt.date.tolist()})
    ends = covariate_effects(MODEL, polars, "date", at=pl.DataFrame({"date": days}))["estimate"]
    assert_allclose(np.diff(ends.to_numpy().reshape(3, 2)).ravel(), slopes)
    assert len(covariate_effects(MODEL, TABLE, "bs(date, df=4)", at={"date": days})) == 6


@pytest.mark.parametrize(
    ("formula", "odd", "plain", "at", "plain_at"),
    [
        ("x", pd.Categorical(2000 + CORPUS.labels), CORPUS.labels.astype(str), [2002], ["2"]),
        ("x", CORPUS.labels == 1, np.where(CORPUS.labels == 1, "y", "n"), [True], ["y"]),
        ("x + I(x**2)", np.arange(90, dtype=np.int8), np.arange(90.0), [50], [50]),
        (
            "I(x >= 2020)",
            pd.period_range("1980", periods=90, freq="Y"),
            np.arange(1980, 2070),
            ["2020-01-01"],
            [2020],
        ),
        ("x", pd.to_timedelta(np.arange(90), "D"), np.arange(90), [pd.Timedelta(days=3)], [3]),
    ],
)
def test_kinds_of_columns(formula, odd, plain, at, plain_at):
    found, expected = (
        covariate_effects(MODEL, TABLE, formula, covariates={"x": x}, at={"x": values})["high"]
        for x, values in ((odd, at), (plain, plain_at))
    )
    assert_allclose(found, expected)


def test_an_enum_keeps_its_order():
    party = pl.Series("party", TABLE["party"].tolist(), pl.Enum(["right", "left", "green"]))
    effects = covariate_effects(MODEL, CORPUS.texts, "party", covariates=party.to_frame())
    assert effects["term"][:3].tolist() == ["Intercept", "party[T.left]", "party[T.green]"]


def test_topics_that_are_too_smooth_fall_back_on_theta():
    model = LDA(9, topic_word_prior=1000, doc_topic_prior=1, max_iter=30, random_state=0).fit(TABLE)
    with pytest.warns(UserWarning, match="too alike"):
        shares = covariate_effects(model, TABLE, "party", at={"party": ["left"]})
    assert shares["estimate"].between(0, 1).all()
    assert set(shares["scale"]) == {"theta"}
    with pytest.raises(ValueError, match="too alike"):
        covariate_effects(model, TABLE, "party", scale="corrected")


def test_a_pipeline_and_documents_without_words():
    pipeline = make_pipeline(CountVectorizer(), LDA(3, max_iter=50)).fit(CORPUS.texts)
    more = pd.concat([TABLE, TABLE[:5].assign(text="")])
    a, b = (covariate_effects(pipeline, t["text"], "party", covariates=t) for t in (TABLE, more))
    assert_allclose(a["high"], b["high"])


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("praty", {}, "uses 'praty'"),
        ("party | date", {}, "one part"),
        ("I(date - date.mean())", {"at": {"date": ["2021-01-01"]}}, "a statistic"),
        ("party", {"covariates": TABLE[::-1]}, "different indices"),
        ("party +", {}, "cannot be read"),
        ("y ~ party", {}, "right side"),
        ("party", {"at": {"party": ["blue"]}}, "No document has 'blue'"),
        (
            "C(`age of author` > 40) + C(n)",
            {
                "covariates": TABLE.assign(n=np.arange(90) % 3),
                "at": {"age of author": [1], "n": [7]},
            },
            "cannot be applied",
        ),
        (
            "bs(date, df=4)",
            {"at": {"date": pd.to_datetime(["1999-01-01"])}},
            "cannot be applied.*bounds",
        ),
        ("x", {"covariates": {"x": [1.0] * 89 + [None]}}, "'x' is missing in 1 row.*row 89"),
        ("x", {"covariates": {"x": [1, 2]}}, "90 documents"),
        ("x", {"covariates": {"x": ["a"] * 89 + ["b"]}}, "rare categories"),
        ("x", {"covariates": {"x": [2] * 90}}, "follow from the others"),
        ("log(x)", {"covariates": {"x": range(90)}}, "NaN or infinite"),
        ("text", {}, "too few"),
        ("x", {"covariates": [1] * 90}, "from a table"),
        ("party", {"confidence": 95}, "between 0 and 1"),
        ("party", {"scale": "logit"}, "scale must be one of"),
        ("party", {"cluster": "autor"}, "no column 'autor' for cluster"),
        ("party", {"cluster": ["party", "date"]}, "90 documents, but cluster 2"),
        ("party", {"cluster": ["a"] * 89 + [" "]}, "cluster is missing in 1 row.*row 89"),
        ("party", {"cluster": TABLE["party"][::-1]}, "different indices"),
        ("party", {"cluster": "party"}, "A single cluster decides each"),
        ("party", {"cluster": 3}, "must name one column"),
        ("party", {"weights": [1] * 89 + [-1]}, "row 89 has -1"),
        ("party", {"weights": "party"}, "weights must be numbers"),
        ("party", {"weights": "date"}, "weights must be numbers"),
        ("party", {"weights": [0] * 90}, "a weight above 0"),
        ("party + date", {"at": {"party": ["left"], "dat": ["2021"]}}, "`at` has 'dat'"),
        ("party", {"at": "date"}, "`at` has 'date'"),
        ("party", {"at": {"party": []}}, "0 cases"),
        ("party + date", {"at": {"party": ["left", "right"], "date": range(10**5)}}, "200,000"),
    ],
)
def test_mistakes(formula, options, message):
    with pytest.raises(ValueError, match=message):
        covariate_effects(MODEL, TABLE, formula, **options)


@pytest.mark.parametrize("cells", [["1,5", "2", "3"], ["n/a", "2", "3"]])
def test_numbers_that_stayed_text_are_reported(cells):
    with pytest.warns(UserWarning, match=f"'score' looks like numbers.*{cells[0]}"):
        covariate_effects(MODEL, TABLE.assign(score=cells * 30), "score")
