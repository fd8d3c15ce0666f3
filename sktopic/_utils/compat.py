"""The private or unstable parts of scikit-learn that we use, kept in one file for upgrades."""

from inspect import signature
from typing import TYPE_CHECKING, Any

from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as openmp_threads
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions
from sklearn.utils._set_output import _get_output_config as output_config
from sklearn.utils.validation import _check_method_params as index_params

if TYPE_CHECKING:
    from sklearn.model_selection._search import BaseSearchCV

__all__ = [
    "BaseSearchCV",
    "HasMethods",
    "Interval",
    "RealNotInt",
    "StrOptions",
    "accepts_sample_weight",
    "index_params",
    "logistic_regression",
    "openmp_threads",
    "output_config",
    "safe_indexing",
]


def accepts_sample_weight(scorer: Any) -> bool:
    """Tell whether scikit-learn's own searches would give this scorer the weights."""
    if hasattr(scorer, "_accept_sample_weight"):
        return bool(scorer._accept_sample_weight())
    return "sample_weight" in signature(scorer).parameters


def logistic_regression(penalty: float, **options: Any) -> Any:
    """Return a regression with this L2 penalty, which is `alpha` from scikit-learn 1.10 on."""
    from sklearn.linear_model import LogisticRegression

    if "alpha" in signature(LogisticRegression).parameters:
        return LogisticRegression(alpha=penalty, **options)
    return LogisticRegression(C=1 / penalty, **options)


if not TYPE_CHECKING:  # or type checkers would accept any name

    def __getattr__(name: str) -> object:
        """Import on first use what would bring all of scikit-learn's metrics to every model."""
        if name == "BaseSearchCV":
            from sklearn.model_selection._search import BaseSearchCV

            return BaseSearchCV
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
