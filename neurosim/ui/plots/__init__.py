"""The views that draw plots. This is the only package that may import pyqtgraph."""

import os

# Without this, pyqtgraph would use whichever Qt binding it found first.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
