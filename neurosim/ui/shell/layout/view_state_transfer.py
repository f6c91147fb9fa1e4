"""Copying what the user has typed, drawn or chosen from old views into new ones.

A change of theme, language or text size makes all the views again. Each pane lists the attributes
to copy in its `kept`, in ui/state/panes.py.
"""

from operator import attrgetter

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QLineEdit, QPlainTextEdit, QWidget

from neurosim.ui.shell.layout.card import Card
from neurosim.ui.state.cards import suits
from neurosim.ui.state.view import View
from neurosim.ui.widgets.fields import TextField


def carry_over(old: Card, new: Card) -> None:
    """Give a new card the old one's tab, and whatever was typed, drawn or chosen in its views."""
    new.open(old.current)
    if old.views:
        new.front()
    for key, old_view in old.views.items():
        paths = new.panes[key].kept
        fits = suits(new.panes[key], old_view.session.snapshot.record.compiled)
        if not fits or not (paths or _free_text_lines(old_view)):
            continue
        view = new.view(key)
        # Some controls are made only when a view is first refreshed.
        view.refresh()
        for path in paths:
            _carry_attribute(old_view, view, path)
        for old_line, line in zip(_free_text_lines(old_view), _free_text_lines(view), strict=False):
            line.setText(old_line.text())
        view.refresh()
    if new.views:
        # It hides the corners of the views that have just been made.
        new.front()


def _free_text_lines(view: View) -> list[QLineEdit]:
    """Return the lines that hold the user's own words. A `TextField` only shows a value."""
    return [line for line in view.findChildren(QLineEdit) if not isinstance(line, TextField)]


def _carry_attribute(old: View, new: View, path: str) -> None:
    """Copy a value, or the state of a control. A path such as "pad.strokes" goes into a part."""
    value = attrgetter(path)(old)
    if isinstance(value, QWidget):
        _carry_control(value, attrgetter(path)(new))
    else:
        owner, _, name = path.rpartition(".")
        setattr(attrgetter(owner)(new) if owner else new, name, value)


def _carry_control(old: QWidget, new: QWidget) -> None:
    """Copy a button's tick, a slider's value or a text with its cursor, without any signal."""
    with QSignalBlocker(new):
        if isinstance(old, QAbstractButton) and isinstance(new, QAbstractButton):
            new.setChecked(old.isChecked())
        elif isinstance(old, QAbstractSlider) and isinstance(new, QAbstractSlider):
            new.setRange(old.minimum(), old.maximum())
            new.setValue(old.value())
        elif isinstance(old, QPlainTextEdit) and isinstance(new, QPlainTextEdit):
            new.setPlainText(old.toPlainText())
            cursor = new.textCursor()
            cursor.setPosition(old.textCursor().position())
            new.setTextCursor(cursor)
        else:
            raise TypeError(f"The state of a {type(old).__name__} cannot be carried over.")
