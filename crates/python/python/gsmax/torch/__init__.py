"""GSMax for PyTorch, and a head that makes any classifier find sub-classes."""

from ._head import DiscoveryHead, DiscoveryLoss
from ._operator import DECOMPOSITIONS, GSMax, gsmax

__all__ = ["DECOMPOSITIONS", "DiscoveryHead", "DiscoveryLoss", "GSMax", "gsmax"]
