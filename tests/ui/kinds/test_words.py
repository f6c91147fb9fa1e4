import math
import threading
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.rows import Rows
from neurosim.data.series.data import series_of
from neurosim.data.text.data import from_text
from neurosim.lab.runs.stages import Position
from neurosim.project.examples.catalogue import built_in
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.families import BLOCK, blocks_of, model_of
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.kinds.text import text_dialog
from neurosim.ui.settings.form import SettingsForm
from tests.ui import driving as d

VERSE = (
    "Row, row, row your boat, <b>gently</b> down the stream.\nMerrily, life is but a dream.\n" * 4
)


def paste(window, text, review=lambda dialog: None):
    def accept(dialog):
        review(dialog)
        d.click(dialog.go)

    QApplication.clipboard().setText(text)
    d.answer(accept)
    d.choose(window.menus, "Data", "Paste a table or a text")


def field(window, panel, key):
    return next(
        f.fields[key] for f in d.pane(window, panel).findChildren(SettingsForm) if key in f.fields
    )


def test_a_typed_sentence_is_summed_word_by_word(open_window):
    """By pencil the perceptron ends on good 1, funny 2, boring −2, long −1, and 0 for the rest."""
    window = open_window("six_reviews")
    d.train(window)
    view = d.pane(window, "sentence")
    d.type_in(view.field, "Long, LONG <i>funny</i> book")
    pushes = {push.term: push.amount for push in view.pushes if push.place is not None}
    assert pushes == {"long": -1, "funny": 2, "book": 0}
    assert [push.term for push in view.pushes if push.place is None] == ["i", "i"]
    assert window.session.snapshot.trace.layers[0].sum[0, 0] == 0
    against, towards = " ".join(d.cells(d.pane(window, "strongest").table)[0]).split()[::2]
    assert (against, towards) == ("boring", "funny")


def test_step_moves_one_position_and_a_gradient_is_its_sum_over_time(open_window):
    window = open_window("recurrence")
    d.press(window, "F7")
    shown = []
    for _ in range(4):
        d.press(window, "F7")
        shown.append(sum(window.session.is_revealed(Quantity("output", 0, t)) for t in range(4)))
    assert shown == [1, 2, 3, 4]
    while window.session.snapshot.stage.phase != "update":
        d.press(window, "F7")
    d.click(d.pane(window, "network").canvas, d.spot(window, "weight", 0, 0, 0)[0])
    *_, parts = d.cells(d.pane(window, "position").table)
    assert [float(text) for text in parts[1:]] == [0.25, 0, 0, 1, 1.25]


def test_a_row_of_attention_is_written_out(open_window):
    window = open_window("attention")
    canvas = d.pane(window, "network").canvas
    d.click(canvas, d.spot(window, "output", 1, 2)[0])
    rows = [
        [float(k.replace("−", "-")) for k in row[1:4]]
        for row in d.cells(d.pane(window, "position").table)
    ]
    raised = np.exp([-1, 2, 1])
    assert rows[0] == [-1, 2, 1]
    assert rows[3] == pytest.approx(raised / raised.sum(), abs=5e-5)


def test_a_pasted_text_is_previewed_learned_rewound_saved_and_stays_text(open_window, tmp_path):
    window, seen = open_window(), []
    paste(window, VERSE, lambda dialog: seen.append(dialog.tokens.toPlainText()))
    assert "< b >" in " ".join(seen[0].split())
    assert model_of(window.session.project) == "transformer"
    d.train(window)
    view = d.pane(window, "write")
    QTest.keyClicks(view.text, "your boat, <b>gent")
    assert view.bars.bars[0][0] == "l"
    d.click(view.one_token)
    assert view.text.toPlainText() == "your boat, <b>gentl"
    trained, stages = view.bars.bars, view.stages.toPlainText().count("epoch")
    end = window.session.open_project.position
    window.session.playback.go_to(Position(0))
    d.wait_until(lambda: view.stages.toPlainText().count("epoch") == 1 < stages)
    assert view.bars.bars[0][1] < 0.5
    window.session.playback.go_to(end)
    project_file.save(window.session.open_project.saved(), Path(tmp_path, "verse.neurosim"))
    again = d.pane(open_window(project_file.load(Path(tmp_path, "verse.neurosim"))), "write")
    QTest.keyClicks(again.text, "your boat, <b>gentl")
    assert again.bars.bars == trained


