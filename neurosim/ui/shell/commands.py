"""The actions of the menu entries that need more than one call.

Most import their feature only when they are used, so that the program starts quickly.
"""

import re
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data.datasets.generators import to_draw_on
from neurosim.data.editing import blocks
from neurosim.language import tr
from neurosim.project.schema.markbook import Markbook
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.state.commands import data_edits
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import dialogs
from neurosim.ui.widgets.mime_data import FilesOrImage, files_or_image_in


def ask_title(window: MainWindowBase) -> None:
    """Let the user change the project's title."""
    from neurosim.ui.files import project_title

    project_title.ask_title(window, window.session)


def fill_export_menu(window: MainWindowBase, menu: QMenu) -> None:
    """Fill the Export menu, in which each pane of a visible card can be saved as a picture."""
    from neurosim.ui.files import export_menu
    from neurosim.ui.files.figures import Figure

    views = {
        key: Figure(tr(card.panes[key].title), key == card.current, partial(card.pictured, key))
        for name, card in window.window_layout.cards.items()
        if card.isVisible() and name != "settings"
        for key in card.offered
    }
    export_menu.fill_export_menu(menu, window, window.session, window.documents.stem, views)


def paste_table(window: MainWindowBase) -> None:
    """Paste whatever the clipboard holds: numbers, files, an image, a table or a text.

    Numbers go into the table that has the focus, or else replace an exercise's examples.
    """
    text = QApplication.clipboard().text()
    session = window.session
    table = window.focusWidget()
    if block := blocks.read_block(text):
        if isinstance(table, TableWidget) and table.paste(block):
            return
        if data := blocks.with_examples(session.project.data, block):
            data_edits.change_data(window, session, data)
            session.pane_wanted.emit("data")
            return
    given = files_or_image_in(QApplication.clipboard().mimeData())
    are_files = isinstance(given, list)
    # A spreadsheet offers a picture of its cells too, which must not be taken for a photo.
    looks_like_cells = re.search("[\t\n]", text)
    if given and (are_files or not looks_like_cells):
        open_dropped(window, given)
    else:
        window.documents.paste(text)


def open_dropped(window: MainWindowBase, given: FilesOrImage) -> None:
    """Open or predict what was dropped or pasted."""
    from neurosim.ui.shell import drops

    drops.open_dropped(window, given)


def open_pictures(window: MainWindowBase) -> None:
    """Ask for a folder of photos sorted into classes, and start a project on it."""
    from neurosim.ui.kinds.pictures.importer import PhotoImporter

    if folder := dialogs.choose_folder(window, tr("A folder with a subfolder for each class")):
        dialogs.run_showing_errors(
            window, partial(window.documents.open_examples, PhotoImporter(), [folder])
        )


def open_text(window: MainWindowBase) -> None:
    """Ask for a text file, and start a project on it."""
    from neurosim.data.importing import TEXT_SUFFIXES

    if path := dialogs.file_to_open(window, tr("Open a text"), {tr("Text"): TEXT_SUFFIXES}):
        window.documents.open_text(path)


def collect_pictures(window: MainWindowBase) -> None:
    """Open the dialog in which the user gathers photos into classes."""
    from neurosim.ui.kinds.pictures.photos_dialog import PhotosDialog

    session = window.session
    PhotosDialog(window, session.project.data, partial(data_edits.start_on, session)).run()


def predict_pictures(window: MainWindowBase) -> None:
    """Ask for a folder of photos, and show the network's prediction for each."""
    from neurosim.ui.kinds.pictures.importer import PhotoImporter

    if folder := dialogs.choose_folder(window, tr("Photos to predict")):
        show_pane = window.window_layout.view
        predict = partial(PhotoImporter().predict, window, [folder], window.session, show_pane)
        dialogs.run_showing_errors(window, predict)


