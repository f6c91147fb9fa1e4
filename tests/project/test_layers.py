"""Layers that read one another: what a file may say, and what the edits do."""

import random
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.data.editing import blocks
from neurosim.engine.evaluation import answer
from neurosim.lab.experiments.trials import candidates
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits, input_output_edits, structure_edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.settings.catalogue import apply_flag
from tests.projects import PAIRS, XOR_SKIP, document, graphs, project_of, run_of

TANH, OUT = {"activation": "tanh", "units": 3}, {"activation": "sigmoid"}
RESIDUAL = [TANH, TANH, {"kind": "add", "from": [1, 2]}, {"kind": "norm"}, OUT]


def network_of(layers, **training):
    return project_of(document(PAIRS, [0, 1, 1, 0], layers, **training))


def outputs(project):
    compiled = CompiledProject(project)
    return answer(compiled.architecture, compiled.start, compiled.inputs).outputs


def test_one_hidden_unit_and_a_skip_give_xor():
    assert outputs(project_of(XOR_SKIP)).tolist() == [[0, 1, 1, 0]]


def test_a_norm_starts_with_weights_of_1_and_gives_the_pencils_numbers():
    layers = [{"kind": "norm"}, {"activation": "identity", "weights": [[1], [0], [0]]}]
    # 1, 2 and 6 have the mean 3 and the variance 14/3.
    given = outputs(project_of(document([[1, 2, 6]], [0], layers)))
    assert given[0, 0] == pytest.approx(-2 / (14 / 3 + 1e-5) ** 0.5, abs=1e-12)


@pytest.mark.parametrize(
    ("layers", "place", "cause"),
    [
        ([TANH | {"from": [1]}, OUT], "[0].from (layer 1)", "only what comes before"),
        ([TANH | {"from": [2]}, OUT], "[0].from (layer 1)", "only what comes before"),
        ([TANH, OUT | {"from": [0]}], "[1].from (layer 2)", "Nothing reads layer 1"),
        ([TANH, OUT | {"from": [1, 1]}], "[1].from (layer 2)", "twice"),
        ([TANH, OUT | {"from": []}], "[1].from (layer 2)", "at least 1"),
        ([TANH, OUT | {"from": [-1]}], "[1].from[0] (layer 2)", "≥ 0"),
        ([TANH, {"kind": "add", "from": [0, 1]}, OUT], "[1].from (layer 2)", "2, 3"),
        ([TANH, {"kind": "add"}, OUT], "[1].from (layer 2)", "at least 2"),
        ([TANH, {"kind": "norm", "from": [0, 1]}, OUT], "[1].from (layer 2)", "at most 1"),
        ([TANH, {"kind": "norm", "weights": [1, 1]}, OUT], "[1].weights (layer 2)", "(3)"),
        ([TANH, {"kind": "norm", "activation": "relu"}, OUT], "[1].activation (layer 2)", "no act"),
        ([*RESIDUAL[:2], RESIDUAL[2] | {"biases": [0] * 3}, OUT], "[2].biases (layer 3)", "no wei"),
        ([TANH | {"off": [0]}, {"kind": "norm"}, OUT], "[0].off (layer 1)", "dense"),
        ([TANH, {"kind": "norm"}], "[1].kind (layer 2)", "must be dense"),
        ([{"kind": "pool"}, OUT], "[0].kind (layer 1)", "add, attention, convolution, dense"),
        ([{"units": 2}, OUT], "[0].activation (layer 1)", "missing"),
        ([TANH | {"activation": ["relu", "tanh"]}, OUT], "[0].activation (layer 1)", "(3)"),
        ([TANH | {"activation": ["softmax"] * 3}, OUT], "[0].activation (layer 1)", "whole"),
        ([TANH | {"activation": ["relu", "x"]}, OUT], "[0].activation[1] (layer 1)", "tanh"),
        ([TANH, OUT | {"from": [0, 1], "weights": [[1]] * 3}], "[1].weights (layer 2)", "(5)"),
    ],
)
def test_a_network_that_cannot_be_is_refused_by_layer_and_key(layers, place, cause):
    with pytest.raises(InputError) as refusal:
        CompiledProject(network_of(layers))
    key, number = place.split(" ", 1)
    assert str(refusal.value).startswith(f"network.layers{key}: ")
    assert str(refusal.value).endswith(number)
    assert cause in str(refusal.value)


def test_a_unit_that_is_off_reaches_none_of_its_readers():
    first = {"activation": "identity", "weights": [[1, 10], [1, 10]], "off": [1]}
    second = {"activation": "identity", "weights": [[1], [1]]}
    last = {"from": [2, 1], "activation": "identity", "weights": [[1], [1], [1]]}
    run = run_of(document([[1, 1]], [0], [first, second, last]))
    assert answer(run.compiled.architecture, run.weights(0), run.compiled.inputs).outputs[0, 0] == 4


