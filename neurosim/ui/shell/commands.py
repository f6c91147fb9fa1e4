"""What menu entries do with the features. Each is imported on first use, for a quick start."""

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data import blocks
from neurosim.data.generators import to_draw_on
from neurosim.language import tr
from neurosim.project.markbook import Markbook
from neurosim.ui.kit import dialogs
from neurosim.ui.shell.frame import Frame
from neurosim.ui.state import data_edits
from neurosim.ui.tables.table import Table

if TYPE_CHECKING:
    from neurosim.ui.data.given import Given


def ask_title(frame: Frame) -> None:
    from neurosim.ui.files import titling

    titling.ask_title(frame, frame.session)


def fill_exports(frame: Frame, menu: QMenu) -> None:
    from neurosim.ui.files import exporting
    from neurosim.ui.files.figures import Figure

    views = {
        key: Figure(tr(card.panes[key].title), key == card.current, partial(card.pictured, key))
        for name, card in frame.desk.cards.items()
        if card.isVisible() and name != "settings"
        for key in card.offered
    }
    exporting.fill_exports(menu, frame, frame.session, frame.documents.stem, views)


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
    from neurosim.ui.data.given import given_in

    # A spreadsheet offers a picture of its cells too.
    given = given_in(QApplication.clipboard().mimeData())
    if given and (isinstance(given, list) or not re.search("[\t\n]", text)):
        take(frame, given)
    else:
        frame.documents.paste(text)


def take(frame: Frame, given: "Given") -> None:
    from neurosim.ui.shell import drops

    drops.take(frame, given)


def open_pictures(frame: Frame) -> None:
    if folder := dialogs.folder(frame, tr("A folder with a subfolder for each class")):
        dialogs.guarded(frame, partial(frame.documents.open_photos, [folder]))


def open_text(frame: Frame) -> None:
    from neurosim.data.reading import TEXT_SUFFIXES

    if path := dialogs.file_to_open(frame, tr("Open a text"), {tr("Text"): TEXT_SUFFIXES}):
        frame.documents.open_text(path)


def collect_pictures(frame: Frame) -> None:
    from neurosim.ui.data.photos import PhotosDialog

    session = frame.session
    PhotosDialog(frame, session.project.data, partial(data_edits.start_on, session)).run()


def predict_pictures(frame: Frame) -> None:
    from neurosim.ui.shell import drops

    if folder := dialogs.folder(frame, tr("Photos to predict")):
        dialogs.guarded(frame, partial(drops.predict, frame, [folder]))


def pick_data(frame: Frame, key: str) -> None:
    data_edits.pick_data(frame.session, key)
    frame.session.pane_wanted.emit("data_settings")


def draw_points(frame: Frame) -> None:
    from neurosim.ui.plots.regions import RegionsView

    data_edits.start_on(frame.session, to_draw_on(), tr("My points"), is_ready_made=True)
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

    if frame.session.project.marks != Markbook():
        question = tr("This lesson has been handed out, and its file keeps that class's marks.")
        ways = [tr("Mend its wording, points or right answers"), tr("Make a new version")]
        way = dialogs.ask(frame, question, ways)
        if way is None or (way and not frame.documents.leave_marks()):
            return
    editor.begin_writing(frame.session)
    frame.desk.bring_forward("lesson_editor").enter()


def new_class_test(frame: Frame) -> None:
    from neurosim.teaching.lessons import begun
    from neurosim.ui.homework.class_test import ClassTestDialog

    if frame.documents.may_drop() and (project := ClassTestDialog(frame).run()):
        frame.documents.begin(begun(project))
        frame.session.mark_unsaved()
        write_lesson(frame)
        frame.session.say(tr("When it is ready, choose Lessons > Hand out as homework or a test."))


def hand_out(frame: Frame) -> None:
    from neurosim.ui.homework.handing import HandOutDialog

    frame.session.tutor.keep_scene()
    dialogs.guarded(frame, lambda: HandOutDialog(frame, frame.session, frame.documents).open())


def mark(frame: Frame) -> None:
    from neurosim.ui.homework.marks import MarksDialog

    dialogs.guarded(frame, lambda: MarksDialog(frame, frame.session, frame.documents).open())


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
