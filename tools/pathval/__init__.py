"""Tools around the pathval Click package.

The public interface is what this module exports, and `pathval.packets`: see docs/python.md.

Each folder has one job, and imports only from the rows below its own:

    interface.py                      experiments from Python
    commands                          parse the command line, and print
    packets                           scapy layers; protecting and verifying packets by hand
    experiments                       simulations, and their figures
    deployment, capture, reproduce    separate nodes; pcap files; the papers' experiments
    running                           the engines and the key authority, and their results
    configuration                     what is to run, written as Click configurations
    topology                          topology files, paths and addresses
    support                           errors, the terminal, processes and files
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pathval.support.errors import PathvalError

if TYPE_CHECKING:
    from pathval.interface import load, run
    from pathval.packets import Line

__version__ = "0.1.0"
__all__ = ["Line", "PathvalError", "load", "run"]

# These are imported when they are first used, so that the command starts quickly.
_MODULES = {"load": "interface", "run": "interface", "Line": "packets"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'pathval' has no attribute {name!r}")
    return getattr(import_module(f"pathval.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
