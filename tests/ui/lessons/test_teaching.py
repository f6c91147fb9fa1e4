import csv
import json
import zipfile
from fractions import Fraction

from msgspec.structs import replace
from PySide6.QtGui import QImage
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neurosim.lab.runs.stages import Position
from neurosim.project.files import project_file
from neurosim.project.schema.lesson import NumberTask
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.ui.files.worksheet_dialog import WorksheetDialog
from tests.ui.driving import (
    LEFT,
    PLAIN,
    answer,
    cells,
    choose,
    click,
    click_cell,
    named,
    pane,
    pick,
    press,
    settle,
    spot,
    train,
    type_in,
)
from tests.ui.homework import handed_out, marking


def fill(window, *texts):
    for text in texts:
        press(window, "Return")
        type_in(None, str(text))


def write(window, name, text):
    QTest.keyClicks(named(window, name), text)
    settle()


def test_predict_then_check_gives_hints_and_moves_on_row_by_row(open_window):
    window = open_window("and", "it")
    view = pane(window, "steps")
    click(view.predict)
    fill(window, "0")
    assert "bias" in window.window_layout.notice.label.text()
    assert cells(view.table)[1][2] == "✗ 0"
    fill(window, "1/10", 1, -1, 0, 0, "-0,1", "-0,1", "0,2")
    assert window.session.snapshot.position == Position(0, 1)
    click(view.show_me)
    assert window.session.snapshot.position == Position(1, 1)
    assert cells(view.table)[1][2:5] == ["0,1", "1", "0"]
    click(view.predict)
    assert window.transport.train.isEnabled()


def test_no_view_gives_an_open_question_away(open_window):
    window = open_window("and")
    train(window)
    click_cell(pane(window, "steps").table, 15, 0)
    click(pane(window, "steps").predict)
    offered = {key for card in window.window_layout.cards.values() for key in card.offered}
    assert offered == {"network", "steps", "weights"}
    assert [spot(window, kind)[1] for kind in ("sum", "output", "miss")] == ["?", "?", "error = ?"]
    rows = cells(pane(window, "steps").table)
    assert rows[15][0] == "Epoch 4"
    assert {text for row in rows[16:] for text in (row[2], row[3], *row[5:])} <= {"…", "?", ""}
    press(window, "F7", "F8", "F5")
    assert window.session.snapshot.position == Position(12, 1)


def test_the_check_column_does_not_say_that_no_mistake_is_coming(open_window):
    window = open_window("and")
    train(window)
    view = pane(window, "steps")
    assert [row[-1] for row in cells(view.table)[16:]] == ["OK"] * 4
    click_cell(view.table, 16, 0)
    click(view.predict)
    assert [row[-1] for row in cells(view.table)[16:]] == [""] * 4


def lesson_written_in(window):
    choose(window.menus, "Lessons", "Write or edit a lesson")
    write(window, "Title of the page", "<b>AND")
    write(
        window,
        "Text of the page. **This** is bold, and $w_1 x^2$ a formula.",
        "<img src=x> m is **{rate}**",
    )
    choose(named(window, "Add a question"), "Fill in the Steps table")
    type_in(named(window, "Examples"), "2")
    type_in(named(window, "Points"), "18")
    choose(named(window, "Pages"), "Add a page after this one")
    choose(named(window, "Lock"), "Learning rate")
    choose(named(window, "On the page"), "Learning rate")
    choose(named(window, "Add a question"), "Choose an answer")
    for name, text in [
        ("Question", "Which?"),
        ("Answer 1", "this"),
        ("Answer 2", "that"),
        ("Why it is right", "secret"),
    ]:
        type_in(named(window, name), text)
    pick(named(window, "Right answer"), "Answer 2")
    choose(named(window, "Add a question"), "Explain in words")


def test_a_teacher_writes_previews_and_saves_a_lesson(open_window, tmp_path):
    window = open_window("and")
    lesson_written_in(window)
    click(named(window, "Preview"))
    view = pane(window, "lesson")
    assert not named(view, "Learning rate").isEnabled()
    click(view.boxes[0].options[1])
    assert view.boxes[0].why.text() == "secret"
    click(view.previous)
    assert view.text.text() == "<p>&lt;img src=x&gt; m is <b>0.1</b></p>"
    answer(tmp_path / "mine.neurosim")
    press(window, "Ctrl+S")
    assert project_file.load(tmp_path / "mine.neurosim").lesson == window.session.project.lesson


