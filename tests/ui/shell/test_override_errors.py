"""An error in a method that Qt calls is reported like any other, and the program goes on."""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import neurosim.ui

# The real window is launched, and one part of it after another is made to fail.
SCRIPT = """
import sys

from neurosim.ui.shell import application

import pyqtgraph as pg
from PySide6.QtCore import QAbstractListModel, QRectF, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QListView, QVBoxLayout, QWidget

from neurosim.ui.widgets import dialogs
from neurosim.ui.shell.window import MainWindow

kept = []


def failing(base, name, **others):
    # Each has a line of its own, since an error is logged once for each place.
    code = f"def {name}(self, *arguments):\\n    raise IndexError('in {name}')"
    exec(compile(code, name, "exec"), {}, others)
    return type("Failing", (base,), others)


class Unfinished(QWidget):
    def paintEvent(self, event):
        painter = QPainter(self)
        raise IndexError("with an open painter")


class Axis(pg.AxisItem):
    def tickStrings(self, *arguments):
        raise IndexError("under pyqtgraph's own paint")


def fail_everywhere():
    (window,) = (k for k in QApplication.topLevelWidgets() if isinstance(k, MainWindow))
    layout = QVBoxLayout(holder := QWidget())
    for name in ("event", "showEvent", "resizeEvent", "paintEvent", "sizeHint"):
        layout.addWidget(failing(QWidget, name)(), 1)
    layout.addWidget(Unfinished(), 1)
    layout.addWidget(plot := pg.PlotWidget(axisItems={"left": Axis("left")}), 1)
    usual = {"paint": lambda *_: None, "boundingRect": lambda _: QRectF(0, 0, 1, 1)}
    for name in usual:
        plot.addItem(failing(pg.GraphicsObject, name, **usual)(), ignoreBounds=True)
    usual = {"rowCount": lambda *_: 2, "data": lambda *_: None}
    for name in usual:
        layout.addWidget(view := QListView(), 1)
        view.setModel(failing(QAbstractListModel, name, **usual)(view))
    kept.append(holder)
    holder.resize(400, 1400)
    holder.show()
    holder.grab()
    # The product's own overrides: the canvas's painting, and closing the window.
    window.show_work()
    window.window_layout.view("network").canvas._lay_out = lambda: [][0]
    window.grab()
    window.documents.ask_to_close_project = lambda: {}["closing"]
    print("closed at once:", window.close())
    QTimer.singleShot(100, lambda: finish(window))


def finish(window):
    print("closed at last:", window.close())
    QApplication.exit(0)


dialogs.ask = lambda parent, text, answers: print(text)
application.start()
QTimer.singleShot(0, fail_everywhere)
status = application.launch(None, "en")
print("ended by itself")
sys.exit(status)
"""


def test_no_error_in_an_override_ends_the_program(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=Path(neurosim.__file__).parents[1],
        env=os.environ | {"NEUROSIM_HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert done.returncode == 0, done.stderr
    for line in ("closed at once: False", "Something went wrong", "at last: True", "by itself"):
        assert line in done.stdout
    log = (tmp_path / "neurosim.log").read_text(encoding="utf-8")
    names = "event showEvent resizeEvent paintEvent sizeHint paint boundingRect rowCount data"
    causes = [f"in {name}\n" for name in names.split()]
    causes += ["an open painter", "pyqtgraph's own paint", "index out of range", "'closing'"]
    assert [cause for cause in causes if cause not in log] == []


def test_every_override_of_the_product_is_guarded():
    for module in pkgutil.walk_packages(neurosim.ui.__path__, "neurosim.ui."):
        importlib.import_module(module.name)
    classes, overrides = [QObject], []
    for each in classes:
        classes += each.__subclasses__()
    for each in (k for k in classes if k.__module__.startswith("neurosim.")):
        qt_base = next(k for k in each.__mro__ if k.__module__.startswith("PySide6."))
        methods = {k: v for k, v in vars(each).items() if callable(v) and not k.startswith("_")}
        overrides += [method for name, method in methods.items() if hasattr(qt_base, name)]
    assert len(overrides) > 100
    assert [method for method in overrides if not hasattr(method, "__wrapped__")] == []


@pytest.mark.parametrize("name", ["paintEvent", "showEvent", "sizeHint"])
def test_a_test_still_hears_of_such_an_error(qtbot, name):
    widget = type("Failing", (QWidget,), {name: lambda *_: 1 / 0})()
    qtbot.addWidget(widget)
    with qtbot.captureExceptions() as errors:
        widget.show()
        widget.grab()
        widget.hide()
    assert {kind for kind, _, _ in errors} == {ZeroDivisionError}
