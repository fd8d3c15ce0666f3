"""Topic models that are variational autoencoders. PyTorch is loaded only to use one."""

from sktopic.neural._contextual import CombinedTM, ZeroShotTM
from sktopic.neural._etm import ETM
from sktopic.neural._models import NVDM, NeuralLDA, ProdLDA
from sktopic.neural._rtm import NeuralRTM

__all__ = ["ETM", "NVDM", "CombinedTM", "NeuralLDA", "NeuralRTM", "ProdLDA", "ZeroShotTM"]
