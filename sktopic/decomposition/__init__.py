"""Topic models over scikit-learn's solvers."""

from sktopic.decomposition._factorizations import LSI, NMF
from sktopic.decomposition._variational import VariationalLDA

__all__ = ["LSI", "NMF", "VariationalLDA"]