def test_a_layer_frozen_in_mid_run_stops_there_and_thaws_on_rewinding():
    open_project = OpenProject.of(network_of(RESIDUAL))
    open_project.run.advance(8)
    open_project = open_project.at(open_project.position._replace(step=8))
    open_project = open_project.edited(partial(edits.layer_setting, index=1, learns=False))
    open_project.run.advance(40)
    then, now = (
        open_project.run.compiled.architecture.matrices(open_project.run.weights(step))
        for step in (8, 40)
    )
    assert [np.array_equal(a, b) for a, b in zip(then, now, strict=True)] == [0, 1, 1, 0, 0]
    earlier = open_project.at(open_project.position._replace(step=4))
    assert earlier.project.network.layers[1].learns
    assert not earlier.at(open_project.position).project.network.layers[1].learns


def test_layers_that_are_summed_grow_together_and_keep_their_weights():
    project = network_of(RESIDUAL)
    before, after = (
        CompiledProject(project),
        CompiledProject(structure_edits.resize_layer(project, 1, 5)),
    )
    assert after.architecture.sizes == (2, 5, 5, 5, 5, 1)
    old, new = (p.architecture.matrices(p.start) for p in (before, after))
    assert np.array_equal(new[1][[0, 1, 2, -1], :3], old[1])
    assert new[3].tolist() == [[1] * 5, [0] * 5]


def test_a_race_of_widths_keeps_the_structure():
    architecture = CompiledProject(apply_flag(network_of(RESIDUAL), "width", "7")).architecture
    assert [(spec.kind, spec.units) for spec in architecture.specs[1:4]] == [
        ("dense", 7),
        ("add", 7),
        ("norm", 7),
    ]


def test_a_skip_and_its_removal_leave_the_other_weights_in_their_places():
    project = project_of(XOR_SKIP)
    cut = structure_edits.toggle_source(project, 1, -1)
    assert cut.network.layers[1].weights.array.tolist() == [[-2]]
    assert structure_edits.toggle_source(cut, 1, -1).network.layers[1].weights.array[2] == -2


def test_a_duplicate_has_its_originals_weights_and_a_removed_term_takes_its_sum():
    project = network_of(RESIDUAL)
    layers = structure_edits.duplicate_layer(project, 1).network.layers
    assert layers[2].weights == layers[1].weights
    assert layers[3].sources == (1, 3)
    assert [k.kind for k in structure_edits.remove_layer(project, 1).network.layers] == [
        "dense",
        "norm",
        "dense",
    ]


def test_columns_come_and_go_and_the_others_keep_their_weights():
    project = project_of(XOR_SKIP)
    wider = input_output_edits.add_output(input_output_edits.add_input(project))
    assert wider.data.columns == ("x1", "x2", "x3", "y1", "y2")
    assert outputs(wider)[0].tolist() == [0, 1, 1, 0]
    narrower = input_output_edits.remove_column(
        input_output_edits.rename_column(wider, "x2", "rain"), "x1"
    )
    assert narrower.data.inputs == ("rain", "x3")
    assert narrower.network.layers[1].weights.array[[0, 2], 0].tolist() == [1, -2]


def test_an_autoencoder_of_real_data_keeps_its_test_set():
    iris = catalogue.EXAMPLES["iris"].project()
    compiled = CompiledProject(input_output_edits.autoencode(iris))
    assert np.array_equal(compiled.examples.sets, CompiledProject(iris).examples.sets)
    assert np.allclose(compiled.target_values, compiled.inputs[:, :-1])


