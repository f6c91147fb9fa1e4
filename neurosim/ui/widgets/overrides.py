"""Keep errors from leaving the Python methods that Qt calls, such as `paintEvent` or `sizeHint`.

PySide 6.9 cannot carry an exception back through Qt. Depending on the method, it ends the process,
hangs, or loses the error. So each such method is wrapped when its class is defined, and the wrapper
hands any error to `sys.excepthook`, where the errors of signals and timers also go.
"""

import functools
import sys
import traceback
import warnings
from collections.abc import Callable
from types import FunctionType
from typing import Any

from PySide6.QtCore import QEvent, QObject

# pyqtgraph also redefines many methods that Qt never calls, such as `setPen`, and it catches their
# errors itself. Of its methods, only these and the handlers of events are wrapped.
_PYQTGRAPH_OVERRIDES = {
    "boundingRect",
    "event",
    "eventFilter",
    "itemChange",
    "paint",
    "shape",
    "sizeHint",
}
# The property that marks a window whose closing has failed before.
_CLOSING_FAILED = "closing_failed"


def guard_all_overrides() -> None:
    """Wrap the overrides of every subclass of any Qt class that is defined from now on."""
    root: Any = QObject.__base__

    def on_new_class(cls: Any, /, **keywords: Any) -> None:
        super(root, cls).__init_subclass__(**keywords)
        _guard_class(cls)

    root.__init_subclass__ = classmethod(on_new_class)


def _guard_class(cls: type) -> None:
    """Wrap each method of a new class that replaces a method of Qt's."""
    qt_bases = [base for base in cls.__mro__ if base.__module__.startswith("PySide6.")]
    if cls in qt_bases:
        return
    is_pyqtgraph = cls.__module__.startswith("pyqtgraph.")
    for name, method in list(vars(cls).items()):
        if not isinstance(method, FunctionType) or name.startswith("_"):
            continue
        if is_pyqtgraph and not (name in _PYQTGRAPH_OVERRIDES or name.endswith("Event")):
            continue
        if any(name in vars(base) for base in qt_bases):
            setattr(cls, name, _guarded(method))


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    """Return a method that reports an error and returns None, instead of raising it."""

    @functools.wraps(method)
    def guarded(self: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return method(self, *arguments, **keywords)
        except BaseException as error:
            if method.__name__ == "closeEvent":
                _stay_open_once(self, *arguments)
            _report(error)
            return None

    return guarded


def _stay_open_once(window: QObject, event: QEvent) -> None:
    """Refuse the first close that fails, so that the work can be saved, but not a later one."""
    if not window.property(_CLOSING_FAILED):
        window.setProperty(_CLOSING_FAILED, True)
        event.ignore()


def _report(error: BaseException) -> None:
    """Hand an error to `sys.excepthook`, without raising another."""
    # PySide takes None for a zero, a false or an empty size, and would warn that it has.
    warnings.filterwarnings("ignore", "Invalid return value in function", RuntimeWarning)
    # The traceback would keep alive a painter that is still at work on its widget.
    traceback.clear_frames(error.__traceback__)
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except Exception:
        traceback.print_exc()
