"""Thirty students click everything: seeded random actions on the real window, also as it trains.

For a long run: RANDOM_ACTIONS=5000 scripts/test tests/ui/shell/test_random_use.py
"""

import os
import random
import time
from functools import partial

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTableView,
)

from neurosim.engine.arithmetic import floats
from neurosim.lab.runs.run_record import id_of
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.schema.document import FINDINGS
from neurosim.project.schema.lesson import GoalTask
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course
from neurosim.ui.data.dialogs.import_dialog import ImportDialog
from neurosim.ui.files import figures
from neurosim.ui.kinds.pictures.pad import Pad
from neurosim.ui.shell.commands import write_lesson
from neurosim.ui.state import undo_stack
from neurosim.ui.state.lesson_runner import LessonRunner
from neurosim.ui.widgets import theme
from tests.projects import reopened
from tests.slow import slow_except
from tests.ui.driving import cells, click, drag, pane, pick, press, scroll, settle, type_in

ACTIONS = int(os.environ.get("RANDOM_ACTIONS", "150"))
FIRST_SEED = int(os.environ.get("RANDOM_SEED", "0"))
TEXTS = ["0", "1", "2", "3", "5", "12", "0,5", "0.03", "-1", "1/3", "1e9", "1e-9"]
TEXTS += ["", "x", "x1*x2", "<b>"]
KEYS = ["F5", "F5", "F6", "F7", "F7", "F8", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+R", "Ctrl+Shift+R"]
KEYS += ["Tab", "Left", "Right", "Up", "Down", "Return", "Escape", "Ctrl+C", "Delete", "+", "-"]
KEYS += ["Ctrl++", "Ctrl+0", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+Tab", "Ctrl+E", "Alt+Shift+Up"]
KEYS += [
    "PgDown",
    "Shift+Right",
    "Alt+Shift+Left",
    "Backspace",
    "Shift+F10",
    "Alt+Right",
    "Alt+Left",
    "7",
]
SMALL = [key for key in catalogue.EXAMPLES if key != "digits"]
LESSONS = [name for name in course.paths() if name not in ("digits", "autoencoder")]
LATER = ["review_words", "first_symbol", "sunspots", "reverse", "three_stories", "heart"]
LATER += ["digits", "shapes", "towns", "attention", "recurrence"]


class Student:
    def __init__(self, window, seed, folder):
        self.window, self.session, self.folder = window, window.session, folder
        self.chance, self.accepts = random.Random(seed), False
        self.begin()
        window.documents.begun.connect(self.begin)
        # Whatever asks a question is cancelled.
        self.timer = QTimer(window, interval=5)
        self.timer.timeout.connect(self.dismiss)
        self.timer.start()

    def begin(self):
        if not self.session.can_undo:
            self.start, self.before = self.session.project, self.session.project

    def check_that_nothing_has_vanished(self):
        """Only Start over clears answers, and only the editor takes pages or questions away."""
        before, now, self.before = self.before, self.session.project, self.session.project
        if before.lesson and not self.has_travelled:
            assert now.lesson if self.was_editing else now.lesson == before.lesson
        if now.lesson == before.lesson and not self.has_started_over:
            assert dict(before.work.answers).keys() <= dict(now.work.answers).keys()
            assert before.work.student in ("", now.work.student)
        for key in ("race", "tuning"):
            assert len(getattr(now, key).outcomes) >= len(getattr(before, key).outcomes)
        assert {*before.test_scores} <= {*now.test_scores}

    def use_the_data_menu(self):
        menu = next(m for m in self.window.menus.findChildren(QMenu) if "Dat" in m.title())
        actions = [a for m in (menu, *menu.findChildren(QMenu)) for a in m.actions()]
        action = self.chance.choice([a for a in actions if "8×" not in a.text()])
        QApplication.clipboard().setText("a;b;y\n1;2;no\n2;1;yes\n3;5;no\n4;2;yes\n")
        self.accepts = self.chance.random() < 0.7
        if action.isEnabled():
            action.trigger()
        self.accepts = False

    def answer_a_question(self):
        view = self.window.window_layout.cards["settings"].views.get("lesson")
        if view and view.isVisible() and view.boxes:
            box = self.chance.choice(view.boxes)
            if isinstance(field := getattr(box, "field", None), QLineEdit):
                type_in(field, self.chance.choice(TEXTS[:8]))
            elif field:
                QTest.keyClicks(field, "because")
            elif options := getattr(box, "options", None):
                click(self.chance.choice(options), QPoint(6, 8))

    def write_the_lesson(self):
        if not self.session.lesson_runner.is_homework:
            write_lesson(self.window)

    def dismiss(self):
        if (dialog := QApplication.activeModalWidget()) and dialog.objectName() != "progress":
            dialog.accept() if self.accepts and isinstance(
                dialog, ImportDialog
            ) else dialog.reject()
            self.accepts = False
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            menu.close()

    def some(self, kind):
        found = [
            w
            for w in self.window.centralWidget().findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        return self.chance.choice(found) if found else None

    def place(self, widget):
        return QPointF(
            self.chance.randrange(max(widget.width(), 1)),
            self.chance.randrange(max(widget.height(), 1)),
        )

    def press_a_key(self):
        key = self.chance.choice(KEYS)
        self.has_travelled = key in ("Ctrl+Z", "Ctrl+Y")
        press(self.window, key)

    def press_a_button(self):
        if not (button := self.some(QAbstractButton)):
            return
        if menu := getattr(button, "menu", lambda: None)():
            menu.aboutToShow.emit()
            if actions := [a for a in menu.actions() if a.isEnabled() and a.text()]:
                self.chance.choice(actions).trigger()
        else:
            click(button, QPoint(6, button.height() // 2))

    def type_something(self):
        if field := self.some(QLineEdit):
            type_in(field, self.chance.choice(TEXTS))
            press(self.window, "Escape")

    def type_and_click_elsewhere(self):
        if field := self.some(QLineEdit):
            field.setFocus()
            QTest.keyClicks(field, self.chance.choice(TEXTS))
            self.press_a_button()

    def pick_something(self):
        if (choice := self.some(QComboBox)) and choice.count():
            text = choice.itemText(self.chance.randrange(choice.count()))
            if "MNIST" not in text:
                pick(choice, text)

    def slide(self):
        if slider := self.some(QAbstractSlider):
            click(slider, self.place(slider))

    def open_a_pane(self):
        card = self.chance.choice(list(self.window.window_layout.cards.values()))
        if card.offered:
            card.open(self.chance.choice(card.offered))

    def use_the_canvas(self):
        view = self.window.window_layout.cards["network"].views.get("network")
        if view and view.isVisible() and view.canvas.hit_regions:
            canvas = view.canvas
            place = self.chance.choice(canvas.hit_regions).box.center()
            if self.chance.random() < 0.3:
                scroll(canvas, place, self.chance.choice([-3, 1]))
            elif canvas.rect().contains(place.toPoint()):
                click(canvas, place)
                if isinstance(QApplication.focusWidget(), QLineEdit):
                    type_in(None, self.chance.choice(TEXTS))
                    press(self.window, "Escape")

    def use_a_plot(self):
        if plot := self.some(QGraphicsView):
            drag(plot.viewport(), *(self.place(plot) for _ in range(self.chance.choice([1, 1, 3]))))

    def use_a_table(self):
        if table := self.some(QTableView):
            click(table.viewport(), self.place(table.viewport()))
            if table.isVisible() and self.chance.random() < 0.3:
                QTest.keyClicks(table, "1")
                press(self.window, "Return", "Escape")

    def draw(self):
        if pad := self.some(Pad):
            drag(pad, *(self.place(pad) for _ in range(3)))

    def write_some_text(self):
        if (field := self.some(QPlainTextEdit)) and not field.isReadOnly():
            QTest.keyClicks(field, self.chance.choice(["the ", "ma", "<b>", "? "]))

    def take_a_figure(self):
        card = self.chance.choice(list(self.window.window_layout.cards.values()))
        if card.isVisible() and card.offered:
            shown = partial(card.pictured, self.chance.choice(card.offered))
            assert figures.written(
                figures.Figure("", True, shown), self.chance.choice([".svg", ".pdf"])
            )

    def wait(self):
        time.sleep(0.03)

    def change_looks(self):
        if self.chance.random() < 0.5:
            self.window.set_language(self.chance.choice(["en", "it"]))
        else:
            self.window.set_theme(self.chance.choice(list(theme.THEMES)))

    def try_to_close(self):
        self.session.playback.pause()
        if self.window.documents.is_at_risk:
            assert not self.window.close()

    def save_and_compare(self):
        project_file.save(self.session.open_project.saved(), path := self.folder / "work.neurosim")
        open_project, again = self.session.open_project, reopened(path)
        assert again.project == open_project.project
        step = open_project.position.step
        assert (again.position.step, list(again.run.weights(step))) == (
            step,
            list(open_project.run.weights(step)),
        )

    def undo_everything_and_open_another(self):
        self.session.leaving.emit()
        self.has_travelled = True
        while self.session.can_undo:
            self.session.undo()
        lasting = {
            key: getattr(self.start, key) for key in ("view", "work", "test_opened", *FINDINGS)
        }
        assert replace(self.session.project, **lasting) == self.start
        self.session.playback.halt()
        self.session.mark_saved()
        self.chance.choice([self.open_a_lesson, self.open_homework, self.open_an_example])()

    def open_an_example(self):
        self.window.documents.open_example(self.chance.choice(SMALL))

    def open_a_lesson(self):
        self.window.documents.open_lesson(self.chance.choice(LESSONS))

    def open_homework(self):
        project = project_file.load(course.paths()[self.chance.choice(LESSONS)])
        pages = [
            replace(page, locked=(), tasks=tuple(t for t in page.tasks if type(t) is not GoalTask))
            for page in project.lesson.pages
        ]
        project = replace(project, lesson=replace(project.lesson, pages=tuple(pages)))
        project_file.save(
            assignments.handout(project), path := str(self.folder / "homework.neurosim")
        )
        self.window.documents.open(path)
        self.session.lesson_runner.set_student("Ada Rossi")
        self.begin()

    def check_that_the_views_agree(self):
        session = self.session
        session.playback.pause()
        snapshot = session.snapshot
        assert (snapshot.record.id, snapshot.position) == (
            id_of(session.open_project.run),
            session.open_project.position,
        )
        if (
            self.window.start_screen
            or not session.offers("weights")
            or self.window.window_layout.enlarged
            or session.is_heavy
        ):
            return
        view = pane(self.window, "weights")
        click(view.modes["weight"])
        matrix = snapshot.architecture.matrices(
            session.open_project.run.weights(snapshot.position.step)
        )[view.layers.currentIndex()]
        shown = [
            float(text.replace("−", "-").replace(",", ".")) for text in cells(view.table)[0][1:]
        ]
        np.testing.assert_allclose(
            shown, floats(matrix[0]), rtol=1e-3, atol=0.51 * 10**-session.project.notation.digits
        )

    def act(self):
        often = [self.press_a_key, self.press_a_button, self.open_a_pane] * 9
        often += [
            self.type_something,
            self.type_and_click_elsewhere,
            self.pick_something,
            self.use_the_canvas,
            self.use_a_plot,
            self.use_a_table,
            self.wait,
        ] * 5
        often += [self.slide, self.draw, self.write_some_text, self.check_that_the_views_agree] * 2
        often += [self.use_the_data_menu, self.answer_a_question] * 4
        rare = [
            self.change_looks,
            self.take_a_figure,
            self.write_the_lesson,
            self.try_to_close,
            self.save_and_compare,
            self.undo_everything_and_open_another,
        ]
        if self.window.start_screen:
            self.window.show_work()
        self.was_editing, self.has_started_over = self.session.lesson_runner.editing, False
        self.has_travelled = False
        self.chance.choice(often + rare)()
        settle()
        self.check_that_nothing_has_vanished()


@pytest.mark.parametrize("seed", slow_except(range(FIRST_SEED, FIRST_SEED + 9), FIRST_SEED))
def test_nothing_raises_the_views_agree_and_undo_leads_to_the_start(
    open_window, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(undo_stack, "MOST_UNDO", 10_000)
    is_later = seed % 9 > 5
    key = LATER[(seed + seed // 9 * 5) % len(LATER)] if is_later else SMALL[seed * 3 % len(SMALL)]
    student = Student(open_window(catalogue.built_in(key)), seed, tmp_path)
    start_over = LessonRunner.start_over

    def noted(lesson_runner):
        student.has_started_over = True
        start_over(lesson_runner)

    monkeypatch.setattr(LessonRunner, "start_over", noted)
    (settle, student.open_a_lesson, student.open_homework)[0 if is_later else seed % 3]()
    for _ in range(ACTIONS):
        student.act()
    student.check_that_the_views_agree()
    student.undo_everything_and_open_another()
    student.timer.stop()
