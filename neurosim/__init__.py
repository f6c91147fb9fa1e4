"""A neural-network simulator for classrooms."""

import os

__version__ = "0.1.0"

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
# A wheel holds the resources inside the package; a checkout keeps them beside it.
_HOMES = (os.path.join(_PACKAGE, "resources"), os.path.join(_PACKAGE, os.pardir, "resources"))
RESOURCES = os.path.normpath(next(filter(os.path.isdir, _HOMES)))
