"""Every private scikit-learn name that sktopic uses, so that an upgrade breaks one file."""

from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions

__all__ = ["HasMethods", "Interval", "RealNotInt", "StrOptions", "safe_indexing"]
