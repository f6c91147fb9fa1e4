"""A neural-network simulator for classrooms. In Python, start with `neurosim.open`."""

import os

__all__ = ["InputError", "Model", "open"]
__version__ = "0.3.0"

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
# A wheel holds the resources inside the package; a checkout keeps them beside it.
_HOMES = (os.path.join(_PACKAGE, "resources"), os.path.join(_PACKAGE, os.pardir, "resources"))
RESOURCES = os.path.normpath(next(filter(os.path.isdir, _HOMES)))


def __getattr__(name: str) -> object:
    """The Python interface is loaded when it is first used."""
    if name not in __all__:
        raise AttributeError(f"module 'neurosim' has no attribute '{name}'")
    return getattr(__import__("neurosim.api.model", fromlist=[name]), name)