def ask_for_the_sum(window, example):
    choose(window.menus, "Lessons", "Write or edit a lesson")
    press(window, "F8")
    click_cell(pane(window, "steps").table, example, 2)
    choose(named(window, "Add a question"), "Predict the selected number")


def test_a_number_question_is_made_from_the_selected_number(open_window):
    window = open_window("and")
    ask_for_the_sum(window, 3)
    click(named(window, "Preview"))
    (box,) = pane(window, "lesson").boxes
    assert (box.ask.text(), spot(window, "sum")[1]) == ("For example 3, work out: sum.", "?")
    type_in(box.field, "-0.2")
    assert (box.done.isVisible(), spot(window, "sum")[1]) == (True, "−0.2")


def by_pencil(project, slip):
    """The first two rows, by the handout's rule; with `slip`, the first sum is 5 too large."""
    (layer,) = project.network.layers
    weights = [Fraction(str(w)) for w in (*layer.weights.array.ravel(), *layer.biases.array)]
    for number, (*x, target) in enumerate(project.data.rows.cells()[:2]):
        total = sum(w * value for w, value in zip(weights, [*x, 1], strict=True)) + 5 * (
            slip and not number
        )
        changes = [Fraction(1, 10) * (target - (total > 0)) * value for value in (*x, 1)]
        weights = [w + change for w, change in zip(weights, changes, strict=True)]
        yield from (total, int(total > 0), target - (total > 0), *changes, *weights)


def test_homework_is_handed_out_done_and_marked(open_window, tmp_path):
    (folder := tmp_path / "hand-ins").mkdir()
    teacher = open_window("and")
    lesson_written_in(teacher)
    assignment = handed_out(teacher, tmp_path)
    document = zipfile.ZipFile(assignment).read("project.json").decode()
    assert "secret" not in document
    assert "right" not in json.loads(document)["lesson"]["pages"][1]["tasks"][0]

    starts = set()
    for name, slip, option in [("Ada Rossi", False, 1), ("=Bo Neri", True, 0)]:
        window = open_window()
        window.documents.open(str(assignment))
        type_in(named(window, "Your name"), name)
        starts.add(window.session.project.network.layers[0].weights.array.tobytes())
        pane(window, "steps").table.setFocus()
        fill(window, *by_pencil(window.session.project, slip))
        assert window.session.snapshot.position == Position(0, 1)
        assert not window.window_layout.notice.isVisible()
        view = pane(window, "lesson")
        click(view.next)
        click(view.boxes[0].options[option])
        assert not any(box.done.isVisible() or box.hint.isVisible() for box in view.boxes)
        write(window, "Your answer", "Because.")
        answer(folder / f"{len(starts)}.neurosim")
        click(view.next)
    assert len(starts) == 2
    (folder / "0.neurosim").write_bytes(b"PK broken")

    dialog = marking(teacher, folder)
    due = "Not final."
    assert cells(dialog.table) == [
        ["=Bo Neri", "85", "17", "0", "?", "17", due],
        ["Ada Rossi", "95", "18", "1", "?", "19", due],
        ["0.neurosim", *[""] * 5, "File not read."],
    ]
    click_cell(dialog.table, 2, 0)
    assert dialog.detail.notes.text() == "The project file is damaged or incomplete."
    click_cell(dialog.table, 0, 2)
    assert dialog.detail.notes.text() == "Not final. Still to mark: 2.2."
    slip, *carried = dialog.detail.text.toPlainText().splitlines()
    assert slip.startswith("sum (example 1): ")
    assert [line.endswith("(follows from an earlier slip)") for line in (slip, *carried)] == [
        False
    ] + [True] * len(carried)
    answer(tmp_path / "marks.csv")
    click(named(dialog, "Save the register…"))
    dialog.close()
    with open(tmp_path / "marks.csv", encoding="utf-8-sig") as file:
        assert [row[:2] for row in csv.reader(file)][1:3] == [
            ["'=Bo Neri", "85"],
            ["Ada Rossi", "95"],
        ]


