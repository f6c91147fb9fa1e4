import csv
import runpy

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.cli import main
from neurosim.data.importing import read_text
from neurosim.data.split import VALIDATION
from neurosim.lab.evaluation.set_predictions import outcomes
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import built_in
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.ui.files.printing import EXPORTS
from tests.ui import driving as d


def counts(view):
    return [[int(text) for text in row[1:3]] for row in d.cells(view.matrix)]


def test_a_score_is_worked_out_from_its_cells(open_window):
    window = open_window(built_in("tumours"))
    d.train(window)
    view = d.pane(window, "confusion")
    (_, alarms), (missed, found) = counts(view)
    for column, rest in ((3, missed), (4, alarms)):
        d.click_cell(view.matrix, 1, column)
        share = f"{100 * found / (found + rest):.1f}%"
        assert view.working.text().endswith(f"{found} / ({found} + {rest}) = {share}")
        assert d.cells(view.matrix)[1][column] == share


def test_the_threshold_links_every_view_and_goes_into_what_is_saved(open_window, tmp_path, capsys):
    window = open_window(built_in("tumours"))
    d.train(window)
    session, matrix = window.session, d.pane(window, "confusion")
    curve, regions = d.pane(window, "roc"), d.pane(window, "regions")
    before, picture, run = counts(matrix), regions.regions.image.copy(), session.open_project.run
    ((x,), (y,)) = curve.here.getData()
    d.drag(curve.plot.viewport(), *(d.on_plot(curve, *k) for k in ((x, y), (15, 90), (35, 97))))
    d.wait_until(lambda: counts(matrix) != before and regions.regions.image != picture)
    threshold, found = session.project.threshold, outcomes(session.snapshot, VALIDATION, 0)
    assert matrix.threshold.slider.value() == round(100 * threshold) < 25
    assert session.open_project.run is run
    assert sum(row[1] for row in counts(matrix)) == (found.chances >= threshold).sum()

    data = session.project.data
    rows = [data.rows.cells()[row][:2] for row in found.rows]
    expected = np.where(found.chances >= threshold, "malignant", "benign").tolist()
    EXPORTS[".py"].write(session.open_project, tmp_path / "net.py")
    predict = runpy.run_path(str(tmp_path / "net.py"))["predict"]
    assert [
        predict(dict(zip(data.inputs, row, strict=True)))["diagnosis"] for row in rows
    ] == expected
    project_file.save(session.open_project.saved(), tmp_path / "net.neurosim")
    with open(tmp_path / "new.csv", "w", newline="") as file:
        csv.writer(file).writerows([data.inputs, *rows])
    main(["predict", str(tmp_path / "net.neurosim"), str(tmp_path / "new.csv"), "--language", "en"])
    assert [row[0] for row in csv.reader(capsys.readouterr().out.splitlines())][1:] == expected

    d.press(window, "Ctrl+Z")
    d.wait_until(lambda: counts(matrix) == before)


def test_one_neurons_line_moves_with_the_threshold(open_window):
    project = built_in("tumours")
    network = replace(project.network, layers=project.network.layers[1:])
    window = open_window(replace(project, network=network, threshold=0.1))
    d.train(window)
    ends = np.column_stack(d.pane(window, "regions").line.now.getData())
    window.session.probe(np.append(ends.mean(axis=0), np.nan))
    assert abs(window.session.snapshot.trace.layers[0].output[0, 0] - 0.1) < 1e-6


def test_groups_open_on_the_ignored_column_and_take_any_other(open_window):
    window = open_window(built_in("heart"))
    d.train(window)
    view = d.pane(window, "groups")
    men, women, every = d.cells(view.table)
    assert (men[0], women[0], every[0]) == ("men", "women", "All")
    assert int(men[1]) + int(women[1]) == int(every[1])
    d.pick(view.column, "age")
    assert [row[0][0] for row in d.cells(view.table)] == [*"<≥≥≥A"]


def test_an_activation_is_drawn_beside_its_slope(open_window):
    view = d.pane(open_window("by_hand"), "slopes")
    d.pick(view.choice, "tanh")
    (sums, outputs), (_, slopes) = view.output.getData(), view.slope.getData()
    np.testing.assert_allclose(outputs, np.tanh(sums))
    np.testing.assert_allclose(slopes, np.gradient(outputs, sums), atol=1e-3)


def test_data_gives_the_probability_of_the_class_that_is_chosen(open_window):
    project = built_in("tumours")
    window = open_window(replace(edits.set_activation(project, 1, "softmax"), threshold=0.1))
    d.train(window)
    rows = [row for row in d.cells(d.pane(window, "data").table)[:60] if "%" in "".join(row)]
    shares = [
        float(cell[:-1])
        for row in rows
        for cell in row
        if cell[-1:] == "%"
        if any(text[:10] == "malignant " for text in row)
    ]
    assert 10 <= min(shares) < 50


def test_both_ends_of_the_roc_curve_can_be_reached(open_window):
    window = open_window(built_in("tumours"))
    d.train(window)
    curve = d.pane(window, "roc")
    for point in ((0, 20), (90, 100)):
        curve.clicked(*point)
        assert not 0.01 <= window.session.project.threshold <= 0.99
        curve.refresh()
        assert np.ravel(curve.here.getData()) == pytest.approx(point, abs=3)


def test_the_importance_of_a_tiny_target_is_not_rounded_away(open_window):
    table = "a,b,y\n" + "".join(f"{k % 23},{k * 7 % 11},{k % 23}e-6\n" for k in range(200))
    window = open_window(project_for(read_text(table).data))
    d.press(window, *["F8"] * 20)
    bars = d.pane(window, "importance").bars
    d.wait_until(lambda: bars.entries)
    name, harm = bars.entries[0]
    assert name == "a"
    assert 0.99 < round(harm, bars.digits) / harm < 1.01


def test_the_patients_have_a_menu_of_their_own(open_window):
    window = open_window()
    d.choose(window.menus, "Data", "Made-up patients", "Heart attacks, few women")
    assert window.session.project.data.source == "heart"
