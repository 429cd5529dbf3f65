"""GSMax for PyTorch, and a head that makes any classifier find sub-classes."""

from ._head import DiscoveryHead, DiscoveryLoss
from ._load import Model, load
from ._operator import DECOMPOSITIONS, GSMax, gsmax

__all__ = ["DECOMPOSITIONS", "DiscoveryHead", "DiscoveryLoss", "GSMax", "Model", "gsmax", "load"]
