"""A report names all that affected training. A new key of the project fails here until it does."""

import html
import re
from functools import cache

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.kinds.saved import SavedData
from neurosim.data.options import Augmentation
from neurosim.data.rows import Numbers, Rows
from neurosim.data.table.data import SequenceData, TableData
from neurosim.engine.settings import Conventions, Training
from neurosim.export.documents import report
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import translation
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES, built_in
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import MidRunChange
from neurosim.project.schema.network import LayerConfig, NetworkConfig
from neurosim.project.settings.catalogue import apply_flag
from neurosim.project.settings.kinds.series import set_relative
from neurosim.teaching.run_description.comparing import differences
from neurosim.teaching.run_description.of_data import DATA_SETTINGS
from neurosim.teaching.run_description.of_training import TRAINING_SETTINGS

SETTINGS = (*DATA_SETTINGS, *TRAINING_SETTINGS)
# The keys that need no line of their own, and why.
NEEDS_NO_LINE = {
    "Training.epochs": "the report gives the epochs that were done",
    "MidRunChange.updates_done": "it dates the values of the other lines",
    "Data.read_as": "it says how a file was written, and the rows have been read",
    "Data.sets_added": "it says where the sets came from, and those have a line",
    "PlainText.body": "the inputs' line counts its tokens",
    "Recipe.count": "the examples' line counts them",
    "Recipe.length": "the positions' line gives it",
    "Recipe.classes": "the last layer has a unit for each",
    "Recipe.bipolar": "the last layer's activation follows it",
}


def keys_of(struct, found):
    """Every key of a struct, and of the structs inside it, that holds a value itself."""
    for field in msgspec.inspect.type_info(struct).fields:
        key, kind = f"{struct.__name__.removeprefix('Saved')}.{field.name}", field.type
        kinds = [getattr(k, "item_type", k) for k in getattr(kind, "types", [kind])]
        inner = [k.cls for k in kinds if isinstance(k, msgspec.inspect.StructType)]
        if inner and key not in NEEDS_NO_LINE:
            keys_of(inner[0], found)
        else:
            found.add(key)
    return found


def test_every_key_that_can_shape_a_run_has_a_line():
    keys = set()
    for struct in (SavedData, NetworkConfig, Training, Conventions, MidRunChange):
        keys_of(struct, keys)
    assert keys == {key for setting in SETTINGS for key in setting.keys} | {*NEEDS_NO_LINE}


def lines(open_project):
    """The report's lines about the data and the training, by their titles."""
    text = "".join(
        k.html for key in ("data", "network") for k in report.part_blocks(open_project, key)
    )
    pairs = re.findall('<td class="fact faint">(.*?)</td><td class="fact">(.*?)</td>', text)
    return {html.unescape(title): html.unescape(re.sub("<.*?>", "", v)) for title, v in pairs}


@cache
def start(name):
    key, *flags = name.split()
    project = built_in(key)
    for flag, _, value in (each.partition("=") for each in flags):
        project = apply_flag(project, flag, value)
    return project


def training(**values):
    return lambda project: edits.setting(project, "training", **values)


def data(**values):
    return lambda project: edits.refitted(edits.setting(project, "data", **values))


def part(name, **values):
    return lambda p: data(**{name: replace(getattr(p.data, name), **values)})(p)


def convention(**values):
    return lambda project: edits.setting(project, "conventions", **values)


def layer(kind, **values):
    def edit(project):
        index = [each.kind for each in project.network.layers].index(kind)
        return edits.refitted(edits.layer_setting(project, index, **values))

    return edit


def flag(name, value):
    return lambda project: apply_flag(project, name, value)


def signed(project):
    return edits.set_bipolar(project, True)