def test_the_temperature_divides_the_sums_and_an_unknown_token_is_named(open_window):
    view = d.pane(open_window("attention"), "write")
    QTest.keyClicks(view.text, "the")
    view.temperature.setValue(20)
    raised = {"cat": math.e, "eats": math.exp(0.5), "the": 1, "fish": math.exp(-0.5)}
    assert dict(view.bars.bars) == pytest.approx(
        {k: v / sum(raised.values()) for k, v in raised.items()}
    )
    QTest.keyClicks(view.text, " dog")
    assert (view.bars.bars, view.write_on.isEnabled()) == ([], False)


def test_a_model_that_answers_is_asked_a_question_and_stops_at_its_answer(open_window):
    window = open_window(built_in("reverse"))
    d.train(window)
    view = d.pane(window, "write")
    for _ in range(2):
        d.click(view.write_on)
        d.wait_until(lambda: view.write_on.text() == "Write on")
    lines = [line.split("=") for line in view.text.toPlainText().splitlines()]
    assert [(len(asked), answer[::-1] == asked) for asked, answer in lines] == [(4, True)] * 2


def test_one_control_changes_the_family_and_blocks_come_and_go_whole(open_window):
    window = open_window(project_for(from_text(VERSE)))
    first = window.session.project.network
    d.type_in(field(window, "network_settings", "blocks"), "2")
    assert len(window.session.project.network.layers) == len(first.layers) + BLOCK
    assert len(blocks_of(window.session.project.network)) == 2
    for name, model in {
        "LSTM": "lstm",
        "Recurrent": "recurrent",
        "Table of pairs": "dense",
    }.items():
        d.pick(field(window, "network_settings", "model"), name)
        d.press(window, "F7", "F7")
        assert model_of(window.session.project) == model
    window.session.playback.halt()
    d.press(window, *["Ctrl+Z"] * 4)
    assert window.session.project.network == first


def test_a_head_switched_off_gives_nothing_and_comes_back_on_undo(open_window):
    window = open_window("attention")

    def mix():
        return window.session.snapshot.trace.layers[1].output.copy()

    before = mix()
    d.click(d.pane(window, "network").viewpoint.off)
    assert not mix().any()
    d.press(window, "Ctrl+Z")
    assert np.array_equal(mix(), before)
    assert before.any()


def test_a_pasted_series_opens_on_its_plot_with_a_forecast(open_window):
    window = open_window()
    values = DATA_SETS["co2"].load().rows.values[:120, 1]
    lines = (
        f"15/{n % 12 + 1}/{1965 + n // 12};{str(v).replace('.', ',')}" for n, v in enumerate(values)
    )
    paste(window, "\n".join(["giorno;ppm", *[*lines][::-1]]))
    assert window.window_layout.cards["network"].current == "series"
    d.train(window)
    view = d.pane(window, "series")
    d.type_in(view.ahead, "12")
    times, ahead = view.forecast.getData()
    first = round(times[1])
    assert view.x_axis.times[first] == np.datetime64("1972-01-15", "us").astype(int)
    assert ahead[1:] == pytest.approx(values[first : first + 12], abs=1.5)


def test_a_series_saved_with_a_category_says_why_it_has_no_forecast(open_window):
    values = np.column_stack([np.arange(60), np.arange(60) % 7 + 0.5])
    data = series_of(("day", "v"), Rows(values), past=3).with_past(3, relative=False)
    window = open_window(project_for(replace(data, categories=("v (t−2)",))))
    d.train(window)
    view = d.pane(window, "series")
    assert "no forecast, because “v (t−2)” is a category" in view.score.text()
    assert len(view.predicted.getData()[0])


def test_cancelling_while_a_text_is_prepared_opens_nothing(open_window, monkeypatch):
    window = open_window("xor")
    before = window.session.project
    cancelled = threading.Event()

    def slow_from_text(text):
        cancelled.wait(10)
        return from_text(text)

    def cancel_or_close():
        dialog = QApplication.activeModalWidget()
        if dialog and dialog.objectName() == "progress":
            dialog.findChild(QPushButton).click()
            cancelled.set()
        elif dialog:
            shown.append(dialog.windowTitle())
            dialog.reject()

    monkeypatch.setattr(text_dialog, "from_text", slow_from_text)
    shown = []
    timer = QTimer(interval=10)
    timer.timeout.connect(cancel_or_close)
    timer.start()
    window.documents.paste("Once upon a time there was a cat, and it sat on a mat all day. " * 40)
    timer.stop()
    assert (cancelled.is_set(), shown, window.session.project) == (True, [], before)