@given(graphs(dropout=True), st.integers(0, 10**6))
def test_any_edits_leave_a_network_that_trains_and_saves(tmp_path_factory, doc, seed):
    chance, project = random.Random(seed), project_of(doc)
    for _ in range(8):
        depth = len(project.network.layers)
        k, other = chance.randrange(depth), chance.randrange(-1, depth)
        of_any = [
            partial(structure_edits.insert_layer, index=k),
            partial(structure_edits.append_layer, index=k - 1, kind="norm"),
            partial(structure_edits.toggle_source, index=k, source=other),
            partial(structure_edits.set_unit_activation, index=k, unit=0, name="relu"),
            partial(input_output_edits.set_column_count, is_input=other % 2 == 0, count=k + 2),
            input_output_edits.autoencode,
        ]
        of_hidden = [
            partial(structure_edits.resize_layer, index=k, units=other + 2),
            partial(structure_edits.remove_unit, index=k, unit=0),
            partial(structure_edits.remove_layer, index=k),
            partial(structure_edits.duplicate_layer, index=k),
            partial(structure_edits.swap_layers, index=k),
            lambda p, k=k, other=other: structure_edits.append_layer(
                p, k, "add", min(other, k - 1)
            ),
        ]
        edit = chance.choice(of_any + of_hidden if k < depth - 1 else of_any)
        project = edit(project) if structure_edits.is_possible(project, edit) else project
    project_file.save(project, path := tmp_path_factory.mktemp("edited") / "a.json")
    assert np.array_equal(outputs(project_file.load(path)), outputs(project))
    (run := OpenProject.of(project).run).advance(2)
    assert run.step == 2


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t1\t-2\n0\t0.25\t3\n",
        "0,5\t1\t−2\r\n\r\n0\t0,25\t3",
        "0,5;1;-2\n0;0,25;3",
        "0.5,1,-2\n0,0.25,3",
        "0,5  1 -2\n0 1/4 3",
        "[[0.5, 1, -2], [0, 0.25, 3]]",
        "from\th₁\th₂\th₃\nx₁\t0.5\t1\t-2\nbias\t0\t0.25\t3",
    ],
)
def test_a_block_reads_the_same_however_it_was_copied(text):
    assert blocks.read_block(text).numbers.tolist() == [[0.5, 1, -2], [0, 0.25, 3]]


@pytest.mark.parametrize(
    "text", ["", "a b", "1 2\n3", "1\tno\n2\tyes", "1\t\t2", "1\t(0.5)", "(0,5)"]
)
def test_what_is_no_rectangle_of_numbers_is_no_block(text):
    assert blocks.read_block(text) is None


def test_a_pasted_header_puts_known_columns_in_their_places():
    data = catalogue.exercise(2, [], 1).data
    pasted = blocks.with_examples(data, blocks.read_block("y x2 x1\n1 2 3"))
    assert pasted.rows.cells() == [[3, 2, 1]]
    assert blocks.with_examples(replace(data, scale=True), blocks.read_block("1 2 3")) is None


@pytest.mark.parametrize(
    "text", ["[[1,-2],[3,4]]", "[[1,-2], [3,4]]", "a,b\n1,-2\n3,4", "1,-2\n3,4", "(1; -2)\n(3; 4)"]
)
def test_a_comma_between_whole_numbers_is_no_decimal_mark_in_a_list(text):
    assert blocks.read_block(text).numbers.tolist() == [[1, -2], [3, 4]]
    assert blocks.read_block("[[1,2],[3,4]]").numbers.tolist() == [[1, 2], [3, 4]]


def test_pasted_titles_may_take_each_others_names():
    data = blocks.with_examples(
        catalogue.exercise(2, [], 1).data, blocks.read_block("x y z\n1 2 3")
    )
    assert (data.columns, data.targets) == (("x", "y", "z"), ("z",))


def test_an_exercises_minus_one_is_no_false():
    project = project_of(document([[1, -1]], [1], [OUT]))
    project = edits.set_activation(edits.set_rule(project, "perceptron"), 0, "step")
    assert project.data.rows.cells() == [[1, -1, 1]]


def test_a_frozen_layer_keeps_its_weights_through_a_new_start():
    typed = {"activation": "tanh", "weights": [[1], [2]], "learns": False}
    start = CompiledProject(edits.new_start(network_of([typed, OUT]), 7)).start
    assert start[:3].tolist() == [1, 2, 0]


def matrices(project):
    compiled = CompiledProject(project)
    return [matrix.tolist() for matrix in compiled.architecture.matrices(compiled.start)]


def test_a_layer_that_comes_goes_or_moves_leaves_the_weights_that_still_mean_something():
    norm = {"kind": "norm", "weights": [2, 3, 4]}
    project = network_of([TANH, norm, TANH, OUT | {"from": [0, 3]}])
    project = edits.with_weights(project, CompiledProject(project).start)
    old = matrices(project)
    assert matrices(structure_edits.insert_layer(project, 1))[2] == old[1]
    assert matrices(structure_edits.insert_layer(project, 3))[-1][:2] == old[-1][:2]
    assert matrices(structure_edits.remove_layer(project, 2))[-1][:2] == old[-1][:2]
    chain = network_of([TANH, TANH, TANH, OUT])
    assert matrices(structure_edits.swap_layers(chain, 1))[1:3] == matrices(chain)[2:0:-1]


def test_depths_are_not_compared_across_structures():
    with pytest.raises(InputError, match="would drop"):
        candidates(network_of(RESIDUAL), {"layers": ["1", "2"]}, 10)


def test_an_autoencoder_learns_from_a_row_with_a_gap():
    doc = document([[1, 2], [3, None], [5, 6]], [0, 1, 0], [TANH, OUT])
    assert CompiledProject(
        input_output_edits.autoencode(project_of(doc))
    ).target_values.tolist() == [[1, 2], [3, 4], [5, 6]]
