import base64
import re
import subprocess

import pytest
from PySide6.QtGui import QImage
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.project.editing import edits, structure_edits
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.ui.files.report_dialog import ReportDialog
from tests.export.test_files import pdf_text
from tests.ui import driving as d
from tests.ui.experiments.test_experiments import brief


def lit(view):
    return [each.cursor.selectedText().strip() for each in view.code.extraSelections()]


def test_the_code_follows_each_edit_and_lights_up_the_selected_layer(open_window):
    window = open_window("by_hand")
    view = d.pane(window, "pytorch")
    assert (lit(view), "self.hidden = nn.Linear(2, 2)" in view.code.toPlainText()) == ([], True)
    window.session.edit(lambda project: structure_edits.resize_layer(project, 0, 5))
    d.click(d.pane(window, "network").canvas, d.spot(window, "output", 0, 1)[0])
    assert lit(view) == ["self.hidden = nn.Linear(2, 5)", "x = torch.sigmoid(self.hidden(x))"]
    cursor = view.code.document().find("self.output =")
    d.click(view.code.viewport(), view.code.cursorRect(cursor).center())
    assert (window.session.focus.layer, lit(view)[1]) == (1, "return self.output(x)")
    d.press(window, "Ctrl+Z")
    d.click(view.corner)
    exec(QApplication.clipboard().text(), made := {})
    assert made["Network"]().hidden.out_features == 2


def test_a_report_has_the_students_words_and_experiments_and_is_kept(open_window, tmp_path):
    window = open_window(brief("iris", 4))
    d.train(window)
    window.session.alter(
        lambda open_project: open_project.restarted(
            lambda p: edits.setting(p, "training", rate=0.123)
        )
    )
    d.train(window)
    tuning = d.pane(window, "tuning")
    d.click(tuning.button)
    d.wait_until(lambda: tuning.finished)
    d.click(d.pane(window, "test_set").button)
    tested = re.search(r"loss (\S+)", d.pane(window, "test_set").scores.text())[1]
    d.choose(window.menus, "File", "Export", "Report…")
    dialog = window.findChild(ReportDialog)
    dialog.author.setText("Ada <b>Rossi")
    dialog.words.setPlainText("A larger rate\n\nwas $better$.")
    dialog.boxes["data"].click()
    d.choose(dialog.views, "Histogram of weights")
    d.answer(tmp_path / "report.pdf")
    d.click(d.named(dialog, "Save…"))
    text = " ".join(pdf_text(tmp_path / "report.pdf").split())
    parts = [
        "Ada <b>Rossi",
        "was $better$.",
        "The runs compared",
        "0.123",
        "over 5 folds",
        "Confusion matrix",
    ]
    parts += [f"test {tested}", "opened 1 time", "Figure 1. Histogram of weights"]
    assert [part for part in parts if part not in text] == []
    assert ("Examples" in text, window.window_layout.cards["progress"].current) == (False, "loss")
    d.answer(path := tmp_path / "saved.neurosim")
    d.choose(window.menus, "File", "Save as…")
    form = project_file.load(path).report
    assert (form.author, form.left_out, form.views) == ("Ada <b>Rossi", ("data",), ("histogram",))


@pytest.mark.parametrize("example", ["moons", "attention"])
def test_every_view_is_a_figure_with_something_in_it(open_window, example):
    window = open_window(example)
    d.press(window, "F8")
    d.choose(window.menus, "File", "Export", "Copy a picture of", "Network")
    (menu,) = (
        m
        for m in window.menus.findChildren(QMenu)
        if m.title().replace("&", "") == "Copy a picture of"
    )
    fronts, empty = [card.current for card in window.window_layout.cards.values()], []
    for action in (each for each in menu.actions() if not each.isSeparator()):
        action.trigger()
        image = (
            QApplication.clipboard()
            .image()
            .scaledToWidth(200)
            .convertToFormat(QImage.Format.Format_Grayscale8)
        )
        empty += [action.text()] * (len({*bytes(image.constBits())}) < 4)
    assert (empty, [card.current for card in window.window_layout.cards.values()]) == ([], fronts)
    assert len(menu.actions()) > 15


def test_a_view_that_is_out_of_sight_is_saved_as_a_pdf_or_an_svg_with_its_text(
    open_window, tmp_path
):
    window = open_window("and")
    for suffix in ("pdf", "svg"):
        d.answer(tmp_path / f"weights.{suffix}")
        d.choose(window.menus, "File", "Export", "Save a picture of", "Weights")
    assert "0.2" in pdf_text(tmp_path / "weights.pdf")
    assert (
        b"Pages:           1"
        in subprocess.run(["pdfinfo", tmp_path / "weights.pdf"], capture_output=True).stdout
    )
    assert QSvgRenderer(str(tmp_path / "weights.svg")).isValid()


def test_an_svg_has_a_shape_for_each_point_and_one_map_in_each_picture(open_window, tmp_path):
    window = open_window("xor")
    d.answer(tmp_path / "regions.svg")
    d.choose(window.menus, "File", "Export", "Save a picture of", "Decision regions")
    assert (tmp_path / "regions.svg").read_text(encoding="utf-8").count("<image") <= 2
    window = open_window(project_for(DATA_SETS["digits"].load()))
    d.answer(tmp_path / "network.svg")
    d.choose(window.menus, "File", "Export", "Save a picture of", "Network")
    found = re.findall('base64,([^"]*)', (tmp_path / "network.svg").read_text(encoding="utf-8"))
    sizes = {QImage.fromData(base64.b64decode(each)).size().toTuple() for each in found}
    assert sizes == {(8, 8), (6, 6), (3, 3)}