EDITS = [
    ("moons", training(rate=0.123), "Learning rate", "0.123"),
    ("moons", training(rate=0.0), "Learning rate", "0"),
    ("moons", training(optimizer="rmsprop", decay=0.8), "Decay ρ", "0.8"),
    ("moons", training(optimizer="momentum", momentum=0.7), "Momentum μ", "0.7"),
    ("moons", training(optimizer="adam", epsilon=0.001), "ε", "0.001"),
    ("moons", training(optimizer="adam"), "Optimizer", "Adam"),
    ("moons", training(loss="squared"), "Loss function", "Squared error"),
    ("moons", training(batch=7), "Batch size", "7"),
    ("moons", training(shuffle=False), "Shuffle each epoch", "no"),
    ("moons", training(seed=0), "Seed", "0"),
    ("moons", training(l1=0.02), "L1 penalty", "0.02"),
    ("moons", training(l2=0.03), "L2 penalty", "0.03"),
    ("moons", training(train_biases=False), "Frozen biases", "✓"),
    ("moons", training(patience=9), "Early stopping (epochs)", "9"),
    ("moons", training(clip=1.5), "Clip the gradient at", "1.5"),
    ("moons", training(warm_up=2.0), "Warm-up (epochs)", "2"),
    ("moons", training(cool_down=30.0), "Cool-down (epochs)", "30"),
    ("moons", flag("rule", "adaline"), "Rule", "ADALINE"),
    ("moons", flag("dropout", "0.3"), "Dropout", "0.3"),
    ("moons", layer("dense", dropout=0.3), "Dropout", "0.3 (layer 1)"),
    ("moons", lambda p: edits.setting(p, "network", input_dropout=0.1), "Input dropout", "0.1"),
    ("moons", lambda p: edits.setting(p, "network", start="he"), "Starting weights", "He"),
    ("moons", lambda p: edits.set_weights(p, {0: 1.0}), "Starting weights", "typed in"),
    ("moons", layer("dense", frozen=((0, 0), (1, 0))), "Frozen weights", "2 (layer 1)"),
    ("moons hidden=3", layer("dense", learns=False), "Frozen weights", "9 (layer 1)"),
    ("moons", layer("dense", cut=((0, 1),)), "Cut weights", "1 (layer 1)"),
    ("moons hidden=3-2", layer("dense", off=(0,)), "Cut weights", "2 (layer 2)"),
    ("moons hidden=3", layer("dense", activation="relu"), "Layers", "3, ReLU"),
    ("moons hidden=3", lambda p: edits.layer_setting(p, 1, sources=(0, 1)), "Layers", "inputs + 1"),
    ("moons", convention(batch="sum"), "Gradients of a batch", "their sum"),
    ("wave", convention(half=False), "½ in squared error", "no"),
    ("and", convention(step_at_zero=1), "Output 1 if", "sum ≥ 0"),
    ("and", lambda p: convention(dead_zone=0.2)(signed(p)), "Dead zone", "0.2"),
    ("and", lambda p: convention(perceptron_update="target")(signed(p)), "Update by", "target"),
    ("moons", data(scale=True), "Scaling", "inputs to mean 0"),
    ("wave", data(scale=True), "Scaling", "inputs and target"),
    ("moons", data(features=("x1^2",)), "Features", "x1^2"),
    ("moons", data(seed=17), "Split", "seed 17"),
    ("moons", data(split=(50, 50, 0)), "Examples", "validation: 150"),
    ("moons", data(sets=Numbers(np.arange(300) % 2)), "Split", "fixed"),
    ("moons", part("recipe", noise=0.77), "Noise", "0.77"),
    ("moons", part("recipe", seed=12), "Seed of the data", "12"),
    ("moons", data(ignored=("x2",)), "Columns left out", "x₂"),
    ("moons", data(augmentation=Augmentation(noise=0.2)), "Augmentation", "noise 0.2"),
    ("mnist", data(augmentation=Augmentation(shift=3.0)), "Augmentation", "up to 3 px"),
    ("mnist", data(augmentation=Augmentation(rotate=15.0)), "Augmentation", "up to 15°"),
    ("mnist", data(augmentation=Augmentation(flip=True)), "Augmentation", "flips"),
    ("mnist model=convolution", convention(flip_kernel=True), "Flip the filters", "✓"),
    ("mnist model=convolution", layer("convolution", stride=2), "Layers", "stride 2"),
    ("mnist model=convolution", layer("convolution", padding=2), "Layers", "padding 2"),
    ("mnist model=convolution", layer("pooling", take="mean"), "Layers", "mean"),
    ("reviews", flag("vocabulary", "30"), "Vocabulary", "30"),
    ("reviews pairs=off", flag("pairs", "on"), "Count pairs of words too", "✓"),
    ("reviews", flag("leave-out", "the"), "Words left out", "the"),
    ("reviews model=lstm", layer("lstm", forget_bias=2.5), "Layers", "start at 2.5"),
    ("sunspots", flag("past", "5"), "Values to look back at", "5"),
    ("sunspots", flag("past", "5"), "Rows left out", "5, "),
    ("sunspots", lambda p: set_relative(p, True), "Predict the change", "✓"),
    ("three_stories", flag("context", "5"), "Positions", "5"),
    ("three_stories", flag("heads", "8"), "Layers", "8 heads"),
    ("three_stories", layer("attention", scaled=False), "Layers", "unscaled"),
]


