import csv
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from neurosim.ui.data.dialogs.columns import KIND, ROLE
from tests.ui import driving as d

TOWNS = "peso;provincia;esito\n" + "".join(
    f"{n},5;{('NA', 'MI', 'TO')[n % 3]};{'sì' if n > 19 else 'no'}\n" for n in range(40)
)


def set_column(dialog, row, column, text):
    d.click_cell(dialog.table, row, column)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    d.click(menu, menu.actionGeometry(action).center())


def test_enter_accepts_a_file_as_it_was_read(open_window, tmp_path):
    window = open_window()
    (path := tmp_path / "towns.csv").write_text(TOWNS, "cp1252")
    d.answer(path, lambda dialog: d.press(dialog, "Return"))
    d.choose(window.menus, "Data", "Open a data file…")
    data = window.session.project.data
    assert (data.targets, data.rows.cells()[21]) == (("esito",), [21.5, None, "sì"])


def test_the_preview_keeps_na_and_changes_the_target(open_window):
    window = open_window()

    def review(dialog):
        assert "“NA” was taken as a missing value" in dialog.notes.text()
        d.type_in(dialog.keep, "NA")
        assert "“NA”" not in dialog.notes.text()
        set_column(dialog, ROLE, 1, "the only target")
        assert d.cells(dialog.table)[ROLE][1:] == ["target ▾", "input ▾", "input ▾"]
        set_column(dialog, ROLE, 2, "one of several targets")
        d.click(dialog.go)

    d.answer(review)
    QApplication.clipboard().setText(TOWNS)
    d.choose(window.menus, "Data", "Paste a table or a text")
    heads = window.session.snapshot.architecture.heads
    assert [(head.activation, head.units) for head in heads] == [("identity", 1), ("softmax", 3)]


def test_a_mistyped_cell_is_asked_about_and_cancelling_keeps_the_project(open_window):
    window = open_window()
    before = window.session.project

    def cancel(dialog):
        (question,) = dialog.questions
        assert "column “peso”: “7,5o”" in question.text
        assert not dialog.go.isEnabled()
        dialog.reject()

    said = d.answer(cancel)
    window.documents.paste(TOWNS.replace("7,5", "7,5o", 1))
    assert said
    for text in ("", "<html></html>"):
        said = d.answer("OK")
        window.documents.paste(text)
        assert said
    assert window.session.project is before


def test_the_open_project_gets_another_target_and_undo_takes_it_back(open_window):
    window = open_window("penguins")

    def review(dialog):
        set_column(dialog, ROLE, 4, "the only target")
        set_column(dialog, ROLE, 5, "ignored")
        assert d.cells(dialog.table)[KIND][4] == "number ▾"
        d.click(dialog.go)

    d.answer(review)
    d.click(d.pane(window, "data_settings").columns)
    data = window.session.project.data
    assert (data.targets, data.ignored) == (("body mass",), ("island",))
    d.train(window)
    view = d.pane(window, "actual")
    actual, predicted = view.points.T
    assert actual.tolist() == data.rows.values[view.rows, 3].tolist()
    assert abs(actual - predicted).mean() < 350
    window.session.undo()
    assert window.session.project.data.targets == ("species",)


def test_a_typed_example_and_a_file_get_the_same_answer(open_window, tmp_path):
    window = open_window("iris")
    d.train(window)
    view = d.pane(window, "predict")
    for field, text in zip(view.fields.values(), ("7,2", "3", "6.1", "2.3"), strict=True):
        d.type_in(field, text)
    heading, *bars = view.answers.lines
    assert heading.text == "species: virginica"
    # The plot's slice goes through the example, so that its ring lies in the class predicted.
    assert window.session.plane.cells(np.array([[7.2, 3]]))[0, :4].tolist() == [7.2, 3, 6.1, 2.3]
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text(
        "Petal Width,Who,sepal length,sepal width,petal length\n2.3,Ada,7.2,3,6.1\n.2,=Bo,5,3.4,1.5"
    )
    d.answer(new, out)
    d.click(d.named(view, "Predict a file…"))
    first, second = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (first["petal width"], first["species"], second["species"]) == (
        "2.3",
        "virginica",
        "setosa",
    )
    assert (first["Who"], second["Who"]) == ("Ada", "'=Bo")
    assert float(first["P(species=virginica)"]) == pytest.approx(bars[2].share)


