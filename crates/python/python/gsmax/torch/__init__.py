"""GSMax for PyTorch, and a head that makes any classifier find sub-classes."""

from ._head import DiscoveryHead, DiscoveryLoss
from ._load import Model, load
from ._operator import DECOMPOSITIONS, GSMax, ground, gsmax, log_gsmax, log_odds

__all__ = [
    "DECOMPOSITIONS",
    "DiscoveryHead",
    "DiscoveryLoss",
    "GSMax",
    "Model",
    "ground",
    "gsmax",
    "load",
    "log_gsmax",
    "log_odds",
]
