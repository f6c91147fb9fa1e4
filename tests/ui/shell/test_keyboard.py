"""All of it without a mouse; and what is typed counts, however the typing ends."""

import time

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from neurosim.ui.widgets import waiting
from neurosim.ui.widgets.fields import FloatingEditor
from neurosim.ui.widgets.keyboard.focus import FocusRing
from tests.ui.driving import (
    answer,
    choose,
    click,
    named,
    pane,
    press,
    settle,
    spot,
    type_in,
    wait_until,
)


def focused():
    return QApplication.focusWidget()


def type_keys(text):
    for letter in text:
        QTest.keyClicks(focused(), letter)
        settle()


def tab_to(window, widget):
    for _ in range(80):
        press(window, "Tab")
        if focused() is widget:
            return
    raise AssertionError(f"Tab never reaches {widget}")


def test_tab_goes_card_by_card_and_a_ring_shows_where_it_is(open_window):
    window = open_window("moons")
    for key in ("race", "weights", "training_settings"):
        pane(window, key)
    window.transport.train.setFocus()
    cards, visited = list(window.window_layout.cards.values()), []
    while not visited or focused() is not window.transport.train:
        press(window, "Tab")
        rings = [ring.parent() for ring in window.findChildren(FocusRing) if ring.isVisible()]
        assert rings == [focused()]
        visited += [n for n, card in enumerate(cards) if card.isAncestorOf(focused())]
        assert len(visited) < 50
    assert visited == sorted(visited)
    assert set(visited) == {0, 1, 2, 3, 4}


def test_keys_go_to_a_card_turn_its_tabs_enlarge_it_and_move_its_edge(open_window):
    window = open_window("moons")
    card = window.window_layout.cards["tables"]
    press(window, "Ctrl+3")
    assert focused().accessibleName() == "Steps"
    press(window, "Ctrl+Tab", "Right")
    assert card.current == "data"
    assert [ring.parent() for ring in card.findChildren(FocusRing) if ring.isVisible()] == [
        focused()
    ]
    height, width = card.height(), card.width()
    press(window, "Alt+Shift+Up", "Alt+Shift+Right")
    assert (card.height(), card.width()) == (height + 40, width + 40)
    press(window, "Ctrl+E")
    assert window.window_layout.enlarged is card
    press(window, "Escape")
    assert window.window_layout.enlarged is None
    answer("Create")
    press(window, "Ctrl+E", "Ctrl+N")
    assert window.window_layout.cards["network"].isVisible()


def test_a_lesson_is_chosen_and_its_page_turned_with_enter(open_window):
    window = open_window()
    press(window, "Ctrl+L")
    tab_to(window, window.start_screen.tiles[0])
    press(window, "Down", "Right", "Up", "Return")
    assert window.documents.name == "Logic gates by hand"
    tab_to(window, pane(window, "lesson").next)
    press(window, "Return")
    assert window.session.project.page == 1
    assert isinstance(focused(), QSlider)
    press(window, "Alt+Right", "Alt+Right", "Alt+Left")
    assert window.session.project.page == 2


@pytest.mark.parametrize(
    ("typed", "value"), [("-0.5", -0.5), (".75", 0.75), ("-,25", -0.25), ("--2", 2)]
)
def test_a_number_typed_straight_onto_the_canvas_is_the_number_stored(open_window, typed, value):
    window = open_window("xor")
    click(pane(window, "network").canvas, spot(window, "output", 0, 0)[0])
    press(window, "PgDown")
    type_keys(typed)
    press(window, "Return")
    assert window.session.snapshot.matrices[0][0, 0] == value


def test_a_negative_number_that_is_cancelled_leaves_the_weight_as_it_was(open_window):
    window = open_window("xor")
    before = window.session.snapshot.weights.copy()
    click(pane(window, "network").canvas, spot(window, "output", 0, 0)[0])
    press(window, "PgDown")
    type_keys("-5")
    press(window, "Escape")
    assert window.session.snapshot.weights == pytest.approx(before, rel=1e-14)


def test_every_weight_of_a_unit_is_reached_and_has_its_menu(open_window):
    window = open_window("moons")
    click(pane(window, "network").canvas, spot(window, "output", 1, 2)[0])
    reached = []
    for _ in range(6):
        press(window, "PgDown")
        reached.append(window.session.focus[:4])
    assert reached == [("weight", 1, 2, source) for source in range(6)]
    press(window, "PgUp", "Shift+F10")
    choose(menu := QApplication.activePopupWidget(), "Frozen: it does not learn")
    menu.close()
    assert window.session.project.network.layers[1].frozen == ((4, 2),)


def test_points_are_tried_and_drawn_by_the_keys(open_window):
    window = open_window("xor")
    view = pane(window, "regions")
    tab_to(window, view.pointer)
    press(window, "PgDown", "PgDown", "Return")
    assert window.session.snapshot.cells.tolist() == [0, 1, 1]
    view.brush.choose("draw")
    press(window, *["Right"] * 5, "Return")
    x1, x2, y = window.session.project.data.rows.values[4]
    assert (0.3 < x1 < 0.5, x2, y) == (True, pytest.approx(1, abs=0.02), 0)


