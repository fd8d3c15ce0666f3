import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from replay import make_chain, replay, tables
from scipy import stats
from scipy.special import gammaln
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from sktopic import PolylingualLDA
from sktopic.gibbs._sampler.priors import WordPrior
from sktopic.metrics import make_topic_scorer
from sktopic.preprocessing import TextVectorizer

PHI = {"aa": plant(seed=1).phi, "bb": plant(n_words=25, seed=2).phi, "cc": plant(seed=3).phi}
WORDS = {name: [f"{name}{i:02}" for i in range(phi.shape[1])] for name, phi in PHI.items()}


def aligned(n_groups, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for group, theta in enumerate(rng.dirichlet([0.2] * 3, n_groups)):
        for language in rng.permutation(list(PHI))[: 2 + group % 2]:
            tokens = rng.choice(WORDS[language], 30, p=theta @ PHI[language])
            rows.append((f"g{group}", str(language), tokens.tolist()))
    return pd.DataFrame(rows, columns=["group", "language", "text"])


TABLE = aligned(150)
pytestmark = pytest.mark.filterwarnings("ignore:No stop words")


@pytest.fixture(scope="module")
def model():
    return PolylingualLDA(3, max_iter=150, random_state=0).fit(TABLE)


def test_each_vocabulary_has_its_own_totals(build):
    chain = make_chain(plant(12, 3, 8, length=7).counts, 11, vocabulary_sizes=[3, 5])
    alpha, own = np.linspace(0.1, 0.6, 11), [slice(0, 3)] * 3 + [slice(3, 8)] * 5

    def conditional(in_docs, in_words, d, w):
        return (in_docs[d] + alpha) * (in_words[w] + 0.3) / (in_words[own[w]] + 0.3).sum(axis=0)

    assert_allclose(*replay(chain, alpha, 0.3, None, conditional), rtol=1e-4)
    expected = 0
    for counts in np.split(tables(chain.grid, chain.grid.topics, 11)[1].T, [3], axis=1):
        counts, sizes = counts[counts.any(axis=1)], counts.sum(axis=1)[counts.any(axis=1)]
        expected += stats.dirichlet_multinomial.logpmf(counts, 0.3 + 0 * counts, sizes).sum()
        expected -= gammaln(sizes + 1).sum() - gammaln(counts + 1).sum()
    found = WordPrior(0.3, False).log_probability(chain, chain.take_stock()[1])
    assert found == pytest.approx(expected)


def test_planted_topics_are_found_in_one_order_in_all_languages(model):
    orders = []
    for language, phi in PHI.items():
        columns = [WORDS[language].index(word) for word in model.language_words_[language]]
        order, distances = match(model.language_components_[language], phi[:, columns])
        assert distances.max() < 0.1
        best = model.language_words_[language][model.language_components_[language].argmax(axis=1)]
        assert model.top_words(1, language=language) == best[:, None].tolist()
        orders.append(order.tolist())
    assert orders[0] == orders[1] == orders[2]
    assert_allclose(model.components_.sum(axis=1), 1)
    assert_array_equal(model.doc_topic_[0], model.doc_topic_[1])
    assert len(model.doc_topic_) == len(TABLE)


def test_a_text_in_any_one_language_is_transformed_by_itself(model):
    new = aligned(40, seed=1)
    theta = model.transform(new)
    assert pd.DataFrame(theta).groupby(new["group"]).std().to_numpy().mean() < 0.06
    assert_array_equal(model.transform(new[3:4]), theta[3:4])
    assert_array_equal(model.transform(pl.from_pandas(new)[::-1]), theta[::-1])
    assert_array_equal(model.transform(new["text"].str.join(" ")), theta)
    assert model.perplexity(new) == model.perplexity(new["text"]) < 12
    assert np.isfinite(make_topic_scorer("npmi")(model, new))


def test_threads_and_the_sparse_sampler():
    large = aligned(500)
    for n_topics in 3, 200:
        one = PolylingualLDA(n_topics, max_iter=10, random_state=0).fit(large)
        assert_array_equal(clone(one).set_params(n_jobs=2).fit(large).components_, one.components_)


def test_each_language_is_read_in_its_own_way():
    texts = {"en": "The cats die", "de": "Die Katzen", "zh-CN": "猫喜欢北京"}
    texts["Other"] = "Los perros de la ciudad y los gatos"
    table = pd.DataFrame(
        {"lang": list(texts), "text": list(texts.values()), "pair": [1, 1, 1, None]}
    )
    model = PolylingualLDA(2, language_column="lang", group_column="pair", max_iter=5)
    words = {name: set(words) for name, words in model.fit(table).language_words_.items()}
    assert (words["en"], words["de"], words["Other"]) == (
        {"cats", "die"},
        {"katzen"},
        {"perros", "ciudad", "gatos"},
    )
    assert "北京" in words["zh-CN"]
    own = {"en": CountVectorizer(), "de": TextVectorizer(language="de", lemmatize=True)}
    words = model.set_params(vectorizer=own).fit(table).language_words_
    assert "the" in words["en"]
    assert words["de"].tolist() == ["katze"]
    assert model.words_.tolist().count("the") == 1


def test_rows_without_a_group_stand_alone_and_stray_names_are_told():
    days = pd.to_datetime(["2020-01-01", "2020-01-01", None, None])
    table = pd.DataFrame(
        {"language": ["en", "German"] * 2, "group": days, "text": ["ab", "cd", "ab ab ab", "cd"]}
    )
    model = PolylingualLDA(2, vectorizer={"english": CountVectorizer()}, random_state=0)
    with pytest.warns(UserWarning, match="'english'") as caught:
        theta = model.fit(table).doc_topic_
    assert len(caught) == 1  # "German" is a language's name
    assert len(np.unique(theta, axis=0)) == 3
    with pytest.warns(UserWarning, match="No stop words are known for the language 'cy'"):
        model.set_params(vectorizer=None).fit(table.replace("German", "cy"))


def test_bad_input(model):
    for X, message in [
        (TABLE.drop(columns="group"), "no column 'group'"),
        (TABLE.assign(group=range(len(TABLE))), "No two texts share"),
        (TABLE.assign(language=TABLE["language"].shift()), "Row 0 has no language"),
        (TABLE.assign(group=TABLE["language"]), "across languages"),
        (TABLE.assign(text=""), "language 'aa'"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(model).fit(X)
    with pytest.raises(ValueError, match="No training document was in 'xx'"):
        model.transform(TABLE.assign(language="xx"))
    with pytest.raises(ValueError, match="not counts"):
        model.transform(np.ones((1, len(model.words_))))
    with pytest.raises(ValueError, match="language"):
        model.top_words(language="xx")
    with pytest.warns(UserWarning, match="plain LDA"):
        assert clone(model).fit(TABLE[["text"]]).language_components_ == {}
