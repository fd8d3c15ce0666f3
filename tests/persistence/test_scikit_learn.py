"""scikit-learn's own estimators go through skops, and whatever of ours they hold does not."""

import json
import warnings
import zipfile

import numpy as np
import pytest
import sklearn
import skops.io
from numpy.testing import assert_array_equal
from saved_models import CORPUS
from sklearn import ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import AgglomerativeClustering, KMeans, MiniBatchKMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import sktopic
from sktopic import LDA, NMF
from sktopic.persistence import _archive, _upgrades

TABLE = CORPUS[["text", "language"]].assign(age=[np.nan, *range(11)])
LABELS = CORPUS["label"]
X = np.random.default_rng(0).random((60, 3))
Y = np.argmax(X, axis=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.sktopic"


def lda(**params):
    return LDA(3, max_iter=10, random_state=0, **params)


def columns():
    return make_column_transformer(
        (lda(), "text"),
        (OneHotEncoder(sparse_output=False), TABLE.columns[1:2]),
        (SimpleImputer(), make_column_selector(dtype_include=np.number)),
    )


def boosting(**params):
    return ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0, **params)


def histogram_boosting(**params):
    return ensemble.HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=2, **params)


def forest():
    return ensemble.RandomForestClassifier(3, random_state=0)


@pytest.mark.parametrize(
    "last",
    [
        boosting(),
        histogram_boosting(),
        forest(),
        make_pipeline(FunctionTransformer(np.log1p), SelectKBest(k=3), LogisticRegression()),
        CalibratedClassifierCV(LogisticRegression(), cv=2),
        ensemble.VotingClassifier([("a", forest()), ("b", boosting())], voting="soft"),
    ],
    ids=lambda last: type(last).__name__,
)
def test_a_pipeline_over_a_table_predicts_the_same(last, path):
    model = make_pipeline(columns(), last).fit(TABLE, LABELS)
    sktopic.save(model, path)
    loaded = sktopic.load(path)
    assert_array_equal(loaded.predict_proba(TABLE), model.predict_proba(TABLE))
    assert_array_equal(clone(loaded).fit(TABLE, LABELS).predict(TABLE), model.predict(TABLE))


def test_our_models_and_vectorizers_never_go_to_skops(path):
    texts = TABLE["text"]
    union = make_union(
        FrozenEstimator(lda().fit(texts)),
        make_pipeline(TfidfVectorizer(), NMF(2), memory=str(path.parent)),
    )
    model = make_column_transformer((union, "text"), remainder="passthrough")
    model.fit(table := TABLE[["text", "age"]])
    sktopic.save(model, path)
    assert_array_equal((loaded := sktopic.load(path)).transform(table), model.transform(table))
    assert loaded.transformers_[0][1]["pipeline"].memory is None
    with np.load(path) as archive:
        content = b"".join(archive[name].tobytes() for name in archive if "arrays" in name)
    assert b"FeatureUnion" in content
    assert not [n for n in (b"sktopic.", b"Vectorizer", b"Frozen", b'"Pipeline') if n in content]


def test_set_output_is_kept(path):
    model = columns().set_output(transform="pandas").fit(TABLE)
    sktopic.save(model, path)
    assert sktopic.load(path).transform(TABLE).equals(model.transform(TABLE))


def test_keys_that_are_no_strings_and_a_cache(path):
    weights = {False: 1.0, True: 5.0}
    sktopic.save(LogisticRegression(class_weight=weights).fit(X, Y == 0), path)
    assert sktopic.load(path).class_weight == weights
    sktopic.save(model := AgglomerativeClustering(memory=str(path.parent)).fit(X), path)
    assert (sktopic.load(path).memory, model.memory) == (None, str(path.parent))


class MyRidge(Ridge):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (FunctionTransformer(lambda x: x), r"\.func cannot be saved. It is code \(<lambda>\)"),
        (ensemble.BaggingRegressor(MyRidge(), 2), r"\.estimator cannot be saved. It is a MyRidge"),
        (KNeighborsClassifier(), "KNeighborsClassifier cannot be checked"),
        (GaussianProcessRegressor(optimizer=None), "RBF, which `load` does not trust"),
        (boosting(init=LogisticRegression()), "init=None"),
        (histogram_boosting(categorical_features=[0]), "OneHotEncoder"),
    ],
)
def test_what_is_refused_is_named(model, message, path):
    with pytest.raises(ValueError, match=message):
        sktopic.save(model.fit(X.round(), Y), path)


def write_unchecked(model, path, release=sklearn.__version__, **options):
    """Write what `save` would refuse to, with right checksums."""
    content = np.frombuffer(skops.io.dumps(model, **options), np.uint8)
    array = {"type": "array", "member": "a.npy"}
    node = {"type": "skops", "scikit-learn": release, "array": array, "held": []}
    with path.open("wb") as file:
        _archive.write_archive(file, _upgrades.newest_version(), node, {"a.npy": content})


