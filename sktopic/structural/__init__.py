"""The topic model with correlated topics and covariates."""

from sktopic.structural._model import STM

__all__ = ["STM"]
