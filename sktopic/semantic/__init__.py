"""The topic model that clusters documents by their meaning and their words."""

from sktopic.semantic._model import SemanticTM

__all__ = ["SemanticTM"]
