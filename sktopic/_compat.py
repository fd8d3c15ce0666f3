"""Every private scikit-learn name that sktopic uses, so that an upgrade breaks one file."""

from inspect import signature
from typing import Any

from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions
from sklearn.utils._set_output import _get_output_config as output_config
from sklearn.utils.validation import _check_method_params as index_params

__all__ = [
    "BaseSearchCV",
    "HasMethods",
    "Interval",
    "RealNotInt",
    "StrOptions",
    "accepts_sample_weight",
    "index_params",
    "output_config",
    "safe_indexing",
]


def accepts_sample_weight(scorer: Any) -> bool:
    """Tell whether scikit-learn's own searches would give this scorer the weights."""
    if hasattr(scorer, "_accept_sample_weight"):
        return bool(scorer._accept_sample_weight())
    return "sample_weight" in signature(scorer).parameters
