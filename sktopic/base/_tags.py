"""What a model declares about itself, so that no other part has to know its class."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TargetTags, get_tags

from sktopic._data.terms import columns_of, read_terms


@dataclass(kw_only=True)
class TopicTags(Tags):
    """scikit-learn's tags, and what a topic model adds to them.

    A model sets them in ``__sklearn_tags__``, where they may depend on its parameters. The
    command line, the dashboard, scorers, checkpoints and inspection read them.

    Attributes
    ----------
    word_weights : {"probabilities", "non_negative", "signed"}
        What the rows of `components_` hold. With signed weights, θ is signed too.
    has_likelihood : bool
        Whether it gives held-out words a probability. `LikelihoodMixin` sets this.
    finds_n_topics : bool
        Whether `fit` chooses the number of topics.
    reads_counts : bool
        Whether a new document's θ depends on the counts of its words.
    reads_unknown_words : bool
        Whether it can read a text that has no word of its vocabulary.
    reads_weights : bool
        Whether it takes weights such as TF-IDF as they are, and not as counts.
    reads_embeddings : bool
        Whether it reads an embedding of each document.
    reads_columns : list of str
        The columns that it reads from a table that has them, besides the text.
    column_parameters : list of str
        The parameters whose values name further columns that it reads.
    formula_parameters : list of str
        The parameters whose values are formulas, which name further columns that it reads.
    needs_labels, needs_links : bool
        Whether it would be a plainer model without ``y``, or without a ``links`` column.
    needs_one_of : list of str
        The parameters of which one must be set, or it would be a plainer model.
    needs_torch : bool
        Whether it needs PyTorch.
    has_progress_bar : bool
        Whether ``verbose`` shows a progress bar, and does not print a line for each step.

    Examples
    --------
    >>> from sklearn.utils import get_tags
    >>> from sktopic import LSI, RTM
    >>> get_tags(LSI()).word_weights, get_tags(RTM()).needs_links
    ('signed', True)
    """

    word_weights: Literal["probabilities", "non_negative", "signed"] = "probabilities"
    has_likelihood: bool = False
    finds_n_topics: bool = False
    reads_counts: bool = True
    reads_unknown_words: bool = False
    reads_weights: bool = False
    reads_embeddings: bool = False
    reads_columns: list[str] = field(default_factory=list)
    column_parameters: list[str] = field(default_factory=list)
    formula_parameters: list[str] = field(default_factory=list)
    needs_labels: bool = False
    needs_links: bool = False
    needs_one_of: list[str] = field(default_factory=list)
    needs_torch: bool = False
    has_progress_bar: bool = True


def tags_of(model: Any) -> TopicTags:
    """Return the tags that a model declares, or guess them for another library's."""
    if isinstance(model, BaseEstimator) and isinstance(tags := get_tags(model), TopicTags):
        return tags
    from sktopic.base._foreign import guess_tags  # which loads sklearn.decomposition

    return TopicTags(None, TargetTags(required=False), **guess_tags(model))


def declared_columns(model: Any) -> list[str]:
    """Return the names of all the columns that a model reads, besides the text."""
    tags = tags_of(model)
    parameters = [*tags.column_parameters, *tags.formula_parameters]
    named = (named_columns(tags, name, getattr(model, name)) for name in parameters)
    return [*tags.reads_columns, *(name for names in named for name in names)]


def named_columns(tags: TopicTags, parameter: str, value: Any) -> list[str]:
    """Return the columns that a value of a column parameter or a formula parameter names."""
    if value is None:
        return []
    if parameter in tags.formula_parameters:
        return columns_of(read_terms(value))
    return [value] if isinstance(value, str) else list(value)


def unmet_parameters(model: Any) -> list[str]:
    """Return the parameters of which a model needs one, if it has been given none of them."""
    needed = tags_of(model).needs_one_of
    values = (getattr(model, name) for name in needed)
    is_met = any(v is not None and (not hasattr(v, "__len__") or len(v)) for v in values)
    return [] if is_met else needed
