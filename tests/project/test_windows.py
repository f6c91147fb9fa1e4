"""Convolutions and poolings: what a file may say, published numbers, and what the edits do."""

import json

import numpy as np
import pytest
from hypothesis import given
from msgspec.structs import replace

from neurosim.cli import main
from neurosim.engine.layers import UnitAddress
from neurosim.lab.inspection import hidden_units
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position
from neurosim.lab.runs.trace import trace_of
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import convolution_edits, edits, structure_edits
from neurosim.project.files import project_file
from neurosim.project.settings.catalogue import apply_flag
from tests.projects import EDGE, convolutions, document, project_of, reopened, run_of

CONV = {"kind": "convolution", "activation": "relu", "filters": 2, "size": 3}
POOL, OUT = {"kind": "pooling"}, {"activation": "sigmoid"}


def on_pictures(layers, image=(8, 8), **training):
    pixels = np.random.default_rng(0).integers(0, 3, (4, np.prod(image))).tolist()
    return project_of(document(pixels, [0, 1, 1, 0], layers, data={"image": image}, **training))


def shapes(project):
    return [spec.output_shape for spec in CompiledProject(project).architecture.specs]


def test_the_published_layers_give_their_numbers(shared, capsys):
    folder = shared / "layer-examples"
    names = expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert len(names) == 15
    for name in names:
        assert main(["steps", str(folder / f"{name}.json"), "--epochs", "1", "--json"]) == 0
        records = json.loads(capsys.readouterr().out)
        for number, step in expected[name]["steps"].items():
            for ours, theirs in zip(
                records[int(number) - 1]["layers"], step["layers"], strict=True
            ):
                for key, values in (theirs or {}).items():
                    np.testing.assert_allclose(ours[key], values, 0, expected[name]["tolerance"])


def test_an_edge_filter_by_pencil():
    trace = trace_of(run_of(EDGE), 0)
    assert trace.layers[0].sum[:, 0].tolist() == [0, 2, 0, 0, 1, 1, 0, 0, 2]
    assert trace.layers[1].output[:, 0].tolist() == [2, 2, 1, 2]
    # δ is 7 − 6. The middle cell ties with the one above it, and with the one beside it.
    assert trace.layers[0].error[:, 0].tolist() == [0, 2, 0, 0, 1, 0, 0, 0, 1]


def test_sums_that_tie_on_paper_tie_in_a_pooling():
    pair = CONV | {
        "activation": "identity",
        "size": None,
        "filters": None,
        "weights": [[[[1, 1]]]],
        "stride": 2,
    }
    layers = [pair, POOL | {"size": [1, 2]}, {"activation": "identity", "weights": [[1]]}]
    run = run_of(document([[0.3, 0, 0.1, 0.2]], [-0.7], layers, data={"image": [1, 4]}))
    assert trace_of(run, 0).layers[0].error[:, 0] == pytest.approx([1, 0])


@pytest.mark.parametrize(
    ("layers", "key", "cause"),
    [
        ([CONV | {"size": 9}], "[0].size", "9 × 9 does not fit in maps of 8 × 8"),
        ([CONV | {"filters": None}], "[0].filters", "Give “filters”"),
        ([CONV | {"stride": [1, 0]}], "[0].stride", "≥ 1"),
        ([CONV | {"padding": 10**9}], "[0].padding", "≤ 64"),
        ([CONV | {"weights": [[1, 2], [3, 4]]}], "[0].weights", "a grid for each channel"),
        ([CONV | {"weights": [[[[1]]]]}], "[0].filters", "1 × 1 × 1 × 1"),
        ([CONV | {"biases": [0]}], "[0].biases", "each filter (2)"),
        ([CONV | {"units": 3}], "[0].units", "no such key"),
        ([POOL | {"padding": 1}], "[0].padding", "no such key"),
        ([{"activation": "tanh", "units": 3}, POOL], "[1].from", "needs maps"),
        ([CONV, {"kind": "add", "from": [0, 1]}], "[1].from", "1 × 8 × 8, 2 × 6 × 6"),
        ([CONV | {"filters": 256, "padding": 60}], "", "too much work"),
    ],
)
def test_a_window_that_cannot_be_is_refused_by_layer_and_key(layers, key, cause):
    with pytest.raises(InputError) as refusal:
        CompiledProject(on_pictures([*layers, OUT]))
    assert str(refusal.value).startswith(f"network.layers{key}: ")
    assert cause in str(refusal.value)


