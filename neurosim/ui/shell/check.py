"""The steps of `neurosim check`, which finds out whether the program works on this PC.

They do a short lesson's worth of work in the real window. cli/check.py runs them and prints the
results.
"""

import gc
import importlib
import os
import pkgutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QEventLoop, QTimer
from PySide6.QtGui import QRawFont
from PySide6.QtWidgets import QApplication, QMessageBox

import neurosim
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.importing import read_data
from neurosim.data.split import TRAINING
from neurosim.export.homework.worksheets import worksheet_paths
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.scoring import SetScores, score_set
from neurosim.language import InputError, show, tr, tr_noop
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.files.safe_writing import replacing
from neurosim.project.presets.defaults import project_for
from neurosim.ui.files import printing
from neurosim.ui.shell import application
from neurosim.ui.shell.window import MainWindow
from neurosim.ui.widgets import fonts

_TIMEOUT_SECONDS = 300
_LETTERS = "àèéìòùÈ«»−×·…δηΣ₀₁₂"
# The first example gets nearly every row right, however the processor rounds.
_LEAST_ACCURACY = 0.9


class SelfCheck:
    """The steps of the check, which share one window and write their files in `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.window: MainWindow | None = None
        # The errors that the current step has caused inside Qt's event loop.
        self._errors: list[BaseException] = []

    def steps(self) -> dict[str, Callable[[], str | None]]:
        """Return the steps in order, by title. Each raises if it fails, and may return a remark."""
        return {
            tr_noop("The program's files are complete"): self._import_all_modules,
            tr_noop("The processor's arithmetic is right"): self._check_arithmetic,
            tr_noop("The window opens"): self._open_window,
            tr_noop("Accents, Greek letters and icons show"): self._check_font_and_icons,
            tr_noop("A network learns"): self._train,
            tr_noop("A project is saved and reopened"): self._save_and_reopen,
            tr_noop("A convolutional network learns"): partial(
                self._train_briefly, "digits", epochs=12, loss_share=0.3
            ),
            tr_noop("A transformer learns"): partial(
                self._train_briefly, "reverse", epochs=2, loss_share=0.9
            ),
            tr_noop("An Excel file is read"): self._read_workbook,
            tr_noop("Photos are read"): self._read_photos,
            tr_noop("A PDF is written"): self._write_pdf,
        }

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Run a step inside this, to raise the errors that would only be printed or shown."""
        hook = sys.excepthook
        sys.excepthook = lambda _kind, error, _trace: self._errors.append(error)
        application.start()
        timer = QTimer(interval=100)
        timer.timeout.connect(self._dismiss_dialog)
        timer.start()
        try:
            yield
            QApplication.processEvents()
        finally:
            timer.stop()
            sys.excepthook = hook
            errors = self._errors
            self._errors = []
            if errors:
                raise errors[0]

    def photograph(self, path: str) -> None:
        """Save a screenshot of the window as a PNG."""
        buffer = QBuffer()
        self._window.grab().save(buffer, "PNG")
        with replacing(path) as file:
            file.write(buffer.data().data())

    def close(self) -> None:
        if self.window:
            self.window.session.playback.halt()
            self.window.session.mark_saved()
            self.window.close()

    @property
    def _window(self) -> MainWindow:
        if not self.window:
            raise InputError(tr("The window did not open."))
        return self.window

    def _dismiss_dialog(self) -> None:
        """Close any dialog other than a progress bar, and record its text as an error."""
        dialog = QApplication.activeModalWidget()
        if dialog and dialog.objectName() != "progress":
            text = dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle()
            self._errors.append(InputError(text))
            dialog.close()

    def _wait(self, done: Callable[[], object]) -> None:
        """Handle events until `done` is true or an error has been recorded."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        loop = QEventLoop()
        timer = QTimer(interval=20)
        timer.timeout.connect(loop.quit)
        timer.start()
        while not done() and not self._errors:
            _expect(time.monotonic() < deadline, tr("It took too long."))
            loop.exec()
        timer.stop()

    def _import_all_modules(self) -> None:
        for module in pkgutil.walk_packages(neurosim.__path__, "neurosim."):
            importlib.import_module(module.name)

    def _check_arithmetic(self) -> None:
        """Compare a product of floats with that of integers, for which NumPy does not use BLAS."""
        square = np.arange(64 * 64).reshape(64, 64) % 17 - 8
        for kind in (np.float32, np.float64):
            product = square.astype(kind) @ square.astype(kind)
            _expect(np.array_equal(product, square @ square), tr("A product came out wrong."))

    def _open_window(self) -> str:
        # See application.collect_garbage_here.
        gc.disable()
        window = MainWindow(OpenProject.of(catalogue.EXAMPLES[catalogue.FIRST].project()))
        self.window = window
        room = window.screen().availableSize()
        screen = window.screen().size()
        window.resize(window.size().boundedTo(room))
        window.show()
        self._wait(window.windowHandle().isExposed)
        size = f"{screen.width()} × {screen.height()}"
        if room.expandedTo(window.minimumSize()) != room:
            return tr("the screen, {size}, is too small to show all of it", size=size)
        return tr("screen {size}", size=size)

    def _check_font_and_icons(self) -> None:
        font = QRawFont.fromFont(fonts.font(13))
        has_letters = font.familyName() == fonts.FAMILY and all(
            font.glyphIndexesForString(_LETTERS)
        )
        _expect(has_letters, tr("The program's font did not load."))
        icon = QApplication.windowIcon().pixmap(32, 32)
        _expect(not icon.isNull(), tr("The program's icons did not load."))

    def _train(self) -> str:
        seconds, scores = self._train_to_end()
        _expect(
            (scores.accuracy or 0) >= _LEAST_ACCURACY,
            tr("The network got too many examples wrong."),
        )
        return seconds

    def _train_briefly(self, name: str, epochs: int, loss_share: float) -> str:
        """Train on a built-in data set. The loss must fall below `loss_share` of its start."""
        project = project_for(DATA_SETS[name].load(), name)
        self._window.session.mark_saved()
        open_project = OpenProject.of(edits.setting(project, "training", epochs=epochs))
        self._window.documents.begin(open_project)
        seconds, scores = self._train_to_end()
        start = open_project.run.curves.scores[0, TRAINING, LOSS]
        _expect(scores.loss < loss_share * start, tr("The loss did not fall."))
        return seconds

    def _train_to_end(self) -> tuple[str, SetScores]:
        """Press Train, and return the time that it took, as text, and the training set's scores."""
        session = self._window.session
        began = time.perf_counter()
        session.set_view(pace="flat_out")
        self._window.transport.train.click()
        self._wait(lambda: not session.playback.busy)
        run = session.open_project.run
        scores = score_set(run.compiled, run.weights(run.result_step), TRAINING)
        assert scores
        return f"{show(time.perf_counter() - began, 2)} s", scores

    def _save_and_reopen(self) -> None:
        session = self._window.session
        documents = self._window.documents
        path = os.path.join(self._folder, f"{session.project.title}{project_file.SUFFIX}")
        step = session.open_project.position.step
        weights = session.open_project.run.weights(step).copy()
        documents.path = path
        documents.save()
        documents.begin(OpenProject.of(catalogue.EXAMPLES["and"].project()))
        documents.open(path)
        open_project = session.open_project
        same = open_project.position.step == step and np.array_equal(
            open_project.run.weights(step), weights
        )
        _expect(same and documents.path == path, tr("What was read is not what was written."))

    def _read_workbook(self) -> None:
        from xlsxwriter import Workbook

        path = os.path.join(self._folder, "età.xlsx")
        rows = [("età", "y"), (1.5, 0), (2.5, 1), (3.5, 0), (4.5, 1)]
        with Workbook(path, {"in_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
        data = read_data(path).data
        same = (data.columns, len(data.rows)) == (rows[0], len(rows) - 1)
        _expect(same, tr("What was read is not what was written."))

    def _read_photos(self) -> str:
        from PIL import Image

        from neurosim.data.photos.album import read_album

        paths = [os.path.join(self._folder, f"età.{kind}") for kind in ("jpg", "png", "webp")]
        for path in paths:
            Image.new("RGB", (8, 8), (200, 100, 50)).save(path)
        # The program can read HEIC, but not write it.
        paths.append(os.path.join(neurosim.RESOURCES, "pictures", "check.heic"))
        album = read_album(paths, lambda _: None)
        _expect(not album.skipped, " ".join(album.notes[: len(album.skipped)]))
        colours = [photo.pixels[0, 0] for photo in album.photos]
        same = np.allclose(colours, (200, 100, 50), atol=8)
        _expect(same, tr("What was read is not what was written."))
        return "JPEG, PNG, WebP, HEIC"

    def _write_pdf(self) -> None:
        printing.write_worksheets(catalogue.EXAMPLES["and"].project(), 1, 1, None, self._folder)
        with open(worksheet_paths(self._folder)[0], "rb") as file:
            _expect(b"/FontFile" in file.read(), tr("The PDF has no text."))


def _expect(condition: object, message: str) -> None:
    """Raise an InputError with this message unless the condition holds."""
    if not condition:
        raise InputError(message)
