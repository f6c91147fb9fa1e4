"""A click on a number, and then typing, replaces that number."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from neurosim.project.examples import catalogue
from neurosim.ui.widgets import factory
from tests.projects import document, project_of
from tests.ui import driving as d
from tests.ui.reading import catch_up, painted
from tests.ui.small_networks import NETWORKS, convolution, dense, pictures


def type_and_enter(text):
    """Type into whatever has the focus, without selecting anything first."""
    for key in text:
        QTest.keyClicks(QApplication.focusWidget(), key)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    d.settle()


def type_over(window, text, kind, *place):
    d.click(d.pane(window, "network").canvas, d.spot(window, kind, *place)[0])
    type_and_enter(text)
    catch_up(window)


def test_a_count_of_8_filters_typed_over_with_6_is_6_and_then_4(open_window):
    window = open_window(project_of(pictures(4, [convolution(8, 1), dense(72, 1, "identity")])))
    field = d.pane(window, "network").canvas.header.layers[0].units
    for count in (6, 4):
        d.click(field)
        type_and_enter(str(count))
        assert window.session.snapshot.architecture.output_shape(0)[0] == count


@pytest.mark.parametrize("language", ["en", "it"])
def test_a_click_selects_the_number_in_every_field_of_the_settings(open_window, language):
    window, count = open_window("moons", language), 0
    for key in ("data_settings", "training_settings", "tuning", "gradient_check", "predict"):
        for field in d.pane(window, key).findChildren(QLineEdit):
            is_number = field.text().replace(",", "", 1).replace(".", "", 1).isdigit()
            if field.isVisible() and field.isEnabled() and is_number:
                d.click(field)
                assert field.selectedText() == field.text(), field.accessibleName()
                count += 1
    assert count >= 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [("8", "6"), ("−0,25", "6"), ("1e-05", "6"), ("10,000", "6"), ("5, 3", "5, 36"), ("2x", "2x6")],
)
def test_in_a_dialog_a_number_is_replaced_but_a_list_or_a_formula_is_not(
    open_window, text, expected
):
    dialog = QDialog(open_window())
    dialog.setLayout(factory.column(QLineEdit(), field := QLineEdit(text)))
    dialog.show()
    dialog.activateWindow()
    d.settle()
    d.click(field, QPoint(field.width() - 8, field.height() // 2))
    QTest.keyClicks(field, "6")
    assert field.text() == expected
    # While it is being typed in, a click places the cursor.
    d.click(field, QPoint(3, field.height() // 2))
    QTest.keyClicks(field, "1")
    assert field.text() == f"1{expected}"
    dialog.close()


def test_a_double_click_on_a_weight_replaces_it_too(open_window):
    window = open_window("by_hand")
    d.click(d.pane(window, "network").canvas, d.spot(window, "weight", 0, 0, 0)[0])
    d.click(QApplication.focusWidget())
    type_and_enter("2")
    assert d.spot(window, "weight", 0, 0, 0)[1] == "2"


@pytest.mark.parametrize(
    ("project", "layer"), [(lambda: catalogue.exercise(2, [2], 1), 1), (lambda: "by_hand", 1)]
)
def test_target_0_typed_over_with_a_half_changes_the_target_and_is_undone(
    open_window, project, layer
):
    window = open_window(project())
    assert d.spot(window, "target", layer, 0)[1] == "target 0"
    type_over(window, "0.5", "target", layer, 0)
    assert d.spot(window, "target", layer, 0)[1] == "target 0.5"
    assert window.session.project.data.rows.values[0, -1] == 0.5
    window.session.undo()
    assert d.spot(window, "target", layer, 0)[1] == "target 0"


@pytest.mark.parametrize(
    ("name", "place", "column"),
    [
        ("neuron", (0, 0), 2),
        ("maps", (2, 0), 16),
        ("lstm", (2, 0), 3),
        ("every position", (1, 1), 4),
    ],
)
def test_the_target_of_the_example_on_screen_is_typed_on_every_canvas(
    open_window, name, place, column
):
    window = open_window(project_of(NETWORKS[name]))
    before = window.session.project.data.rows.values.copy()
    window.session.playback.step("epoch")
    catch_up(window)
    type_over(window, "1/4", "target", *place)
    before[1, column] = 0.25
    assert window.session.project.data.rows.values == pytest.approx(before, nan_ok=True)
    assert d.spot(window, "target", *place)[1].endswith("0.25")


def test_a_scaled_target_is_typed_in_its_own_units(open_window):
    doc = document(
        [[1], [2], [4]], [100, 200, 600], [dense(1, 1, "identity")], data={"scale": True}
    )
    window = open_window(project_of(doc))
    type_over(window, "150", "target")
    assert d.spot(window, "target")[1] == "target 150"


def test_a_class_is_typed_as_its_name_or_as_a_1_beside_it(open_window):
    doc = document([[1], [2], [3], [4]], [*"abca"], [dense(1, 3, "softmax")])
    window = open_window(project_of(doc))

    def targets():
        return [d.spot(window, "target", 0, unit)[1][-1] for unit in range(3)]

    type_over(window, "1", "target", 0, 2)
    assert targets() == [*"001"]
    type_over(window, "b", "target", 0, 0)
    assert targets() == [*"010"]
    type_over(window, "0.5", "target", 0, 0)
    assert "is a class" in QApplication.focusWidget().refusal
    assert targets() == [*"010"]


def test_a_token_that_is_a_target_is_typed_as_itself(open_window):
    window = open_window(project_of(NETWORKS["embedding"]))
    type_over(window, "c", "target", 2)
    assert d.spot(window, "target", 2)[1] == "c"


@pytest.mark.parametrize(("kind", "locked"), [("output", ""), ("target", "edit_data")])
def test_typing_over_a_number_that_cannot_change_says_so(open_window, kind, locked):
    window, said = open_window("by_hand"), []
    window.session.locked = frozenset({locked})
    window.session.said.connect(lambda text, is_bad: said.append(text))
    project = window.session.project
    type_over(window, "1", kind, 1, 0)
    assert (said[-1], window.session.project) == ("This number cannot be typed here.", project)


@pytest.mark.parametrize(
    ("name", "place", "rows"),
    [("padded maps", ("new", 0), slice(4)), ("recurrent", ("weight", 0, 0, 2), slice(2, 3))],
)
def test_a_filters_new_weight_and_a_sequences_bias_are_typed_over(open_window, name, place, rows):
    window = open_window(project_of(NETWORKS[name]))
    window.session.playback.step("example")
    catch_up(window)
    type_over(window, "-3", *place)
    assert -3 in window.session.snapshot.weights[rows]


@pytest.mark.parametrize(
    ("language", "start", "key"),
    [
        ("en", "the", "the network's probability → at temperature 0.8"),
        ("it", "il", "probabilità della rete → a temperatura 0,8"),
    ],
)
def test_the_bars_give_the_canvass_number_and_what_the_temperature_makes_of_it(
    open_window, language, start, key
):
    """After "the", the sums are 0, 2, 1 and −1, and e² is 64.39% of the four powers' total."""
    window = open_window("attention", language)
    view = d.pane(window, "write")
    QTest.keyClicks(view.text, start)
    catch_up(window)
    bars = [ink.text.replace(",", ".") for ink in painted(view.bars)[0]]
    canvas = [ink.text.replace(",", ".") for ink in painted(d.pane(window, "network").canvas)[0]]
    # e^(2 / 0.8) is 71.8% of its total.
    assert (bars[1:3], view.bars_heading.text()) == (["71.8%", "64.4% →"], key)
    assert "0.6439" in canvas
