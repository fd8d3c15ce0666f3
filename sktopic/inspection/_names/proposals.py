"""`propose_names` and `describe_topics`."""

from typing import TYPE_CHECKING, Any

from sktopic.base._topics import Topics
from sktopic.inspection._names.choice import choose_names
from sktopic.inspection._names.examples import typical_texts
from sktopic.inspection._names.prompts import Interview, LanguageModel
from sktopic.inspection._names.sample import Sample
from sktopic.inspection._reading import Reading

if TYPE_CHECKING:
    import pandas as pd


def propose_names(
    estimator: Any,
    X: Any = None,
    *,
    language_model: LanguageModel | None = None,
    verbose: int | bool = 0,
) -> list[str]:
    """Propose a name for each topic, such as "card about to expire".

    A name is a phrase from the topic's documents, or a list of its words, and most of those
    documents have one of its words. If the model has a sentence encoder, that helps to choose. A
    topic that has a name keeps it, and no proposed name is nearly the same as another name.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists or table, default=None
        Where to look for phrases. Without it, or with counts, the top words are used.
    language_model : callable, default=None
        A function from a prompt to a text, such as a `ChatClient`, which then writes the names.
        It is shown each topic's top words, and excerpts of eight documents. If a call fails or
        its answer is no name, that topic is named as without it, and there is a warning. If no
        call succeeds, the error is raised.
    verbose : int or bool, default=0
        Whether to show a progress bar while the language model is asked.

    Returns
    -------
    names : list of str
        One for each topic, as the model's ``set_topic_names`` takes them.

    References
    ----------
    Q. Mei, X. Shen and C. Zhai, "Automatic labeling of multinomial topic models", KDD, 2007.

    S. Terragni, PhD thesis, section 3.4.2.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import propose_names
    >>> texts = ["The guide dogs are here.", "The interest rates are up."] * 10
    >>> lda = LDA(2, random_state=0).fit(texts)
    >>> sorted(lda.set_topic_names(propose_names(lda, texts)).get_feature_names_out())
    ['guide dogs', 'interest rates']
    """
    topics = Topics(estimator)
    _check_language_model(language_model, topics)
    sample = None if X is None else _sample(Reading(topics, X))
    names = choose_names(topics, sample)
    if language_model is None:
        return names
    return Interview(language_model, topics, sample, bool(verbose)).names(names)


def describe_topics(
    estimator: Any,
    X: Any,
    *,
    language_model: LanguageModel | None = None,
    verbose: int | bool = 0,
) -> "pd.DataFrame":
    """Propose a name and a description for each topic, as for a codebook.

    The description is the topic's most typical short document, or sentence of a long one. A topic
    that has a name or a description keeps it.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists or table
        The documents to choose from.
    language_model : callable, default=None
        A function from a prompt to a text, which then writes the names and the descriptions. See
        `propose_names`.
    verbose : int or bool, default=0
        Whether to show progress bars while the language model is asked.

    Returns
    -------
    table : pandas.DataFrame
        A row for each topic: ``topic``, ``name`` as from `propose_names`, and ``description``,
        which is None if `X` has no text of the topic.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import describe_topics
    >>> texts = ["The guide dogs are here.", "The interest rates are up."] * 10
    >>> table = describe_topics(LDA(2, random_state=0).fit(texts), texts)
    >>> table.sort_values("name")[["name", "description"]].values.tolist()[0]
    ['guide dogs', 'The guide dogs are here.']
    """
    import pandas as pd

    topics = Topics(estimator)
    _check_language_model(language_model, topics)
    if (sample := _sample(Reading(topics, X))) is None:
        raise ValueError("Descriptions are taken from texts, but X has only counts. Pass texts.")
    names, descriptions = choose_names(topics, sample), _descriptions(sample)
    if language_model is not None:
        interview = Interview(language_model, topics, sample, bool(verbose))
        names, given = interview.names(names), topics.descriptions
        wanted = [topic for topic in range(len(topics)) if topic not in given]
        descriptions |= interview.descriptions(names, wanted)
    column = pd.Series(map(descriptions.get, range(len(topics))), dtype=object)
    return pd.DataFrame({"topic": range(len(topics)), "name": names, "description": column})


def names_of(reading: Reading, use_encoder: bool = True) -> list[str]:
    """Return what `propose_names` does. Without the encoder, nothing is embedded for it."""
    return choose_names(reading.topics, _sample(reading), use_encoder)


def descriptions_of(reading: Reading) -> dict[int, str]:
    """Return each topic's own description, or else its most typical short text if it has any."""
    sample = _sample(reading)
    return dict(reading.topics.descriptions) if sample is None else _descriptions(sample)


def _descriptions(sample: Sample) -> dict[int, str]:
    given = sample.topics.descriptions
    wanted = (topic for topic in range(len(sample.topics)) if topic not in given)
    return given | {topic: text for topic in wanted for text in typical_texts(sample, topic, 1)}


def _sample(reading: Reading) -> Sample | None:
    return None if reading.texts is None else Sample(reading)


def _check_language_model(language_model: object, topics: Topics) -> None:
    if language_model is None:
        return
    if not callable(language_model):
        raise TypeError(
            "language_model must be a function from a prompt to a text, not a "
            f"{type(language_model).__name__}. For a server, pass ChatClient(url, model)."
        )
    if not topics.has_words:
        raise ValueError(
            "The model's columns have no words, so a language model has nothing to read. Fit it "
            "on texts, or with vocabulary=."
        )
