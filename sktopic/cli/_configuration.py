"""From the configuration file of ``sktopic tune`` to a search."""

from inspect import signature
from pathlib import Path
from typing import Any

from sklearn.metrics import get_scorer_names
from sklearn.model_selection import KFold

from sktopic.cli._models import build_model
from sktopic.cli._values import check_names, parse_value, read_settings
from sktopic.model_selection import BayesSearchCV, ParetoSearchCV, PublishedSplit, WholeCorpus
from sktopic.model_selection._space_sources import dimension_from_file

FORMAT = "sktopic-tune-1"
SECTIONS = {"format": str, "model": str, "parameters": dict, "space": dict, "search": dict}
SPLITTERS = {"whole": WholeCorpus, "published": PublishedSplit}
SET_BY_THE_COMMAND = {"estimator", "search_spaces", "checkpoint", "verbose"}
HELD_OUT_FOLDS = 5


def read_search(path: Path) -> Any:
    """Return the unfitted search that a file describes."""
    config = read_settings(path)
    try:
        _check_sections(config)
        space = {k: dimension_from_file(k, entry) for k, entry in config.get("space", {}).items()}
        fixed = {
            name: parse_value(name, value, path.parent) if _is_special(value) else value
            for name, value in config.get("parameters", {}).items()
        }
        model = build_model(config.get("model", "LDA"), fixed, searched=space)
        return _search(model, space or None, config.get("search", {}))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _check_sections(config: Any) -> None:
    if not isinstance(config, dict):
        raise ValueError("It must hold one table, with keys such as model and space.")
    if config.get("format", FORMAT) != FORMAT:
        raise ValueError(
            f"Its format is {config['format']!r}, but this release reads {FORMAT!r}. If it is "
            "newer, upgrade sktopic."
        )
    check_names(config, SECTIONS, "A configuration", "key")
    for name, value in config.items():
        if not isinstance(value, SECTIONS[name]):
            raise ValueError(f"{name} must be {'a name' if SECTIONS[name] is str else 'a table'}.")


def _is_special(value: Any) -> bool:
    """Tell whether a value names a file, or is the None that TOML lacks."""
    return isinstance(value, str) and (value.startswith("@") or value.lower() == "none")


def _search(model: Any, space: dict[str, Any] | None, settings: dict[str, Any]) -> Any:
    scoring = settings.get("scoring", "npmi")
    names = scoring if isinstance(scoring, list) else [scoring]
    cls: Any = ParetoSearchCV if len(names) > 1 else BayesSearchCV
    known = [name for name in signature(cls).parameters if name not in SET_BY_THE_COMMAND]
    check_names(settings, known, "[search]", "setting")
    if settings.get("refit") is False:
        raise ValueError("The chosen model is always fitted. Leave out refit.")
    # Coherence is noisy in small folds, but a perplexity or a prediction needs unseen documents.
    cv = settings.get("cv", HELD_OUT_FOLDS if any(map(_needs_unseen, names)) else "whole")
    own = {"scoring": names, "cv": _splitter(cv)}
    search = cls(model, space, **{"random_state": 0} | settings | own)
    search._validate_params()
    return search


def _needs_unseen(scorer: Any) -> bool:
    return scorer == "neg_perplexity" or scorer in get_scorer_names()


def _splitter(cv: Any) -> Any:
    if isinstance(cv, int) and cv > 1:
        return KFold(cv, shuffle=True)  # the search seeds it
    if not isinstance(cv, str) or cv not in SPLITTERS:
        raise ValueError(f'cv must be "whole", "published" or a number of folds, not {cv!r}.')
    return SPLITTERS[cv]()
