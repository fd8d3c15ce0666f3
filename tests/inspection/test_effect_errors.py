"""Clusters, weights, grids, bounds and chains in `covariate_effects`."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from planted import plant
from scipy import stats

import sktopic
from sktopic import LDA, LSI, NMF, STM, MetaLDA
from sktopic.inspection import covariate_effects, shares_by_parent
from sktopic.inspection._effects import cases
from sktopic.preprocessing import split_documents

CORPUS = plant(90)


def holding(shares):
    """Return a model whose θ is given."""
    return SimpleNamespace(components_=np.ones((shares.shape[1], 1)), transform=lambda _: shares)


def effects_of(shares, formula, table, **options):
    X = np.ones((len(shares), 1))
    return covariate_effects(holding(shares), X, formula, covariates=table, **options)


def survey(n, seed=0):
    rng = np.random.default_rng(seed)
    columns = {"x": rng.normal(size=n), "side": rng.choice(["a", "b"], n), "age": rng.random(n)}
    return rng.dirichlet([4, 4, 4], n), pd.DataFrame(columns)


def fitted(design, y, weights):
    return np.linalg.lstsq(design * weights[:, None] ** 0.5, y * weights**0.5)[0]


@given(st.integers(0, 1000), st.integers(4, 40), st.booleans())
@settings(max_examples=15, deadline=None, derandomize=True)
def test_errors_are_those_of_refitting_without_each_cluster(seed, n_clusters, is_weighted):
    (shares, table), rng = survey(40, seed), np.random.default_rng(seed)
    clusters = rng.permutation(np.append(range(n_clusters), rng.choice(n_clusters, 40))[:40])
    w = rng.lognormal(size=40) if is_weighted else np.ones(40)
    found = effects_of(shares, "x + age", table, cluster=clusters, weights=w).query("topic == 2")
    A, y = np.column_stack([np.ones(40), table["x"], table["age"]]), shares[:, 2]
    whole, others = fitted(A, y, w), [clusters != g for g in range(n_clusters)]
    changes = np.array([fitted(A[kept], y[kept], w[kept]) - whole for kept in others])
    assert_allclose(found["estimate"], whole)
    assert_allclose(found["std_error"], np.linalg.norm(changes, axis=0))

    # Each change is linear in y, so Satterthwaite's number follows from the eigenvalues.
    maps = np.array(
        [[fitted(A[k], e[k], w[k]) - fitted(A, e, w) for e in np.eye(40)] for k in others]
    )
    roots = np.array([np.linalg.eigvalsh(m @ m.T) for m in np.moveaxis(maps, 2, 0)])
    dfs = np.minimum(roots.sum(axis=1) ** 2 / np.square(roots).sum(axis=1), n_clusters - 1)
    assert_allclose(found["df"], dfs)
    assert_allclose(found["p_value"], 2 * stats.t.sf(abs(whole) / found["std_error"], dfs))


def test_a_rare_category_among_many_documents_has_few_degrees_of_freedom():
    shares, table = survey(2000)
    found = effects_of(shares, "rare + x", table.assign(rare=np.arange(2000) < 4))
    assert found["df"][1] == pytest.approx(3, abs=0.05)
    assert 500 < found["df"][2] < 2000


def test_adjusted_p_values_are_benjamini_and_hochberg_s():
    shares, table = survey(60)
    for _, rows in effects_of(shares, "x + side", table).sort_values("p_value").groupby("term"):
        scaled = rows["p_value"].to_numpy() * 3 / [1, 2, 3]
        assert_allclose(rows["p_adjusted"], [scaled[i:].min() for i in range(3)])


@pytest.mark.slow
@pytest.mark.parametrize("n_clusters", [12, 60])
def test_a_coin_for_each_cluster_has_no_effect(n_clusters):
    rng, rejected = np.random.default_rng(0), []
    clusters = np.repeat(range(n_clusters), 2 + rng.lognormal(2, 0.8, n_clusters).astype(int))
    for _ in range(50):
        shares = rng.normal(size=(n_clusters, 20))[clusters] + rng.normal(size=(len(clusters), 20))
        table = {"x": rng.permutation(n_clusters)[clusters] % 2}
        tests = (effects_of(shares, "x", table, cluster=c)[1::2] for c in (clusters, None))
        rejected.append([(test["p_value"] < 0.05).mean() for test in tests])
    clustered, naive = np.mean(rejected, axis=0)
    assert 0.02 < clustered <= 0.07
    assert naive > 0.3


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_passages_give_the_effects_of_their_parents(kind):
    parents = np.sort(np.random.default_rng(0).integers(0, 20, 90))
    texts = [" ".join(text.split()[: 3 + row % 9]) for row, text in enumerate(CORPUS.texts)]
    table = kind({"text": texts, "parent_id": parents, "passage": range(90), "x": parents % 2})
    model = LDA(3, max_iter=30, random_state=0).fit(table)
    found, whole = (
        covariate_effects(model, table, "x", scale="theta"),
        shares_by_parent(model, table),
    )
    expected = effects_of(whole.to_numpy(), "x", {"x": whole.index % 2})
    for column in "estimate", "std_error", "df":
        assert_allclose(found[column], expected[column])
    assert found.attrs == {"n_documents": 90, "n_clusters": len(whole), "n_chains": 1}
    apart = covariate_effects(model, texts, "x", covariates=table, scale="theta")
    assert_allclose(apart["std_error"], found["std_error"])


def test_clusters_as_they_are_typed_and_weights_of_zero():
    shares, table = survey(60)
    typed = ["Ann Lee", " ann  lee", "Bo", "BO ", "Cy", "Di"] * 10
    clean = effects_of(shares[6:], "x", table[6:], cluster=[0, 0, 1, 1, 2, 3] * 9)
    table = table.assign(author=typed, w=[0] * 6 + [7] * 54)
    pd.testing.assert_frame_equal(
        effects_of(shares, "x", table, cluster="author", weights="w"), clean
    )


def test_what_one_cluster_decides_has_no_error():
    shares, table = survey(60)
    table["author"] = list("abcdef") * 10
    with pytest.warns(UserWarning, match=r"single cluster decides 'Intercept', 'author\[T.b\]'"):
        found = effects_of(shares, "author + x", table, cluster="author")
    assert (found["p_adjusted"].notna() == (found["term"] == "x")).all()


def test_a_dict_is_a_grid_and_a_table_its_rows():
    shares, table = survey(200)
    at = {"side": ["b", "a"], "x": [0, 1]}
    found = effects_of(shares, "side * x", table, at=at).query("topic == 0")
    assert found[["side", "x"]].to_numpy().tolist() == [["b", 0], ["b", 1], ["a", 0], ["a", 1]]
    rows = effects_of(shares, "side * x", table, at=pd.DataFrame(at)).query("topic == 0")
    assert_allclose(rows["estimate"], found["estimate"][[0, 3]])
    named = effects_of(shares, "side * bs(x, df=4)", table, at=["side", "x"]).query("topic == 0")
    assert len(named) == 200
    assert named["x"].agg(["min", "max"]).tolist() == table["x"].agg(["min", "max"]).tolist()
    dated = {"day": pd.date_range("2020-01-01", periods=200).strftime("%d/%m/%Y")}
    assert effects_of(shares, "bs(day, df=4)", dated, at="day")["day"][99].month == 7


@pytest.mark.parametrize(("n_rows", "tolerance"), [(10**6, 1e-12), (1, 1e-4)])
def test_covariates_that_are_left_out_are_averaged_over(monkeypatch, n_rows, tolerance):
    monkeypatch.setattr(cases, "ROWS_TO_AVERAGE", n_rows)
    shares, table = survey(500)
    w, formula = 1 + table["age"], "x * I(age**2) + side"
    found = effects_of(shares, formula, table, weights=w, at={"x": [-1, 1]})
    for x in -1, 1:
        each = effects_of(shares, formula, table, weights=w, at=table.assign(x=x))["estimate"]
        expected = np.average(each.to_numpy().reshape(3, -1), 1, w)
        assert_allclose(found["estimate"][found["x"] == x], expected, atol=tolerance)


def test_observed_means_are_those_of_the_nearest_documents():
    shares, table = survey(300)
    found = effects_of(shares, "side + x", table, at={"side": "a", "x": [-1, 0, 1, 30, 31]})
    x, is_a = table["x"], table["side"] == "a"
    bins = [x.between(-1.5, -0.5), x.between(-0.5, 0.5), x > 0.5]
    expected = [shares[is_a & inside, 0].mean() for inside in bins]
    assert_allclose(found["observed"][:5], [*expected, np.nan, np.nan])


@given(st.integers(0, 1000))
@settings(max_examples=10, deadline=None, derandomize=True)
def test_shares_and_their_intervals_lie_between_0_and_1(seed):
    shares, table = survey(100, seed)
    shares = shares / 100 + 0.99 * np.eye(3)[np.digitize(table["x"], [0, 1])]
    found = effects_of(shares, "x", table, at="x")
    ends = found[["low", "estimate", "high"]].assign(one=1).to_numpy()
    assert (np.diff(ends, prepend=0) >= 0).all()
    assert (found["estimate"] == 0).any()
    assert (found["high"] > found["low"]).all()
    assert_allclose(found.groupby("x")["estimate"].sum(), 1)


def test_scales():
    """In texts of four words, θ is much shrunk."""
    rng, x = np.random.default_rng(0), np.arange(1500) % 2 == 1
    truth = np.array([rng.dirichlet([1.5, 0.5] if treated else [0.5, 1.5]) for treated in x])
    counts = rng.multinomial(4, truth @ np.kron(np.eye(2), np.ones(10)) / 10)
    table = pd.DataFrame(
        {"text": [np.repeat([*"abcdefghijklmnopqrst"], c).tolist() for c in counts], "x": x}
    )
    model = LDA(2, max_iter=200, random_state=0).fit(table)
    default, plain = (
        covariate_effects(model, table, "x", scale=s)[1::2] for s in ("auto", "theta")
    )
    assert [*set(default["scale"]), *set(plain["scale"])] == ["corrected", "theta"]
    theta = model.transform(table)
    assert_allclose(plain["estimate"], theta[x].mean(axis=0) - theta[~x].mean(axis=0))
    assert plain["high"].max() < 0.45
    assert default["low"].max() < 0.5 < default["high"].max()
    with pytest.raises(ValueError, match="NMF cannot be corrected"):
        covariate_effects(NMF(3, random_state=0).fit(table), table, "x", scale="corrected")
    signed = covariate_effects(LSI(3, random_state=0).fit(table), table, "x", at="x")
    assert set(signed["scale"]) == {"score"}
    assert signed["estimate"].min() < 0


def test_a_list_of_models_is_matched_and_pooled_by_rubin_s_rules():
    (shares, table), rng = survey(80), np.random.default_rng(1)
    fits = [shares + 0.03 * np.outer(table["x"], rng.normal(size=3)) for _ in range(3)]
    models = [holding(np.roll(fit, shift, axis=1)) for shift, fit in enumerate(fits)]
    found = covariate_effects(models, np.ones((80, 1)), "x", covariates=table)[1::2]
    each = [effects_of(fit, "x", table)[1::2] for fit in fits]
    values, errors, dfs = np.transpose(
        [e[["estimate", "std_error", "df"]] for e in each], (2, 0, 1)
    )
    within, between = np.mean(errors**2, axis=0), 4 / 3 * values.var(axis=0, ddof=1)
    assert_allclose(found["estimate"], values.mean(axis=0))
    assert_allclose(found["std_error"] ** 2, within + between)
    assert_allclose(found["seed_sd"], values.std(axis=0, ddof=1))
    assert_allclose(found["df"], (within + between) ** 2 / (within**2 / dfs[0] + between**2 / 2))
    with pytest.raises(ValueError, match=r"one number of topics.*\[2, 3\]"):
        covariate_effects([models[0], holding(shares[:, :2])], np.ones((80, 1)), "x")


@pytest.mark.parametrize("scale", ["corrected", "theta"])
def test_chains_are_matched_saved_and_forgotten(tmp_path, scale):
    table = pd.DataFrame({"text": CORPUS.texts, "x": CORPUS.labels == 0})
    model = LDA(3, n_init=3, init="random", max_iter=150, random_state=0).fit(table)
    found = covariate_effects(model, table, "x", scale=scale)
    assert found.attrs["n_chains"] == 3
    assert 0 < found["seed_sd"].max() < 0.03 < found["estimate"][1::2].abs().min()
    assert_allclose(model._chain_components.mean(axis=0), model.components_, atol=1e-3)
    sktopic.save(model, path := tmp_path / "lda.sktopic")
    assert covariate_effects(sktopic.load(path), table, "x", scale=scale).equals(found)
    assert "seed_sd" not in covariate_effects(model.partial_fit(table), table, "x", scale=scale)


def test_a_file_whose_chains_do_not_fit_is_refused(tmp_path):
    model = LDA(3, n_init=2, max_iter=10, random_state=0).fit(CORPUS.counts)
    model._chain_alphas = -model._chain_alphas
    with pytest.raises(ValueError, match="out of its range"):
        sktopic.load(sktopic.save(model, tmp_path / "a.sktopic") or tmp_path / "a.sktopic")


def test_a_model_s_own_covariates_do_not_reach_its_shares():
    table = pd.DataFrame({"text": CORPUS.texts, "desk": CORPUS.labels.astype(str), "x": range(90)})
    model = MetaLDA(3, doc_features="desk", max_iter=100, random_state=0).fit(table)
    a, b = (covariate_effects(model, t, "x", scale="theta") for t in (table, table[["text", "x"]]))
    assert a.equals(b)
    alike = np.corrcoef(model._without_covariates(table).T, model.transform(CORPUS.texts).T)
    assert alike.diagonal(3).min() > 0.98  # the topics keep their ids


@pytest.mark.parametrize(
    ("formula", "scale"),
    [
        ("desk", "theta"),
        ("bs(x, df=4) + desk + z", "theta"),
        ("desk * x", "corrected"),
        ("bs(z, df=4)", "corrected"),
        ("desk + other", "corrected"),
    ],
)
def test_theta_needs_no_correction_for_the_terms_of_its_own_prior(formula, scale):
    columns = dict(zip(["x", "z", "other"], np.random.default_rng(0).random((3, 90)), strict=True))
    texts = [" ".join(text.split()[:8]) for text in CORPUS.texts]
    table = pd.DataFrame({"text": texts, "desk": CORPUS.labels.astype(str), **columns})
    model = STM(3, prevalence="desk + s(x) + z", max_iter=10, random_state=0).fit(table)
    found, corrected = (
        covariate_effects(model, table, formula, scale=s) for s in ("auto", "corrected")
    )
    assert set(found["scale"]) == {scale}
    assert (found["std_error"] >= corrected["std_error"] - 1e-12).all()
    theta = model.transform(table if scale == "theta" else texts)
    plain = covariate_effects(model, table, formula, scale="theta")
    assert_allclose(plain["estimate"], effects_of(theta, formula, table)["estimate"])
    assert set(covariate_effects(model, texts, formula, covariates=table)["scale"]) == {"corrected"}


@pytest.mark.slow
def test_topics_forget_a_meaningless_covariate():
    """Short texts of rare words, whose topics a covariate can bend."""
    rng, ratios = np.random.default_rng(0), []
    counts = rng.multinomial(7, rng.dirichlet([0.3] * 5, 200) @ rng.dirichlet([0.3] * 400, 5))
    texts = [[f"w{word}" for word in np.repeat(range(400), row)] for row in counts]
    for seed in range(30):
        table = pd.DataFrame({"text": texts, "x": rng.choice(["a", "b"], 200)})
        model = MetaLDA(5, doc_features="x", doc_topic_prior=0.3, topic_word_prior=0.1)
        model.set_params(max_iter=200, random_state=seed).fit(table)
        blind = covariate_effects(model, table, "x", scale="theta")[1::2]
        bent = effects_of(model.transform(texts), "x", table)[1::2]
        ratios.append([e["estimate"] / e["std_error"] for e in (blind, bent)])
    blind, bent = np.std(ratios, axis=(0, 2))
    assert blind < 1.15 < bent


@pytest.fixture(scope="module")
def typed():
    texts = plant(80).texts
    table = pd.DataFrame({"text": texts, "arm": ["Worried", "Think"] * 40, "x": np.arange(80.0)})
    return LDA(3, max_iter=20, random_state=0).fit(table), table


def test_a_category_may_be_typed_in_any_case(typed):
    model, clean = typed
    messy = clean.assign(
        arm=clean["arm"].mask(clean.index % 7 == 0, clean["arm"].str.lower() + " ")
    )
    pd.testing.assert_frame_equal(*(covariate_effects(model, t, "arm") for t in (messy, clean)))
    typed_at, clean_at = (
        covariate_effects(model, messy, "arm", at={"arm": [arm]}) for arm in ("think", "Think")
    )
    assert typed_at["estimate"].tolist() == clean_at["estimate"].tolist()


def test_decimal_commas_are_numbers(typed):
    model, table = typed
    clean = table.assign(x=table["x"] / 8)
    written = clean.assign(x=clean["x"].astype(str).str.replace(".", ","))
    pd.testing.assert_frame_equal(*(covariate_effects(model, t, "x") for t in (written, clean)))
    fits = [STM(3, prevalence="x", max_iter=3, random_state=0).fit(t) for t in (written, clean)]
    assert_allclose(*(fit.doc_topic_ for fit in fits))
    assert_allclose(fits[0].transform(written[12:13]), fits[1].transform(clean[12:13]))


def test_a_curve_is_not_drawn_beyond_the_documents(typed):
    with pytest.raises(ValueError, match="only over the documents' range"):
        covariate_effects(*typed, "bs(x, df=4)", at={"x": [-5, 200]})


def test_passages_keep_their_parents_or_are_refused(typed):
    model, table = typed
    passages = split_documents(table, max_words=10)
    bare = covariate_effects(model, passages[["text", "arm", "parent_id"]], "arm")
    assert bare.attrs["n_clusters"] == 80
    halves = pd.concat([split_documents(part, max_words=10) for part in (table[:40], table[40:])])
    with pytest.raises(ValueError, match="Two rows are passage 0 of the parent 0"):
        covariate_effects(model, halves, "arm")
