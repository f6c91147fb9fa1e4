"""The base of the dialogs in which data is previewed or put together before it is used."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QWidget

from neurosim.language import InputError
from neurosim.ui.widgets import dialogs, factory, theme, waiting


class DataDialog(QDialog):
    """A dialog that says why it refuses something, and stays open with all that was chosen.

    A subclass passes its widgets to `lay_out`, and implements `present` and `finish`.
    """

    def __init__(self, parent: QWidget, title: str, accept_text: str) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle(title)
        # The message of the last error, and the button that accepts the dialog.
        self.trouble = factory.label(style="bad")
        self.go = factory.button(accept_text, self.accept, style="primary")
        self._footer = factory.row(self.trouble, dialogs.button_row(self, self.go))
        self._footer.setStretch(0, 1)

    def present(self) -> None:
        """Bring the widgets up to date with what has been chosen."""
        raise NotImplementedError

    def finish(self) -> None:
        """Use the data. The dialog stays open if this raises InputError or Cancelled."""
        raise NotImplementedError

    def lay_out(self, *parts: factory.Part) -> None:
        """Put these parts in a column, above the error message and the buttons."""
        self.setLayout(factory.column(*parts, self._footer, spacing=10, margin=14))
        self.go.setFocus()

    def accept(self) -> None:
        def finish_and_close() -> None:
            self.finish()
            self.done(QDialog.DialogCode.Accepted)

        self.attempt(finish_and_close)

    def attempt(self, action: Callable[[], object]) -> None:
        """Call an action, show its InputError if it raises one, and refresh the dialog."""
        self.trouble.clear()
        try:
            action()
        except InputError as error:
            self.trouble.setText(error.cause)
        except waiting.Cancelled:
            pass
        self.present()

    def run(self) -> bool:
        """Show the dialog until it is closed, and return whether it was accepted."""
        self.present()
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted


def resize_within_window(dialog: QDialog, parent: QWidget, width: int, height: int) -> None:
    """Give a dialog this size (before `theme.control_px`), or less if the window is smaller."""
    dialog.resize(
        parent.window().size().boundedTo(QSize(theme.control_px(width), theme.control_px(height)))
    )
