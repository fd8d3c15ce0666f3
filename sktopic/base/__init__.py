"""What topic models share, and what a model of your own is built from."""

from sktopic.base._likelihood import LikelihoodMixin
from sktopic.base._model import BaseTopicModel
from sktopic.base._tags import TopicTags

__all__ = ["BaseTopicModel", "LikelihoodMixin", "TopicTags"]
