"""Filters and maps in the real window."""

import json

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.lab.runs.stages import Position
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.cards import PANES, suits
from neurosim.ui.state.commands import data_edits
from tests.projects import EDGE, project_of
from tests.ui.driving import (
    answer,
    cells,
    choose,
    click,
    drag,
    named,
    pane,
    pick,
    press,
    settle,
    type_in,
)


def digits():
    return project_for(DATA_SETS["mnist"].load())


def grids(window):
    shown = pane(window, "cell").grids.shown
    return [[number.value for number in grid.numbers] for grid in shown.grids], [
        k.value for _, k in shown.lines
    ]


def click_on(window, q):
    canvas = pane(window, "network").canvas
    canvas.repaint()
    click(
        canvas, next(spot for spot in canvas.hit_regions if spot.holds(q)).cell_of(q).box.center()
    )


def test_the_published_maps_are_on_the_canvas_and_in_steps(open_window, shared):
    folder = shared / "layer-examples"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    for name in (name for name in expected if name.startswith(("conv", "pool"))):
        window = open_window(project_file.load(folder / f"{name}.json"))
        press(window, "F7")
        layer, table = expected[name]["steps"]["1"]["layers"][0], pane(window, "steps").table
        rows = [[float(t.replace("−", "-")) for t in row[4:] if t] for row in cells(table)[1:-1]]
        if "outputs" in layer:
            assert [row[0] for row in rows] == np.ravel(layer["outputs"]).tolist()
            click_on(window, Quantity("output", 0, 1))
            assert grids(window)[1][0 if "pool" in name else -1] == np.ravel(layer["outputs"])[1]
        else:
            assert rows[-1][-5:-1] == np.ravel(layer["weights"]).tolist()


def test_a_step_slides_the_filter_and_the_way_back_sums_over_its_positions(open_window):
    window = open_window(project_of(EDGE))
    window.session.set_view(grain="unit")
    press(window, "F7", "F7", "F7")
    assert grids(window) == ([[0, 1, 0, 1], [-1, 1, -1, 1], [0, 1, 0, 1]], [2, 0, 2, 2])
    press(window, *["F7"] * 15)
    # The pooling's first window, and the cell that gets its δ.
    assert grids(window)[0] == [[0, 2, 0, 1], [0, 1, 0, 0]]
    window.session.playback.step("example")
    window.session.select(Quantity("gradient", 0, 0, 1))
    (_, deltas, products), lines = grids(window)
    assert (deltas, sum(products), lines) == (
        [0, 2, 0, 0, 1, 0, 0, 0, 1],
        4,
        pytest.approx([4, 4, -0.04, 0.96]),
    )


def test_an_examples_share_of_a_gradient_shows_before_its_batch_ends(open_window):
    two = EDGE | {"data": EDGE["data"] | {"rows": EDGE["data"]["rows"] * 2}}
    window = open_window(edits.setting(project_of(two), "training", batch=2))
    window.session.playback.step("example")
    window.session.select(Quantity("gradient", 0, 0, 1))
    assert grids(window)[1] == [4, None, None, None]


def test_pooled_maps_stand_level_with_their_sources_and_are_smaller(open_window):
    columns = pane(open_window(digits()), "network").canvas.network_layout.columns
    for source, pooled in zip(columns[1].tiles.maps, columns[2].tiles.maps, strict=True):
        assert pooled.center().y() == pytest.approx(source.center().y())
        assert pooled.width() < source.width()


def test_homework_keeps_the_filter_that_its_text_describes():
    given = assignments.handout(project_file.load(course.paths()["filters"]))
    start, _ = lesson_pages.scene_start(replace(given, work=replace(given.work, student="Ada")), 0)
    assert CompiledProject(start).start[:10].tolist() == [-1, 0, 1] * 3 + [0]


def test_arrow_keys_slide_the_filter_and_its_weights_are_typed_in_its_grid(open_window):
    window = open_window(project_of(EDGE))
    view = pane(window, "cell")
    view.grids.setFocus()
    press(window, "Right", "Down")
    assert view.about.text() == "m₁[2,2]"
    view.grids.repaint()
    click(view.grids, next(box for box, q in view.grids.hit_regions if q.kind == "weight").center())
    type_in(None, "-3")
    assert (grids(window)[0][1], view.about.text()) == ([-3, 1, -1, 1], "m₁[2,2]")


def test_a_well_known_filter_shows_at_once_and_is_undone(open_window):
    window = open_window(digits())
    before = window.session.snapshot.weights.copy()
    choose(pane(window, "cell").filters, "Leave unchanged")
    layer = window.session.snapshot.trace.layers[0]
    picture = layer.input[:-1, 0].reshape(28, 28)
    assert np.array_equal(layer.output[:576, 0].reshape(24, 24), picture[2:-2, 2:-2])
    press(window, "Ctrl+Z")
    assert np.array_equal(window.session.snapshot.weights, before)


