"""The displays of a fitted model draw the model's own numbers, under the right ids."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from inspection.clusters import ClusterTopics
from matplotlib import pyplot
from matplotlib.patches import PathPatch
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from sklearn import decomposition
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopic import LDA, LSI, NMF, ProdLDA
from sktopic.inspection import covariate_effects, rank_words
from sktopic.plotting import (
    ConvergenceDisplay,
    CovariateEffectsDisplay,
    DocumentTopicsDisplay,
    TopicMapDisplay,
    TopWordsDisplay,
    WordCloudDisplay,
    WordTopicsDisplay,
)


def bars(ax):
    """Return the label and length of each bar, from the top down."""
    assert ax.yaxis_inverted()
    labels = [text.get_text() for text in ax.get_yticklabels()]
    return dict(zip(labels, [bar.get_width() for bar in ax.patches], strict=True))


def overlapping(boxes):
    return [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]


def test_top_words_are_the_models(lda):
    lda.set_topic_names({2: "sport"})
    display = TopWordsDisplay.from_estimator(lda, topics=["sport", 0], top_n=4)
    assert [ax.get_title() for ax in display.axes_] == ["2: sport", "Topic 0"]
    for ax, topic in zip(display.axes_, [2, 0], strict=True):
        weights = np.sort(lda.components_[topic])[:-5:-1]
        assert [text.get_text() for text in ax.texts[::2]] == lda.top_words(4)[topic]
        assert [float(t.get_text()) for t in ax.texts[1::2]] == pytest.approx(weights, abs=5e-4)
        assert [bar.get_width() for bar in ax.patches] == pytest.approx(weights / weights[0])


@pytest.mark.parametrize("kind", [TopWordsDisplay, WordCloudDisplay])
def test_words_can_be_ranked_by_frex(lda, kind):
    display = kind.from_estimator(lda, topics=1, top_n=8, method="frex")
    assert display.words == [rank_words(lda, 8, method="frex")[1]] != [lda.top_words(8)[1]]


def test_a_cloud_sizes_words_by_the_root_of_their_weight_and_repeats():
    def boxes(display):
        words = [patch for patch in display.ax_.patches if isinstance(patch, PathPatch)]
        return {patch.get_label(): patch.get_path().get_extents() for patch in words}

    words, weights = ["HEN", "HEM", "HEW", "FEN"], np.array([0.04, 0.64, 0.16, -0.1])
    display = WordCloudDisplay([0], ["birds"], [words], [weights])
    drawn, again = boxes(display.plot()), boxes(display.plot())
    assert list(drawn) == ["HEM", "HEW", "HEN"]
    heights = np.array([box.height for box in drawn.values()])
    assert heights / heights[0] == pytest.approx([1, 0.5, 0.25], rel=0.05)
    assert not overlapping(drawn.values())
    assert [box.bounds for box in drawn.values()] == [box.bounds for box in again.values()]


@pytest.mark.parametrize(
    "words",
    [["i", "l"], ["a_very_long_phrase", "|", "."], ["|"] * 40, ["WWWWWWWWWWWW", "j"] * 40],
    ids=["narrow", "unlike", "many narrow", "many unlike"],
)
@pytest.mark.parametrize("decay", [0, 1])
def test_a_cloud_shows_every_word_apart_and_within_its_panel(words, decay):
    weights = 1 / np.arange(1, len(words) + 1) ** decay
    ax = WordCloudDisplay([0], ["title"], [words], [weights]).plot().ax_
    boxes = [Bbox.null() for _ in words]
    for box, patch in zip(boxes, ax.patches[1:], strict=True):
        box.update_from_path(patch.get_path())
        assert ax.viewLim.contains(*box.min)
        assert ax.viewLim.contains(*box.max)
    assert not overlapping(boxes)


def test_a_cloud_leaves_out_negative_loadings():
    ax = WordCloudDisplay([0], ["title"], [["cat", "dog"]], [np.array([-0.1, -0.9])]).plot().ax_
    assert not [patch for patch in ax.patches if isinstance(patch, PathPatch)]


def test_the_map_puts_each_id_on_a_disc_of_its_share(lda, corpus):
    display = TopicMapDisplay.from_estimator(lda.set_topic_names({1: "sport"}))
    assert display.shares == pytest.approx(lda.doc_topic_.mean(axis=0))
    discs = [path.get_extents() for path in display.ax_.collections[0].get_paths()]
    total = sum(disc.width**2 for disc in discs)
    for disc, number in zip(discs, display.ax_.texts, strict=True):
        topic = int(number.get_text())
        assert disc.width**2 / total == pytest.approx(display.shares[topic])
        assert disc.get_points().mean(axis=0) == pytest.approx(display.coordinates[topic])
        assert number.xy == pytest.approx(display.coordinates[topic])
    assert display.ax_.get_legend().get_texts()[1].get_text() == "1: sport"

    few = corpus.counts[:2]
    expected = lda.transform(few).mean(axis=0)
    assert TopicMapDisplay.from_estimator(lda, few).shares == pytest.approx(expected)


def test_a_map_of_100_topics_hides_no_number_and_cuts_off_no_label():
    places = np.random.default_rng(0).uniform(-1, 1, (100, 2))
    places[:12] = places[0]
    labels = [f"{k}: government, minister, parliament, vote" for k in range(100)]
    display = TopicMapDisplay(places, np.full(100, 0.01), labels).plot()
    display.figure_.draw_without_rendering()
    assert not overlapping([Text.get_window_extent(text) for text in display.ax_.texts])
    key = display.ax_.get_legend().get_window_extent()
    assert all(display.figure_.bbox.contains(*corner) for corner in key.corners())


def test_a_model_on_the_base_class_alone(corpus):
    texts = corpus.texts
    model = ClusterTopics(3, random_state=0).fit(texts).set_topic_names(["a", "b", "c"])
    for kind in TopWordsDisplay, WordCloudDisplay:
        assert kind.from_estimator(model, top_n=4).words == model.top_words(4)
    assert TopicMapDisplay.from_estimator(model).shares == pytest.approx(model.doc_topic_.mean(0))
    of_document = DocumentTopicsDisplay.from_estimator(model, texts[0])
    assert of_document.weights == pytest.approx(model.transform(texts[:1])[0])
    of_word = WordTopicsDisplay.from_estimator(model, model.words_[0])
    assert of_word.weights == pytest.approx(model.components_[:, 0])
    effects = covariate_effects(model, texts, "year", covariates={"year": range(len(texts))})
    ax = CovariateEffectsDisplay.from_table(effects, model).ax_
    largest_first = effects.query("term == 'year'").sort_values("estimate", ascending=False)
    labels = [f"{row.topic}: {row.name}" for row in largest_first.itertuples()]
    assert [text.get_text() for text in ax.get_yticklabels()] == labels
    with pytest.raises(ValueError, match="ClusterTopics kept no trace of its fit"):
        ConvergenceDisplay.from_estimator(model)


def test_a_documents_largest_topics_come_first(lda, corpus):
    row = corpus.counts[[5]]
    theta = lda.set_topic_names(["a", "b", "c"]).transform(row)[0]
    display = DocumentTopicsDisplay.from_estimator(lda, row, top_n=2)
    expected = [(f"{k}: {'abc'[k]}", theta[k]) for k in np.argsort(-theta)[:2]]
    assert list(bars(display.ax_).items()) == expected
    assert "top 2 of 3" in display.ax_.get_xlabel()
    assert display.weights.tolist() == theta.tolist()


def test_a_document_may_be_text_tokens_or_a_row_of_a_table(corpus):
    lda, tokens = LDA(3, max_iter=20, random_state=0).fit(corpus.tokens), corpus.tokens[0]
    for document in " ".join(tokens), [tokens], pd.DataFrame({"text": [" ".join(tokens)]}):
        display = DocumentTopicsDisplay.from_estimator(lda, document)
        assert display.weights.tolist() == lda.transform([tokens])[0].tolist()
        assert display.ax_.get_title("left").startswith(tokens[0])
    assert "no known word" in DocumentTopicsDisplay.from_estimator(lda, "zebra").title


def test_a_words_bars_are_its_column(lda):
    display = WordTopicsDisplay.from_estimator(lda, "w0007", top_n=None)
    drawn = {int(label[0]): length for label, length in bars(display.ax_).items()}
    assert [drawn[k] for k in range(3)] == lda.components_[:, 7].tolist()


@pytest.mark.parametrize(
    "model",
    [
        LDA(1, max_iter=10, random_state=0),
        LSI(2, random_state=0),
        make_pipeline(CountVectorizer(), NMF(2, random_state=0)),
        make_pipeline(
            CountVectorizer(),
            decomposition.LatentDirichletAllocation(2, max_iter=2, random_state=0),
        ),
    ],
    ids=["one topic", "signed", "pipeline", "scikit-learn"],
)
def test_any_model_can_be_drawn(model):
    model.fit(["The cat chased a dog and a cat.", "Banks raised loans for a dog."] * 10)
    words = TopWordsDisplay.from_estimator(model, top_n=3).words
    assert words == rank_words(model, 3)
    assert WordCloudDisplay.from_estimator(model, top_n=3).words == words
    assert np.isfinite(TopicMapDisplay.from_estimator(model).coordinates).all()
    assert len(bars(DocumentTopicsDisplay.from_estimator(model, "a cat").ax_)) == len(words)
    assert WordTopicsDisplay.from_estimator(model, "CAT").title == "cat"


def test_identical_and_unused_topics_can_be_drawn(lda):
    lda.components_ = np.array([lda.components_[0], lda.components_[0], np.zeros(40)])
    lda.doc_topic_ = np.array([[0.5, 0.5, 0]])
    first, second, _ = TopicMapDisplay.from_estimator(lda).ax_.texts
    assert first.xy == pytest.approx(second.xy)
    assert tuple(first.xyann) != tuple(second.xyann)
    for kind in TopWordsDisplay, WordCloudDisplay:
        assert kind.from_estimator(lda, topics=2).ax_.texts[0].get_text() == "no words"


def test_gibbs_traces_share_axes_and_differ_in_more_than_colour(lda):
    ax = ConvergenceDisplay.from_estimator(lda, name="_one").ax_
    first, second = ConvergenceDisplay.from_estimator(lda, name="two", ax=ax).ax_.lines
    assert first.get_xdata().tolist() == [10, 20, 30]
    assert first.get_ydata().tolist() == lda.log_likelihood_.tolist()
    assert first.get_linestyle() != second.get_linestyle()
    assert [t.get_text() for t in ax.get_legend().texts] == ["training, _one", "training, two"]


def test_neural_losses_line_up_when_validation_began_late():
    model = ProdLDA()
    model.components_, model.loss_curve_ = np.eye(2), np.array([9.0, 7, 6])
    model.validation_loss_curve_ = np.array([8.0, 7.5])
    training, validation = ConvergenceDisplay.from_estimator(model).ax_.lines
    np.testing.assert_equal(training.get_xydata(), [[1, 9], [2, 7], [3, 6]])
    np.testing.assert_equal(validation.get_xydata(), [[1, np.nan], [2, 8], [3, 7.5]])


def test_mistakes_are_named_and_leave_no_figure(lda, corpus):
    with pytest.raises(NotFittedError):
        TopWordsDisplay.from_estimator(LDA())
    with pytest.raises(ValueError, match="no topic 3"):
        TopWordsDisplay.from_estimator(lda, topics=[0, 3])
    with pytest.raises(ValueError, match="0 panels"):
        WordCloudDisplay.from_estimator(lda, topics=[])
    with pytest.raises(ValueError, match="301 panels"):
        TopWordsDisplay.from_estimator(lda, topics=[0] * 301)
    with pytest.raises(ValueError, match="one document, but is 90"):
        DocumentTopicsDisplay.from_estimator(lda, corpus.counts)
    with pytest.raises(ValueError, match="top_n must be"):
        WordTopicsDisplay.from_estimator(lda, "w0001", top_n=0)
    with pytest.raises(ValueError, match=r"does not know 'w0039s'.*nearest words are 'w0039'"):
        WordTopicsDisplay.from_estimator(lda, "w0039s")
    with pytest.raises(ValueError, match="Pass the documents"):
        TopicMapDisplay.from_estimator(decomposition.NMF(2, tol=1).fit(corpus.counts))
    with pytest.raises(ValueError, match="LSI kept no trace"):
        ConvergenceDisplay.from_estimator(LSI(2).fit(corpus.counts))
    assert not pyplot.get_fignums()
