"""Make the README's pictures and the lessons' tiles from the real window.

Usage: xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python -m scripts.pictures
"""

import os
import random
import tempfile
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListView

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import show as shown
from neurosim.language import translation
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.lesson import NumberTask, TableTask
from neurosim.project.schema.markbook import HandIn, Markbook
from neurosim.teaching.homework import assignments, class_lists
from neurosim.teaching.lessons import course, digests
from neurosim.ui.canvas.drawing.base import Drawing
from neurosim.ui.files.figures import as_image
from neurosim.ui.homework.marks_dialog import MarksDialog
from neurosim.ui.lessons.biology import BiologyView
from neurosim.ui.shell import application, commands
from neurosim.ui.shell.window import MainWindow
from tests.ui.driving import click_cell

DOCS = Path(__file__).resolve().parent.parent / "docs" / "pictures"

# A lesson's page, how many epochs to train, and the pane to show.
TILES = {
    "neuron": (0, 0, "biology"),
    "gates": (1, 0, "network"),
    "perceptron": (1, 4, "regions"),
    "line": (3, 300, "regions"),
    "descent": (4, 5, "cost"),
    "xor": (4, 2000, "regions"),
    "backpropagation": (4, 1, "network"),
    "activations": (2, 300, "curve"),
    "outputs": (3, 50, "regions"),
    "depth": (3, 200, "regions"),
    "optimizers": (1, 30, "cost_map"),
    "overfitting": (0, 600, "regions"),
    "tuning": (0, 100, "loss"),
    "multitask": (0, 100, "network"),
    "own-data": (0, 100, "regions"),
    "shortcuts": (2, 0, "network"),
    "mistakes": (3, 30, "roc"),
    "fairness": (3, 20, "regions"),
    "digits": (0, 1, "gallery"),
    "filters": (3, 0, "network"),
    "convolution": (1, 3, "network"),
    "own-pictures": (0, 3, "network"),
    "autoencoder": (3, 30, "code"),
    "reviews": (1, 1, "network"),
    "embeddings": (4, 10, "embedding"),
    "memory": (2, 80, "series"),
    "attention": (4, 15, "network"),
    "language-model": (3, 3, "network"),
}


def show(window: MainWindow, epochs: int, examples_more: int = 0, stage: int = 0) -> None:
    run = window.session.open_project.run
    run.advance(step := epochs * run.compiled.training_count + examples_more)
    window.session.playback.go_to(Position(min(step, run.step), stage))
    window.session.say("")
    QTest.qWait(700)


def tile(window: MainWindow, entry: course.CourseEntry) -> None:
    """Only the part of a plot inside its axes: a tile has no words, to serve both languages."""
    page, epochs, key = TILES[entry.name]
    window.documents.open_lesson(entry.name)
    window.session.lesson_runner.editing = True
    window.session.lesson_runner.turn_to(page)
    show(window, epochs)
    card = window.window_layout.bring_forward(key)
    view = card.front()
    card.setFixedSize(
        560 if key in ("network", "biology") else 470,
        420 if key == "network" else 200 if key == "biology" else 330,
    )
    QTest.qWait(300)
    window.window_layout.diagnoses.hide()
    QTest.qWait(100)
    if key == "embedding":
        dots = [label._replace(text="•", is_bold=True) for label in view.labels._labels]
        view.labels.present(dots)
    if area := getattr(view, "view_box", None):
        image = view.plot.grab(
            view.plot.mapFromScene(area.sceneBoundingRect()).boundingRect()
        ).toImage()
    else:
        with (
            patch.object(Drawing, "draw_text"),
            patch.object(Drawing, "draw_pill"),
            patch.object(BiologyView, "_draw_captions"),
        ):
            image = (
                view.findChild(QListView).grab().toImage()
                if key == "gallery"
                else as_image(view.picture)
            )
    card.setMinimumSize(0, 0)
    card.setMaximumSize(10_000, 10_000)
    image.scaledToWidth(360, Qt.TransformationMode.SmoothTransformation).save(entry.picture)
    window.session.mark_saved()


def screenshot(name: str, key: str, language: str, *moment: int) -> None:
    """`key` names an example, or else a data set."""
    translation.use(language)
    example = catalogue.EXAMPLES.get(key)
    window = MainWindow(
        OpenProject.of(example.project() if example else project_for(DATA_SETS[key].load()))
    )
    window.show()
    window.window_layout.view("training_settings")
    show(window, *moment)
    window.grab().save(str(DOCS / f"{name}.png"))
    window.session.mark_saved()
    window.close()


def register() -> None:
    """Made-up students, who make slips in the perceptron's table."""
    translation.use("it")
    original = project_file.load(course.paths()["perceptron"])
    pages = [
        replace(page, tasks=tuple(k for k in page.tasks if isinstance(k, NumberTask | TableTask)))
        for page in original.lesson.pages
    ]
    original = replace(original, lesson=replace(original.lesson, pages=tuple(pages)))
    works = class_lists.class_list(original, [f"Studente {k:02}" for k in range(1, 19)], 0)
    chance, hand_ins = random.Random(0), []
    for number, work in enumerate(works[:-1]):
        answers = [
            (q.blank_key(blank), shown(q.value(blank) + (chance.random() < number % 5 / 40) / 10))
            for q in assignments.questions_for(original, work)
            for blank in q.all_blanks
        ]
        digest = digests.digest(original.lesson)
        hand_ins.append(HandIn(digest, replace(work, answers=tuple(answers)), earned=()))
    window = MainWindow(OpenProject.of(replace(original, marks=Markbook(works, tuple(hand_ins)))))
    window.show()
    commands.mark(window)
    QTest.qWait(700)
    dialog = window.findChild(MarksDialog)
    click_cell(dialog.table, 3, 4)
    QTest.qWait(300)
    dialog.grab().save(str(DOCS / "marks.png"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NEUROSIM_HOME"]:
        application.start()
        DOCS.mkdir(exist_ok=True)
        window = MainWindow(OpenProject.of(catalogue.EXAMPLES["and"].project()))
        window.show()
        for entry in course.entries():
            tile(window, entry)
        window.close()
        screenshot("backpropagation", "by_hand", "en", 0, 2, 7)
        screenshot("convolution", "mnist", "en", 5)
        screenshot("language", "towns", "en", 7)
        screenshot("training", "spirals", "en", 400)
        screenshot("perceptron", "and", "it", 1, 2)
        register()
