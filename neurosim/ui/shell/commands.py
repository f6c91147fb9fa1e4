"""What menu entries do with the features. Each is imported on first use, for a quick start."""

from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data import blocks
from neurosim.data.generators import to_draw_on
from neurosim.language import tr
from neurosim.ui.kit import dialogs
from neurosim.ui.shell.frame import Frame
from neurosim.ui.state import data_edits
from neurosim.ui.tables.table import Table


def ask_title(frame: Frame) -> None:
    from neurosim.ui.files import titling

    titling.ask_title(frame, frame.session)


def fill_exports(frame: Frame, menu: QMenu) -> None:
    from neurosim.ui.files import exporting

    pictures = {
        tr(card.panes[card.current].title): view.picture
        for card in frame.desk.cards.values()
        if card.isVisible() and (view := card.views[card.current]).picture
    }
    exporting.fill_exports(menu, frame, frame.session, frame.documents.stem, pictures)


def paste_table(frame: Frame) -> None:
    """Numbers go into the table in hand, or take the place of an exercise's examples."""
    text, session, table = QApplication.clipboard().text(), frame.session, frame.focusWidget()
    if block := blocks.read_block(text):
        if isinstance(table, Table) and table.paste(block):
            return
        if data := blocks.with_examples(session.project.data, block):
            data_edits.change_data(frame, session, data)
            session.pane_wanted.emit("data")
            return
    frame.documents.paste(text)


def pick_data(frame: Frame, key: str) -> None:
    data_edits.pick_data(frame.session, key)
    frame.session.pane_wanted.emit("data_settings")


def draw_points(frame: Frame) -> None:
    from neurosim.ui.plots.regions import RegionsView

    data_edits.start_on(frame.session, to_draw_on(), tr("My points"))
    if "regions" not in frame.session.hidden:
        view = frame.desk.view("regions")
        assert isinstance(view, RegionsView)
        view.brush.choose("draw")


def draw_symbols(frame: Frame) -> None:
    from neurosim.ui.pictures.symbols import SymbolsDialog

    SymbolsDialog(frame, frame.session).run()


def choose_columns(frame: Frame) -> None:
    from neurosim.ui.data.previews import ColumnsDialog

    ColumnsDialog(frame, frame.session).run()


def predict_file(frame: Frame) -> None:
    from neurosim.ui.data import importing

    importing.predict_file(frame, frame.session)


def write_lesson(frame: Frame) -> None:
    from neurosim.ui.lessons import editor

    editor.begin_writing(frame.session)
    frame.desk.bring_forward("lesson_editor").enter()


def hand_out(frame: Frame) -> None:
    from neurosim.ui.lessons import homework

    dialogs.guarded(frame, partial(homework.hand_out, frame, frame.session, frame.documents.path))


def mark(frame: Frame) -> None:
    from neurosim.ui.lessons import homework

    dialogs.guarded(frame, partial(homework.mark, frame, frame.session))


def print_worksheets(frame: Frame) -> None:
    from neurosim.export.worksheets import check_by_hand
    from neurosim.ui.files.worksheets import WorksheetDialog

    if dialogs.guarded(frame, partial(check_by_hand, frame.session.moment.problem)):
        WorksheetDialog(frame, frame.session).open()


def show_help(frame: Frame, title: str, name: str) -> None:
    from neurosim.ui.shell.help import HelpDialog

    HelpDialog(frame, title, name).show()


def show_about(frame: Frame) -> None:
    from neurosim.ui.shell import about

    about.show_about(frame)