def test_the_neurons_line_is_dragged_by_the_keys(open_window):
    window = open_window("and")
    window.session.set_weights({0: 1.0, 1: 1.0, 2: -1.5})
    tab_to(window, pane(window, "regions").pointer)
    press(window, "PgDown")
    for _ in range(4):
        # pyqtgraph drops moves that come too close together.
        QTest.qWait(20)
        QTest.keyClick(focused(), Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    a, b, _ = window.session.snapshot.weights
    assert 0 < a < b


def test_a_cell_is_typed_and_the_cursor_goes_on_as_in_a_spreadsheet(open_window):
    window = open_window("xor")
    tab_to(window, pane(window, "weights").table)
    press(window, "Right")
    for text, key in (("1", "Return"), ("2", "Tab"), ("-3", "Return")):
        type_keys(text)
        press(window, key)
    weights = window.session.snapshot.matrices[0]
    assert (weights[0, 0], weights[1, 0], weights[1, 1]) == (1, 2, -3)


def test_an_explanations_links_are_followed_and_left(open_window):
    window = open_window("by_hand")
    press(window, "F8")
    click(pane(window, "network").canvas, spot(window, "output", 1, 0)[0])
    tab_to(window, page := named(window, "Explanation"))
    press(window, "Right", "Return")
    assert window.session.focus.kind == "sum"
    press(window, "Backspace")
    assert window.session.focus.kind == "output"
    press(window, "Tab")
    assert focused() is not page


@pytest.mark.parametrize("target", ["epoch", "train", "tab"])
def test_a_setting_counts_when_a_click_ends_its_typing(open_window, target):
    window = open_window("xor")
    field = pane(window, "training_settings").form.fields["rate"]
    click(field)
    field.selectAll()
    type_keys("0.25")
    click(
        getattr(
            window.transport, target, window.window_layout.cards["settings"].tabs["data_settings"]
        )
    )
    if target != "tab":
        wait_until(lambda: window.session.open_project.run.step)
    assert window.session.open_project.run.settings_at(0).training.rate == 0.25


def test_a_refused_setting_does_not_stay_on_show_after_a_click(open_window):
    window = open_window("xor")
    field = pane(window, "training_settings").form.fields["rate"]
    type_in(field, "-1")
    click(window.transport.epoch)
    assert (field.text(), window.session.open_project.run.training.rate) == ("0.5", 0.5)


def test_a_prediction_keeps_up_with_the_typing(open_window):
    window = open_window("and")
    window.session.set_weights({0: 1.0, 1: 1.0, 2: -1.5})
    view = pane(window, "predict")
    type_in(view.fields[0], "0")
    view.fields[1].setFocus()
    view.fields[1].selectAll()
    type_keys("1")
    assert view.answers.lines[0].text.endswith("0")
    type_keys("0")
    assert view.answers.lines[0].text.endswith("1")


def test_the_ends_of_a_long_table_are_one_key_away(open_window):
    window = open_window("moons")
    press(window, *["F8"] * 5, "Ctrl+3")
    table = focused()
    assert table.top <= table.current_row == pytest.approx(5 * 210 * 9, abs=10)
    press(window, "Ctrl+Home")
    assert (table.top, table.current_row) == (0, 0)
    press(window, "Ctrl+End")
    assert table.current_row == table.source.rows - 1


def test_in_a_presentation_the_arrows_step_unless_a_control_is_being_worked(open_window):
    window = open_window("and")
    press(window, "F11", "Right", "Ctrl+2", "Right", "Right")
    assert window.session.snapshot.position.step == 1
    assert window.session.focus is not None
    press(window, "Escape", "Escape")
    assert not window.presenting


def test_a_minus_on_one_weight_has_no_part_in_what_is_typed_into_another(open_window):
    window = open_window("and")
    canvas = pane(window, "network").canvas
    for source, keys in enumerate((["-"], ["5", "Return"])):
        click(canvas, spot(window, "weight", 0, 0, source)[0])
        press(window, "Escape", *keys)
    assert [float(weight) for weight in window.session.snapshot.weights] == [-0.2, 5, 0.1]


def test_an_arrow_ends_a_cells_typing_and_the_next_number_goes_into_the_next_cell(open_window):
    window = open_window("xor")
    tab_to(window, pane(window, "weights").table)
    press(window, "Right", "5", "Down", "6", "Up", "7", "PgDown", "Return")
    assert window.session.snapshot.matrices[0][:2, 0].tolist() == [7, 6]


def test_a_shortcut_closes_the_editor_that_floats_over_a_weight(open_window):
    window = open_window()
    window.documents.open_lesson("gates")
    window.session.lesson_runner.turn_to(2)
    click(pane(window, "network").canvas, spot(window, "weight", 0, 0, 0)[0])
    press(window, "5", "Alt+Right")
    assert not [editor for editor in window.findChildren(FloatingEditor) if editor.isVisible()]
    assert not window.session.snapshot.weights.any()
    press(window, "Alt+Left")
    assert window.session.snapshot.weights.tolist() == [5, 0, 0]


def test_an_editor_outlives_a_dialog_that_its_own_number_opens(open_window):
    window, taken = open_window(), []

    def accept(text):
        taken.append(waiting.wait_for(window, "", lambda _: time.sleep(0.4) or text))

    FloatingEditor(window.window_layout, "", accept, window.window_layout).open(
        QRect(0, 0, 80, 30), "5"
    )
    focused().setModified(True)
    assert focused().commit()
    assert taken == ["5"]
