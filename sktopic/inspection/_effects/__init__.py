"""How topics' shares vary with the documents' covariates."""

from sktopic.inspection._effects.table import RESULT_COLUMNS, covariate_effects

__all__ = ["RESULT_COLUMNS", "covariate_effects"]