def pick_data(window: MainWindowBase, key: str) -> None:
    """Switch to the built-in data set or generator with this key, and show its settings."""
    data_edits.pick_data(window.session, key)
    window.session.pane_wanted.emit("data_settings")


def draw_points(window: MainWindowBase) -> None:
    """Start a project whose points the user draws on the plot."""
    from neurosim.ui.plots.predictions.regions import RegionsView

    data_edits.start_on(window.session, to_draw_on(), tr("My points"), is_ready_made=True)
    if "regions" not in window.session.hidden:
        view = window.window_layout.view("regions")
        assert isinstance(view, RegionsView)
        view.brush.choose("draw")


def draw_symbols(window: MainWindowBase) -> None:
    """Open the dialog in which the user draws examples of their own symbols."""
    from neurosim.ui.kinds.pictures.symbols_dialog import SymbolsDialog

    SymbolsDialog(window, window.session).run()


def choose_columns(window: MainWindowBase) -> None:
    """Open the dialog that says which columns are inputs and which are targets."""
    from neurosim.ui.data.dialogs.columns_dialog import ColumnsDialog

    ColumnsDialog(window, window.session).run()


def predict_file(window: MainWindowBase) -> None:
    """Ask for a file of new examples, and predict them."""
    from neurosim.ui.data import file_predictions

    file_predictions.predict_file(window, window.session)


def write_lesson(window: MainWindowBase) -> None:
    """Open the lesson editor. If the lesson has marks, first ask whether to mend it or copy it."""
    from neurosim.ui.lessons import editor

    if window.session.project.marks != Markbook():
        question = tr("This lesson has been handed out, and its file keeps that class's marks.")
        answers = [tr("Mend its wording, points or right answers"), tr("Make a new version")]
        answer = dialogs.ask(window, question, answers)
        if answer is None:
            return
        wants_new_version = answer == 1
        if wants_new_version and not window.documents.leave_marks():
            return
    editor.begin_writing(window.session)
    window.window_layout.bring_forward("lesson_editor").enter()


def new_class_test(window: MainWindowBase) -> None:
    """Ask for a test's exercises and questions, and open it in the lesson editor."""
    from neurosim.teaching.lessons.lesson_pages import open_at_page
    from neurosim.ui.homework.class_test_dialog import ClassTestDialog

    if window.documents.ask_to_close_project() and (project := ClassTestDialog(window).run()):
        window.documents.begin(open_at_page(project))
        window.session.mark_unsaved()
        write_lesson(window)
        window.session.say(tr("When it is ready, choose Lessons > Hand out as homework or a test."))


def hand_out(window: MainWindowBase) -> None:
    """Open the dialog that hands the lesson out as homework or a test."""
    from neurosim.ui.homework.hand_out_dialog import HandOutDialog

    window.session.lesson_runner.keep_scene()
    dialogs.run_showing_errors(
        window, lambda: HandOutDialog(window, window.session, window.documents).open()
    )


def mark(window: MainWindowBase) -> None:
    """Open the dialog that marks the students' hand-ins."""
    from neurosim.ui.homework.marks_dialog import MarksDialog

    dialogs.run_showing_errors(
        window, lambda: MarksDialog(window, window.session, window.documents).open()
    )


def print_worksheets(window: MainWindowBase) -> None:
    """Open the worksheets dialog, or say why this network cannot be worked by hand."""
    from neurosim.export.homework.worksheets import check_by_hand
    from neurosim.ui.files.worksheet_dialog import WorksheetDialog

    if dialogs.run_showing_errors(window, partial(check_by_hand, window.session.snapshot.compiled)):
        WorksheetDialog(window, window.session).open()


def show_help(window: MainWindowBase, title: str, name: str) -> None:
    """Show the page of resources/help with this name, or the shortcuts if the name is empty."""
    from neurosim.ui.shell.help import HelpDialog

    HelpDialog(window, title, name).show()


def show_about(window: MainWindowBase) -> None:
    from neurosim.ui.shell import about

    about.show_about(window)