def fitted_without_generators(model):
    """Our own format holds these, so skops's part has none."""
    model.fit(X, Y)
    for part in model, *np.ravel(getattr(model, "estimators_", [])):
        for name in {"_rng", "random_state", "_feature_subsample_rng"} & vars(part).keys():
            setattr(part, name, None)
    if hasattr(model, "_bin_mapper"):
        model._bin_mapper.random_state = None
    return model


def set_state(tree, **changes):
    tree.__setstate__(tree.__getstate__() | changes)


def nodes(model):
    return model._predictors[0][0].nodes


DAMAGE = {
    "child": (forest, lambda m: m[0].tree_.children_left.put(0, 10**6)),
    "loop": (forest, lambda m: m[0].tree_.children_right.put(0, 0)),
    "feature": (forest, lambda m: m[0].tree_.feature.put(0, 3)),
    "depth": (forest, lambda m: set_state(m[0].tree_, max_depth=0)),
    "width": (DecisionTreeClassifier, lambda m: setattr(m, "n_features_in_", 1)),
    "stage": (boosting, lambda m: m.estimators_[1, 0].tree_.feature.put(0, -1)),
    "no tree": (boosting, lambda m: setattr(m.estimators_[1, 0], "tree_", None)),
    "classes": (boosting, lambda m: setattr(m, "estimators_", np.tile(m.estimators_, 2))),
    "histogram child": (histogram_boosting, lambda m: nodes(m)["left"].put(0, 10**6)),
    "histogram feature": (histogram_boosting, lambda m: nodes(m)["feature_idx"].put(0, 3)),
    "category": (histogram_boosting, lambda m: nodes(m)["is_categorical"].put(0, 1)),
    "binned": (histogram_boosting, lambda m: setattr(m, "_in_fit", True)),
    "centres": (KMeans, lambda m: setattr(m, "cluster_centers_", np.ones((8, 1)))),
    "threads": (KMeans, lambda m: setattr(m, "_n_threads", -1)),
    "counts": (MiniBatchKMeans, lambda m: setattr(m, "_counts", np.ones(1))),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_what_native_code_would_follow_out_of_bounds_is_refused(kind, path):
    make, damage = DAMAGE[kind]
    write_unchecked(model := fitted_without_generators(make()), path)
    assert_array_equal(sktopic.load(path).predict(X), model.predict(X))
    damage(model)
    write_unchecked(model, path)
    with pytest.raises(ValueError, match="out of its range"):
        sktopic.load(path)


def test_a_boosters_bins_are_no_transformer(path):
    """Their `transform` would read beyond a list that is too short."""
    bins = fitted_without_generators(histogram_boosting())._bin_mapper
    bins.bin_thresholds_ = []
    write_unchecked(bins, path)
    with pytest.raises(ValueError, match="bins outside"):
        sktopic.load(path)


def test_scikit_learns_lda_is_checked_too(path):
    model = LatentDirichletAllocation(2, max_iter=1).fit(X)
    sktopic.save(model, path)
    assert_array_equal(sktopic.load(path).transform(X), model.transform(X))
    with pytest.raises(ValueError, match="out of its range"):
        sktopic.save(model.set_params(n_components=9), path)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("part_", CountVectorizer(input="filename"), "holds a CountVectorizer"),
        ("part_", make_pipeline(Ridge(), memory="cache"), "holds a Pipeline"),
        ("part_", json.loads, "Untrusted.*json.loads"),
        ("part_", DecisionTreeClassifier().fit(X, Y).tree_, "tree outside"),
        ("part_", np.random.RandomState(0), "RandomStateNode"),
        ("predict", np.exp, "has 'predict'"),
    ],
)
def test_skops_is_no_way_past_the_checks(name, value, message, path):
    setattr(model := Ridge().fit(X, Y), name, value)
    write_unchecked(model, path)
    with pytest.raises(ValueError, match=message):
        sktopic.load(path)


def test_a_compressed_part_is_not_unpacked(path):
    write_unchecked(Ridge().fit(X, Y), path, compression=zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="any size"):
        sktopic.load(path)


def test_another_release_of_scikit_learn(path, monkeypatch):
    sktopic.save(model := make_pipeline(lda(), Ridge()).fit(TABLE, TABLE.index), path)
    sktopic.save(lda(vectorizer=CountVectorizer()).fit(TABLE), ours := path.with_name("ours"))
    for module in sklearn, sklearn.base:
        monkeypatch.setattr(module, "__version__", "9.0")
    with warnings.catch_warnings(action="error"):
        sktopic.load(ours)
    with pytest.warns(UserWarning, match=r"Ridge comes from scikit-learn 1\..*9.0 is") as caught:
        loaded = sktopic.load(path)
    assert len(caught) == 1
    assert_array_equal(loaded.predict(TABLE), model.predict(TABLE))
    write_unchecked(MyRidge().fit(X, Y), path, release="0.1")
    with pytest.raises(ValueError, match=r"scikit-learn 0\.1, and 9\.0.*Install the release"):
        sktopic.load(path)
