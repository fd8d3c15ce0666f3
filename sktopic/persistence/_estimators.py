"""Taking an estimator apart into parameters and attributes, and putting it together again."""

import inspect
import warnings
from typing import Any, NamedTuple

import sklearn
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import Pipeline

from sktopic._utils.messages import warn
from sktopic.base import BaseTopicModel
from sktopic.persistence._archive import UnknownNameError
from sktopic.persistence._tags import is_of_version_1
from sktopic.preprocessing import SentenceEncoder

# These describe a machine and not a model. No file may choose where a cache is read or written.
LOCAL_PARAMETERS: dict[type, set[str]] = {
    Pipeline: {"memory"},
    BaseTopicModel: {"checkpoint"},
    SentenceEncoder: {"cache_dir", "device"},
}

# Of scikit-learn's classes only documented attributes are stored, since the others change. A
# subclass of ours lists them as its `_saved_attributes`.
DOCUMENTED_ATTRIBUTES: dict[type, list[str]] = {
    CountVectorizer: ["vocabulary_", "fixed_vocabulary_", "idf_"],
    TfidfTransformer: ["idf_", "n_features_in_", "feature_names_in_"],
}
SCIKIT_LEARNS_OWN = "__", "_skl", "_metadata_request"  # how such attributes' names start


class Parts(NamedTuple):
    """All that is stored of an estimator."""

    parameters: dict[str, Any]
    attributes: dict[str, Any]
    output: str | None  # as given to `set_output`


def take_apart(estimator: Any) -> Parts:
    """Return what `assemble` needs."""
    cls, parameters = type(estimator), estimator.get_params(deep=False)
    held = vars(estimator) | {
        name: getattr(estimator, name) for name in _documented(cls) if hasattr(estimator, name)
    }
    return Parts(
        {k: v for k, v in parameters.items() if not _is_local(cls, k)},
        {k: v for k, v in held.items() if k not in parameters and _is_stored_attribute(cls, k)},
        vars(estimator).get("_sklearn_output_config", {}).get("transform"),
    )


def assemble(cls: type, parts: Parts) -> Any:
    """Undo `take_apart`. A parameter that was added since the file was written gets its default."""
    strays = [name for name in parts.parameters if _is_local(cls, name)]
    strays += [name for name in parts.attributes if not _is_stored_attribute(cls, name)]
    if strays:
        raise ValueError(f"No saved {cls.__name__} has {strays[0]!r}.")
    estimator = cls(**_known_parameters(cls, parts.parameters))
    check_reach(estimator)
    if isinstance(estimator, CountVectorizer) and parts.attributes:
        _fit_to_vocabulary(estimator, parts.attributes["vocabulary_"])
    for name, value in parts.attributes.items():
        setattr(estimator, name, value)
    if parts.output is not None:
        estimator.set_output(transform=parts.output)
    return estimator


def check_reach(estimator: Any) -> None:
    """Refuse the settings with which a loaded estimator would open files or send texts away."""
    if (source := vars(estimator).get("input", "content")) != "content":
        raise ValueError(
            f"With input={source!r} it would open the files that texts name. Call its "
            "set_params(input='content'), and pass it the texts themselves."
        )
    if vars(estimator).get("spotlight_url") is not None:
        raise ValueError(
            "With spotlight_url it would send texts to a server that a file chose. Save the "
            "steps after it, and mark the texts yourself."
        )


def _documented(cls: type) -> list[str]:
    listed = (names for c, names in DOCUMENTED_ATTRIBUTES.items() if issubclass(cls, c))
    return next(listed, getattr(cls, "_saved_attributes", []))


def _is_scikit_learns(cls: type) -> bool:
    return bool(_documented(cls)) or cls.__module__.startswith("sklearn.")


def _is_local(cls: type, name: str) -> bool:
    return any(name in names for c, names in LOCAL_PARAMETERS.items() if issubclass(cls, c))


def _known_parameters(cls: type, stored: dict[str, Any]) -> dict[str, Any]:
    """Leave out what the installed scikit-learn lacks, which no upgrade of ours can foresee."""
    known = inspect.signature(cls).parameters
    for name in (name for name in stored if name not in known):
        if not _is_scikit_learns(cls):
            raise UnknownNameError(f"gives {cls.__name__} the parameter {name!r:.100}")
        warn(
            f"The saved {cls.__name__} has {name}={stored[name]!r:.100}, which scikit-learn "
            f"{sklearn.__version__} does not take. It is left out; check the results.",
        )
    return {name: value for name, value in stored.items() if name in known}


def _is_stored_attribute(cls: type, name: str) -> bool:
    if _is_scikit_learns(cls) and not is_of_version_1(cls):
        return name in _documented(cls)
    shadows = inspect.getattr_static(cls, name, None) is not None
    is_parameter = name in inspect.signature(cls).parameters
    return not (shadows or is_parameter or name.startswith(SCIKIT_LEARNS_OWN))


def _fit_to_vocabulary(vectorizer: CountVectorizer, vocabulary: dict[str, int]) -> None:
    """Let scikit-learn set up its private state, whatever that is in this release."""
    given = vectorizer.vocabulary
    with warnings.catch_warnings(action="ignore"):  # the user saw them at the real fit
        vectorizer.set_params(vocabulary=vocabulary).fit([""]).set_params(vocabulary=given)