@pytest.mark.parametrize(("name", "edit", "title", "text"), EDITS, ids=[k[2] for k in EDITS])
def test_a_setting_is_named_in_the_report_and_tells_two_runs_apart(name, edit, title, text):
    before, after = OpenProject.of(start(name)), OpenProject.of(edit(start(name)))
    assert text in lines(after)[title]
    assert lines(before).get(title) != lines(after)[title]
    titles = [title for title, _ in differences([before.run, after.run])]
    assert titles
    assert not {"Rows", "Weights"} & {*titles}


def test_a_table_with_gaps_has_its_filled_values_and_lost_rows_counted():
    rows = [[k, None if k % 5 == 0 else k / 2, "abc"[k % 3], None, k % 2] for k in range(20)]
    rows[1][2] = rows[2][4] = rows[5][4] = None
    table = TableData(
        ("a", "b", "c", "unused", "y"), Rows.of(rows), targets=("y",), ignored=("unused",)
    )
    found = lines(OpenProject.of(project_for(table)))
    assert found["Missing values filled"] == (
        "b (3), with the training rows' mean; c (1), with the commonest value"
    )
    assert found["Rows left out"] == "2, for having no target"
    assert (found["Categories, as one-hot"], found["Columns left out"]) == ("c", "unused")


def test_a_sequences_padding_is_not_counted_as_filled():
    rows = [[1, 2, 3, 0], [1, None, 3, 1], [1, 2, None, 1], [4, None, None, 0]]
    table = SequenceData(("a", "b", "c", "y"), Rows.of(rows), targets=("y",), sequence=3)
    layers = (
        LayerConfig("tanh", 2, kind="recurrent"),
        LayerConfig(kind="summary"),
        LayerConfig("sigmoid"),
    )
    project = replace(EXAMPLES["xor"].project(), data=table, network=NetworkConfig(layers))
    assert lines(OpenProject.of(project))["Missing values filled"].startswith("b (1), with")


def test_changes_in_mid_run_are_dated_and_those_still_to_come_are_left_out():
    def after(open_project, epochs):
        open_project.run.advance(step := epochs * open_project.run.compiled.training_count)
        return open_project.at(Position(step))

    open_project = after(OpenProject.of(start("moons")), 2).edited(training(rate=0.03))
    open_project = after(open_project, 4).edited(layer("dense", frozen=((0, 0),)))
    open_project = after(open_project, 5).with_weights({3: 1.0}).edited(training(l2=0.5))
    found = lines(open_project)
    assert found["Learning rate"] == "0.1 → 0.03 in epoch 3"
    assert found["Frozen weights"] == "0 → 1 (layer 1) in epoch 5"
    assert found["Weights typed in mid-run"] == "0 → 1 (layer 1) in epoch 6"
    assert "L2 penalty" not in found
    rewound = lines(after(open_project, 1))
    assert (rewound["Learning rate"], "Frozen weights" in rewound) == ("0.1", False)


@pytest.mark.parametrize("key", [*EXAMPLES, *(k for k in DATA_SETS if k not in EXAMPLES)])
def test_every_example_and_data_set_is_described_in_both_languages(key):
    open_project = OpenProject.of(
        EXAMPLES[key].project() if key in EXAMPLES else project_for(DATA_SETS[key].load())
    )
    english = lines(open_project)
    translation.use("it")
    assert len(lines(open_project)) == len(english) >= 12
    assert all(english.values())