def test_the_confusion_matrix_counts_and_lists_and_keeps_the_test_set_sealed(open_window):
    window = open_window("iris")
    d.press(window, "F8", "F8", "F8")
    view, table = d.pane(window, "confusion"), d.pane(window, "data").table
    rows = [row for row in d.cells(table) if row[1] == "validation"]
    pairs, names = [(row[6], row[7][:-2]) for row in rows], ("setosa", "versicolor", "virginica")
    expected = [[pairs.count((actual, said)) for said in names] for actual in names]
    assert [[*map(int, row[1:4])] for row in d.cells(view.matrix)] == expected
    d.click_cell(view.matrix, 2, 3)
    assert d.cells(view.listed)
    assert sorted(d.cells(view.listed)) == sorted(row for row in rows if row[7] == "virginica ✓")
    assert list(view.scope.sets.options.values()) == ["training", "validation"]
    window.session.edit(lambda project: replace(project, test_opened=1))
    d.pick(view.scope.sets, "test")
    assert sum(int(cell) for row in d.cells(view.matrix) for cell in row[1:4]) == 30


FAULTS = Path(__file__).parents[2] / "data" / "faults"


def opened(window, path, *replies):
    d.answer(path, *replies)
    d.choose(window.menus, "Data", "Open a data file…")
    return window.session.project.data


def answering(label):
    def reply(dialog):
        assert not dialog.go.isEnabled()
        d.click(d.named(dialog, label), QPoint(8, 10))
        d.click(dialog.go)

    return reply


def accept(dialog):
    d.click(dialog.go)


def test_prices_are_asked_about_and_the_preview_can_change_the_job(open_window):
    window, path = open_window(), FAULTS / "series" / "prices.csv"
    as_table = answering("Treat it as a table: predict one column from the others")
    assert opened(window, path, as_table, accept).by_time
    window.session.mark_saved()

    def make_a_series(dialog):
        d.answer(answering("Forecast “Close” from its earlier values"))
        d.click(dialog.series, QPoint(8, 10))
        accept(dialog)

    data = opened(window, path, as_table, make_a_series)
    assert (data.kind, data.columns[:2]) == ("series", ("Date", "Close"))


def test_one_of_many_countries_is_picked_from_a_list(open_window, tmp_path):
    lines = (f"Land {k},{1990 + n},{100 * k + n}" for k in range(30) for n in range(25))
    (path := tmp_path / "lands.csv").write_text("\n".join(["country,year,people", *lines]))

    def pick(dialog):
        assert not dialog.go.isEnabled()
        d.pick(d.named(dialog, dialog.questions[0].text), "Land 17")
        d.click(dialog.go)

    data = opened(open_window(), path, pick, accept)
    assert data.rows.values[:, 1].tolist() == [*range(1700, 1725)]


def test_choosing_the_code_as_the_target_leaves_its_name_out(open_window):
    def choose_the_code(dialog):
        set_column(dialog, ROLE, 2, "the only target")
        assert "under another name: label_name" in dialog.notes.text()
        accept(dialog)

    data = opened(open_window(), FAULTS / "sentences" / "label-twice.csv", choose_the_code)
    assert (data.inputs, data.targets) == (("testo",), ("label",))


@pytest.mark.parametrize("name", ["gutenberg.txt", "subtitles.srt", "verse.txt"])
def test_prose_opens_as_a_text_with_only_its_own_lines(open_window, name):
    data = opened(open_window(), FAULTS / "texts" / name, accept)
    assert {line[:3] for line in data.body.splitlines()} == {"il "}


def test_the_plot_of_a_series_of_seconds_has_round_times_on_its_axis(open_window):
    window = open_window()
    opened(window, FAULTS / "series" / "seconds.csv", accept)
    axis = d.pane(window, "series").x_axis
    ((_, ticks),) = axis.tickValues(0, 200, 400)
    assert ticks == [0, 60, 120, 180]
    assert axis.tickStrings(ticks, 1, 1) == ["10:00", "10:01", "10:02", "10:03"]
