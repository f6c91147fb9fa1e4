"""Shortcuts as this platform has them."""

import sys

from PySide6.QtGui import QKeySequence

# Qt's Ctrl is a Mac's Command. There these keys are the system's own, or are not on the keyboard.
_ON_A_MAC = {
    "Ctrl+Tab": "Ctrl+Alt+Right",
    "Ctrl+Shift+Tab": "Ctrl+Alt+Left",
    "F11": "Ctrl+Shift+F",
    "Del": "Backspace",
}


def keys_here(keys: str) -> QKeySequence:
    return QKeySequence(_ON_A_MAC.get(keys, keys) if sys.platform == "darwin" else keys)
