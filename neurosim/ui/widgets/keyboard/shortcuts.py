"""Replacements for the keyboard shortcuts that a Mac cannot use."""

import sys

from PySide6.QtGui import QKeySequence

# Qt's Ctrl is a Mac's Command. There these keys are the system's own, or are not on the keyboard.
_ON_A_MAC = {
    "Ctrl+Tab": "Ctrl+Alt+Right",
    "Ctrl+Shift+Tab": "Ctrl+Alt+Left",
    "F11": "Ctrl+Shift+F",
    "Del": "Backspace",
}


def platform_shortcut(keys: str) -> QKeySequence:
    """Return the shortcut to use on this platform for one written as on Windows, such as "F11"."""
    if sys.platform == "darwin":
        keys = _ON_A_MAC.get(keys, keys)
    return QKeySequence(keys)
