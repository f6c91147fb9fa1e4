"""Entering a textbook's example by hand."""

from tests.projects import document, project_of
from tests.ui import driving as d

LAYERS = [{"activation": "sigmoid", "units": 2}, {"activation": "sigmoid"}]


def test_tab_goes_along_a_row_whose_numbers_grow_wider(open_window):
    window = open_window(project_of(document([[0, 0]], [0], LAYERS)))
    table = d.pane(window, "data").table
    d.click_cell(table, 0, table.source.titles.index("x₁"))
    for text in ("0.35", "0.9", "0.5"):
        d.press(window, text[0])
        d.QTest.keyClicks(d.QApplication.focusWidget(), text[1:])
        d.press(window, "Tab")
    assert window.session.project.data.rows.cells() == [[0.35, 0.9, 0.5]]


def test_an_input_typed_on_the_network_is_the_only_examples(open_window):
    window = open_window(project_of(document([[0, 0]], [0], LAYERS)))
    d.click(d.pane(window, "network").canvas, d.spot(window, "input", 0, 1)[0])
    d.type_in(None, "0.9")
    d.press(window, "F6")
    assert window.session.project.data.rows.cells() == [[0, 0.9, 0]]
