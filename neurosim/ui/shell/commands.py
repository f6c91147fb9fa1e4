"""What menu entries do with the features. Each is imported on first use, for a quick start."""

import re
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data.datasets.generators import to_draw_on
from neurosim.data.editing import blocks
from neurosim.language import tr
from neurosim.project.schema.markbook import Markbook
from neurosim.ui.shell.window_protocol import WindowProtocol
from neurosim.ui.state.commands import data_edits
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import dialogs
from neurosim.ui.widgets.mime_data import FilesOrImage, files_or_image_in


def ask_title(frame: WindowProtocol) -> None:
    from neurosim.ui.files import project_title

    project_title.ask_title(frame, frame.session)


def fill_export_menu(frame: WindowProtocol, menu: QMenu) -> None:
    from neurosim.ui.files import export_menu
    from neurosim.ui.files.figures import Figure

    views = {
        key: Figure(tr(card.panes[key].title), key == card.current, partial(card.pictured, key))
        for name, card in frame.window_layout.cards.items()
        if card.isVisible() and name != "settings"
        for key in card.offered
    }
    export_menu.fill_export_menu(menu, frame, frame.session, frame.documents.stem, views)


def paste_table(frame: WindowProtocol) -> None:
    """Numbers go into the table in hand, or take the place of an exercise's examples."""
    text, session, table = QApplication.clipboard().text(), frame.session, frame.focusWidget()
    if block := blocks.read_block(text):
        if isinstance(table, TableWidget) and table.paste(block):
            return
        if data := blocks.with_examples(session.project.data, block):
            data_edits.change_data(frame, session, data)
            session.pane_wanted.emit("data")
            return
    # A spreadsheet offers a picture of its cells too.
    given = files_or_image_in(QApplication.clipboard().mimeData())
    if given and (isinstance(given, list) or not re.search("[\t\n]", text)):
        take(frame, given)
    else:
        frame.documents.paste(text)


def take(frame: WindowProtocol, given: FilesOrImage) -> None:
    from neurosim.ui.shell import drops

    drops.take(frame, given)


def open_pictures(frame: WindowProtocol) -> None:
    from neurosim.ui.kinds.pictures.importer import PhotoImporter

    if folder := dialogs.folder(frame, tr("A folder with a subfolder for each class")):
        dialogs.guarded(frame, partial(frame.documents.open_examples, PhotoImporter(), [folder]))


def open_text(frame: WindowProtocol) -> None:
    from neurosim.data.importing import TEXT_SUFFIXES

    if path := dialogs.file_to_open(frame, tr("Open a text"), {tr("Text"): TEXT_SUFFIXES}):
        frame.documents.open_text(path)


def collect_pictures(frame: WindowProtocol) -> None:
    from neurosim.ui.kinds.pictures.photos_dialog import PhotosDialog

    session = frame.session
    PhotosDialog(frame, session.project.data, partial(data_edits.start_on, session)).run()


def predict_pictures(frame: WindowProtocol) -> None:
    from neurosim.ui.kinds.pictures.importer import PhotoImporter

    if folder := dialogs.folder(frame, tr("Photos to predict")):
        predict, show = PhotoImporter().predict, frame.window_layout.view
        dialogs.guarded(frame, partial(predict, frame, [folder], frame.session, show))


def pick_data(frame: WindowProtocol, key: str) -> None:
    data_edits.pick_data(frame.session, key)
    frame.session.pane_wanted.emit("data_settings")


def draw_points(frame: WindowProtocol) -> None:
    from neurosim.ui.plots.predictions.regions import RegionsView

    data_edits.start_on(frame.session, to_draw_on(), tr("My points"), is_ready_made=True)
    if "regions" not in frame.session.hidden:
        view = frame.window_layout.view("regions")
        assert isinstance(view, RegionsView)
        view.brush.choose("draw")


def draw_symbols(frame: WindowProtocol) -> None:
    from neurosim.ui.kinds.pictures.symbols_dialog import SymbolsDialog

    SymbolsDialog(frame, frame.session).run()


def choose_columns(frame: WindowProtocol) -> None:
    from neurosim.ui.data.dialogs.columns_dialog import ColumnsDialog

    ColumnsDialog(frame, frame.session).run()


def predict_file(frame: WindowProtocol) -> None:
    from neurosim.ui.data import file_predictions

    file_predictions.predict_file(frame, frame.session)


def write_lesson(frame: WindowProtocol) -> None:
    from neurosim.ui.lessons import editor

    if frame.session.project.marks != Markbook():
        question = tr("This lesson has been handed out, and its file keeps that class's marks.")
        ways = [tr("Mend its wording, points or right answers"), tr("Make a new version")]
        way = dialogs.ask(frame, question, ways)
        if way is None or (way and not frame.documents.leave_marks()):
            return
    editor.begin_writing(frame.session)
    frame.window_layout.bring_forward("lesson_editor").enter()


def new_class_test(frame: WindowProtocol) -> None:
    from neurosim.teaching.lessons.lesson_pages import open_at_page
    from neurosim.ui.homework.class_test import ClassTestDialog

    if frame.documents.may_drop() and (project := ClassTestDialog(frame).run()):
        frame.documents.begin(open_at_page(project))
        frame.session.mark_unsaved()
        write_lesson(frame)
        frame.session.say(tr("When it is ready, choose Lessons > Hand out as homework or a test."))


def hand_out(frame: WindowProtocol) -> None:
    from neurosim.ui.homework.handing import HandOutDialog

    frame.session.lesson_runner.keep_scene()
    dialogs.guarded(frame, lambda: HandOutDialog(frame, frame.session, frame.documents).open())


def mark(frame: WindowProtocol) -> None:
    from neurosim.ui.homework.marks import MarksDialog

    dialogs.guarded(frame, lambda: MarksDialog(frame, frame.session, frame.documents).open())


def print_worksheets(frame: WindowProtocol) -> None:
    from neurosim.export.homework.worksheets import check_by_hand
    from neurosim.ui.files.worksheet_dialog import WorksheetDialog

    if dialogs.guarded(frame, partial(check_by_hand, frame.session.snapshot.compiled)):
        WorksheetDialog(frame, frame.session).open()


def show_help(frame: WindowProtocol, title: str, name: str) -> None:
    from neurosim.ui.shell.help import HelpDialog

    HelpDialog(frame, title, name).show()


def show_about(frame: WindowProtocol) -> None:
    from neurosim.ui.shell import about

    about.show_about(frame)