def test_homework_shows_what_a_later_example_needs_and_keeps_an_answer_without_enter(open_window):
    teacher = open_window("and")
    ask_for_the_sum(teacher, 2)
    choose(named(teacher, "Pages"), "Add a page after this one")
    choose(named(teacher, "Add a question"), "Fill in the Steps table")
    window = open_window(
        lesson_pages.open_at_page(assignments.handout(teacher.session.project)).project
    )
    type_in(None, "Ada Rossi")
    view, table = pane(window, "lesson"), pane(window, "steps").table
    x1, x2, _ = window.session.project.data.rows.cells()[1]
    assert view.boxes[0].givens.text() == (
        f"Epoch 1, example 2, with input ({x1:g}, {x2:g}); m = 0.1; output 1 if sum > 0"
        "; first update the weights on screen with the examples before it"
    )
    assert cells(table)[2][:3] == ["2", f"({x1:g}, {x2:g})", "?"]
    click(view.boxes[0].field)
    QTest.keyClicks(view.boxes[0].field, "0.7")
    click(view.next)
    # The table asks for that same sum again, and has its own answer.
    assert cells(table)[2][2] == "…"
    fill(window, *range(9), "0.8", 1)
    assert cells(table)[2][2:4] == ["0.8", "1"]
    click(view.previous)
    assert view.boxes[0].field.text() == "0.7"


def test_a_scene_is_as_it_was_left_and_its_goal_counts_as_the_page_turns(open_window):
    window = open_window()
    window.documents.open_lesson("xor")
    window.session.lesson_runner.turn_to(2)
    view, canvas = pane(window, "lesson"), pane(window, "network").canvas
    for source, text in enumerate(("1", "-2", "-0.5")):
        click(canvas, spot(window, "weight", 1, 0, source)[0])
        QTest.keyClicks(QApplication.focusWidget(), text)
    click(view.previous)
    click(view.next)
    assert window.session.snapshot.matrices[1][:, 0].tolist() == [1, -2, -0.5]
    assert view.boxes[0].done.text() == "✓ Goal reached"
    click(view.again)
    assert window.session.snapshot.matrices[1][:, 0].tolist() == [0, 0, 0]
    assert not view.boxes[0].done.isVisible()


def test_a_click_reaches_the_next_answer_though_the_verdict_moves_it(open_window):
    window = open_window()
    window.documents.open_lesson("backpropagation")
    for box, text in zip(pane(window, "lesson").boxes, ("0.5744", "0.4502", ""), strict=True):
        place = box.field.mapTo(window, box.field.rect().center())
        QTest.mouseClick(window.windowHandle(), LEFT, PLAIN, place)
        settle()
        QTest.keyClicks(QApplication.focusWidget(), text)
    assert [box.done.isVisible() for box in pane(window, "lesson").boxes] == [True, True, False]


def test_a_second_lesson_is_previewed_too_and_each_preview_has_fresh_scenes(open_window):
    window = open_window()
    for name in ("line", "gates"):
        window.session.mark_saved()
        window.documents.open_lesson(name)
        choose(window.menus, "Lessons", "Write or edit a lesson")
        click(named(window, "Preview"))
        assert window.window_layout.cards["settings"].current == "lesson"
    window.session.lesson_runner.turn_to(2)
    window.session.set_weights({0: 1.0, 1: 1.0, 2: -0.5})
    press(window, "Alt+Right")
    click(named(window, "Edit"))
    click(named(window, "Preview"))
    press(window, "Alt+Left")
    assert window.session.snapshot.weights.tolist() == [0, 0, 0]
    assert window.session.project.work.answers == (("2.0", "reached"),)


def test_starting_over_empties_a_written_answer(open_window):
    window = open_window("and")
    lesson_written_in(window)
    click(named(window, "Preview"))
    write(window, "Your answer", "because")
    click(named(window, "Start over"))
    assert named(window, "Your answer").toPlainText() == ""


