"""The plots. Only this package uses pyqtgraph."""

import os

# Left to choose, pyqtgraph takes any Qt that it finds.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