def test_pointing_at_a_cell_frames_its_patch_in_the_picture(open_window):
    window = open_window(digits())
    canvas = pane(window, "network").canvas
    before = canvas.grab().toImage()
    picture, cell = canvas.hit_regions[0], Quantity("output", 2, 0)
    QTest.mouseMove(
        canvas,
        next(k for k in canvas.hit_regions if k.holds(cell)).cell_of(cell).box.center().toPoint(),
    )
    settle()
    after, specs = canvas.grab().toImage(), window.session.snapshot.architecture.specs
    side = 2 * specs[2].window.size[0] + specs[0].window.size[0] - 1
    inner, outer = (
        picture.cell(28 * k + k).box.bottomRight().toPoint() for k in (side - 1, side + 2)
    )
    assert (
        after.pixel(inner) != before.pixel(inner),
        after.pixel(outer) == before.pixel(outer),
    ) == (True, True)


def test_the_maps_follow_the_pen(open_window):
    window = open_window(digits())
    before = window.session.snapshot.trace.layers[0].output.copy()
    drag(pane(window, "pad").pad, QPointF(100, 30), QPointF(100, 90), QPointF(100, 150))
    assert window.session.snapshot.row is None
    assert not np.array_equal(window.session.snapshot.trace.layers[0].output, before)


def test_a_drawing_is_moved_by_whole_pixels_until_the_pad_is_cleared(open_window):
    window = open_window(digits())
    view = pane(window, "pad")
    drag(view.pad, QPointF(100, 30), QPointF(100, 90), QPointF(100, 150))
    before = window.session.snapshot.cells[:784].reshape(28, 28)
    view.slide.setFocus()
    press(window, "Right", "Right", "Right")
    settle()
    assert np.array_equal(
        window.session.snapshot.cells[:784].reshape(28, 28), np.roll(before, 3, 1)
    )
    click(named(view, "Clear"))
    settle()
    assert view.slide.value() == 0


def test_layers_are_added_and_changed_on_the_canvas(open_window):
    window = open_window(project_for(DATA_SETS["digits"].load(), model="dense"))
    header = pane(window, "network").canvas.header
    click(header.inserters[0])
    choose(menu := QApplication.activePopupWidget(), "Add a convolution after it")
    menu.close()
    choose(header.layers[0].layer_menu, "Add a pooling after it")
    choose(header.layers[0].layer_menu, "Padding", "1")
    choose(header.layers[1].layer_menu, "Keeps", "mean")
    click(header.layers[0].more)
    specs = window.session.snapshot.architecture.specs
    assert ([spec.output_shape for spec in specs[:2]], specs[1].take) == (
        [(7, 8, 8), (7, 4, 4)],
        "mean",
    )


def test_one_control_changes_the_family(open_window):
    window = open_window(digits())
    choice = named(pane(window, "network_settings"), "Model", QComboBox)
    pick(choice, "Dense")
    assert window.session.snapshot.architecture.sizes == (784, 128, 10)
    pick(choice, "Convolutional")
    assert window.session.snapshot.architecture.specs[0].output_shape == (8, 24, 24)


def test_trained_layers_are_kept_for_new_classes(open_window):
    window = open_window(digits())
    window.session.open_project.run.advance(64)
    window.session.playback.go_to(Position(64))
    filters = window.session.snapshot.matrices[0].copy()
    answer("Keep the trained layers")
    data_edits.pick_data(window.session, "fashion")
    assert np.array_equal(window.session.snapshot.matrices[0], filters)
    assert [layer.learns for layer in window.session.project.network.layers][::2] == [
        False,
        False,
        True,
    ]


def test_predict_then_check_takes_a_pencil_sized_convolution(open_window):
    window = open_window(project_of(EDGE))
    click(named(pane(window, "steps").corner, "Predict, then check"))
    assert grids(window)[0][2] == [None] * 4
    table = pane(window, "steps").table
    for value in (0, 0, 2, 2):
        table.setFocus()
        press(window, "Return")
        type_in(None, str(value))
    assert window.session.lesson_runner.open_question[1].quantity[:3] == ("sum", 0, 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["edge", "shapes"])
def test_every_pane_shows_a_convolutional_network_at_every_stage(open_window, name):
    project = project_of(EDGE) if name == "edge" else project_for(DATA_SETS[name].load())
    window = open_window(edits.setting(project, "training", batch=1 if name == "edge" else 2))
    session = window.session
    session.set_view(grain="layer")
    keys = [k.key for each in PANES.values() for k in each if suits(k, session.snapshot.compiled)]
    for key in filter(session.offers, keys):
        view = pane(window, key)
        for _ in range(24 if key in ("cell", "layers") else 1):
            session.playback.step()
            settle()
            assert not view.grab().isNull()
    assert session.snapshot.position.step > 1