def test_homework_takes_a_name_only_on_enter_and_keeps_no_run_that_holds_an_answer(open_window):
    project = project_file.load(course.paths()["perceptron"])
    first, _, _, last, *_ = project.lesson.pages
    pages = replace(first, tasks=(NumberTask(example=4),)), replace(last, panes=())
    project = replace(project, lesson=replace(project.lesson, pages=pages))
    window = open_window(lesson_pages.open_at_page(assignments.handout(project)).project)
    write(window, "Your name", "Mar")
    click(pane(window, "lesson").next)
    assert window.session.project.work.student == ""
    type_in(named(window, "Your name"), "Maria Neri")
    click(pane(window, "lesson").next)
    assert (window.session.project.page, window.session.open_project.kept) == (1, ())


def test_a_lesson_is_remembered_at_its_page(open_window):
    window = open_window()
    window.documents.open_lesson("gates")
    click(pane(window, "lesson").next)
    other = open_window()
    choose(other.menus, "Lessons", "All lessons")
    assert other.start_screen.tiles[1].status == "page 2"
    click(other.start_screen.tiles[1])
    assert (other.start_screen, other.session.project.page) == (None, 1)


def test_the_export_menu_writes_the_table_on_screen_and_pictures(open_window, tmp_path):
    window = open_window("and")
    press(window, "F8")
    answer(tmp_path / "steps.csv")
    choose(window.menus, "File", "Export", "Step table, as CSV…")
    assert "1,4,1,1,-0.1,0,1,1,0.1,0.1,0.1,0,0.2,0" in (tmp_path / "steps.csv").read_text(
        encoding="utf-8"
    )
    for title in ("Network", "Decision regions"):
        for suffix in ("png", "svg"):
            answer(tmp_path / f"{title}.{suffix}")
            choose(window.menus, "File", "Export", "Save a picture of", title)
        assert QImage(str(tmp_path / f"{title}.png")).width() > 600
        assert QSvgRenderer(str(tmp_path / f"{title}.svg")).isValid()
    assert "0.2·x₂ = 0" in (tmp_path / "Decision regions.svg").read_text(encoding="utf-8")
    choose(window.menus, "File", "Export", "Copy a picture of", "Network")
    assert QApplication.clipboard().image().size() == QImage(str(tmp_path / "Network.png")).size()


def test_worksheets_are_written_from_the_window(open_window, tmp_path):
    window = open_window("and")
    choose(window.menus, "Lessons", "Worksheets…")
    dialog = window.findChild(WorksheetDialog)
    dialog.names.field.setPlainText("Ada\nBo")
    answer(tmp_path)
    click(named(dialog, "Choose a folder and save…"))
    assert {path.name for path in tmp_path.glob("*.pdf")} == {"worksheets.pdf", "key.pdf"}


def test_homework_pages_that_train_do_not_show_the_students_own_table(open_window):
    lesson = project_file.load(course.paths()["perceptron"])
    window = open_window(lesson_pages.open_at_page(assignments.handout(lesson)).project)
    type_in(named(window, "Your name"), "Ada Rossi")
    starts = []
    for page in range(4):
        starts.append([float(w) for w in window.session.open_project.run.weights(0)])
        assert window.transport.step.isEnabled() == (page in (1, 3))
        click(pane(window, "lesson").next)
    assert starts[1] == starts[3] == [-0.1, 0.2, 0.1] != starts[2]


def test_a_large_networks_homework_is_personal_too_and_shows_what_is_not_asked(open_window):
    window = open_window("moons")
    choose(window.menus, "Lessons", "Write or edit a lesson")
    press(window, "F7")
    click(pane(window, "network").canvas, spot(window, "output", 2, 0)[0])
    choose(named(window, "Add a question"), "Predict the selected number")
    hidden = set()
    for name in ("Ada Rossi", "Bo Neri", "rossi ADA"):
        other = open_window(
            lesson_pages.open_at_page(assignments.handout(window.session.project)).project
        )
        type_in(named(other, "Your name"), name)
        assert spot(other, "output", 2, 0)[1] == "?"
        hidden.add(tuple(spot(other, "output", 1, unit)[1] for unit in range(3)))
    assert len(hidden) == 2
    assert "?" not in hidden.pop()
    choose(named(window, "Add a question"), "Reach a goal")
    said = answer("OK")
    choose(window.menus, "Lessons", "Hand out as homework or a test…")
    assert "Move its goal to a page of its own" in said[0]
