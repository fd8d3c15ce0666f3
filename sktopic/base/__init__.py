"""What every topic model shares."""

from sktopic.base._model import BaseTopicModel

__all__ = ["BaseTopicModel"]