@given(convolutions(dropout=True))
def test_a_convolutional_run_is_saved_whole(tmp_path, doc):
    (open_project := OpenProject.of(project_of(doc))).run.advance(7)
    project_file.save(
        open_project.at(Position(open_project.run.step)).saved(), tmp_path / "a.neurosim"
    )
    again = reopened(tmp_path / "a.neurosim")
    written = edits.with_weights(again.project, weights := again.run.weights(again.run.step))
    assert weights.tobytes() == open_project.run.weights(open_project.run.step).tobytes()
    assert CompiledProject(written).start.tobytes() == weights.tobytes()


def test_layers_are_added_resized_and_removed_and_the_filters_that_stay_keep_their_weights():
    project = structure_edits.append_layer(on_pictures([OUT]), -1, "convolution")
    project = structure_edits.append_layer(project, 0, "pooling")
    assert shapes(project) == [(6, 6, 6), (6, 3, 3), (1,)]
    fewer = convolution_edits.set_filters(project, 0, 2)
    before, after = (
        CompiledProject(k).architecture.matrices(CompiledProject(k).start)[0]
        for k in (project, fewer)
    )
    assert np.array_equal(after, before[:, :2])
    assert shapes(edits.set_options(fewer, 0, padding=1, stride=2))[:2] == [
        (2, 4, 4),
        (2, 2, 2),
    ]
    assert shapes(edits.set_options(fewer, 0, size=5))[0] == (2, 4, 4)
    assert shapes(structure_edits.remove_layer(fewer, 0)) == [(1, 4, 4), (1,)]
    dense = structure_edits.resize_layer(structure_edits.insert_layer(fewer, 2), 2, 7)
    assert np.array_equal(CompiledProject(dense).start[:20], after.ravel())
    assert shapes(apply_flag(dense, "hidden", "5-3"))[1:] == [(2, 3, 3), (5,), (3,), (1,)]


def test_kept_layers_stay_as_they_were_trained_while_a_new_output_learns():
    (open_project := OpenProject.of(on_pictures([CONV, POOL, OUT]))).run.advance(40)
    trained = open_project.at(Position(40)).project_on_screen()
    fresh = replace(on_pictures([OUT]), training=replace(trained.training, seed=3))
    assert convolution_edits.can_transfer_layers(trained, fresh)
    (
        run := OpenProject.of(
            edits.new_start(convolution_edits.with_transferred_layers(trained, fresh), 4)
        ).run
    ).advance(40)
    assert np.array_equal(run.weights(40)[:20], open_project.run.weights(40)[:20])
    assert not np.array_equal(run.weights(40)[20:], run.weights(0)[20:])


@given(convolutions())
def test_a_cell_moves_with_no_pixel_outside_its_patch(doc):
    run = run_of(doc)
    shape, snapshot = run.compiled.architecture, Snapshot(run, Position())
    cell = UnitAddress(shape.depth - 2, shape.sizes[-2] // 2)
    field = hidden_units.fields_behind(shape, cell).get(-1)
    changed = snapshot.cells.astype(float) + 1
    if field:
        inner = np.ravel_multi_index(np.ix_(*field), shape.output_shape(-1)).ravel()
        changed[inner] = snapshot.cells[inner]
    values = (
        k.trace.layers[cell.layer].sum[cell.unit, 0]
        for k in (snapshot, Snapshot(run, Position(), changed))
    )
    assert next(values) == pytest.approx(next(values), abs=1e-12)


def test_it_looked_at_the_only_pixel_that_has_a_weight():
    weights = np.zeros((100, 1))
    weights[27] = 5
    project = on_pictures([OUT | {"weights": weights.tolist()}], (10, 10))
    pixels = np.zeros((1, 10, 10))
    pixels[0, 2, 7] = pixels[0, 8, 1] = 2
    said, heat = hidden_units.where_it_looked(
        Snapshot(OpenProject.of(project).run, Position()), pixels
    )
    assert (said, np.unravel_index(heat.argmax(), heat.shape), heat[8, 1]) == (1, (2, 7), 0)


def test_it_can_have_looked_at_the_background():
    project = on_pictures([OUT | {"weights": [[1]] * 100}], (10, 10))
    snapshot = Snapshot(OpenProject.of(project).run, Position())
    assert (hidden_units.where_it_looked(snapshot, np.full((1, 10, 10), 2.0))[1] > 0).all()


def test_a_filters_favourites_are_its_highest_values_over_all_examples():
    pixels = np.random.default_rng(0).uniform(0, 1, (900, 28, 28))
    pixels[123, 5, 9] = 9
    same = CONV | {"filters": None, "size": None, "weights": [[[[1]]]]}
    doc = document(
        pixels.reshape(900, -1).tolist(), [0, 1] * 450, [same, POOL, OUT], data={"image": [28, 28]}
    )
    found = hidden_units.favourites(Snapshot(run_of(doc), Position()), UnitAddress(0, 0), 3)
    assert (found.rows[0], found.values[0], found.units[0]) == (123, 9, 5 * 28 + 9)
