"""Asking questions of a fitted model."""

from sktopic.inspection._effects import covariate_effects

__all__ = ["covariate_effects"]
