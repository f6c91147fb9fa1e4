"""The settings that say how the data is generated, read as inputs, and split.

A setting is a flag only if it has a `help`, and a control only if it has a `tip`: see `Setting`.
"""

from functools import partial
from operator import attrgetter

from neurosim.data.datasets import coloured_shapes
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.language import tr_noop
from neurosim.project import target_coding
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.project.settings import data_setters as setters
from neurosim.project.settings import kinds
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import (
    NUMBER,
    SWITCH,
    WHOLE_NUMBER,
    ChoiceType,
    TextType,
)

_FEWEST_ROWS_TO_SPLIT = 8


def _autoencode(project: Project) -> Project:
    # This brings in all the edits of structure, which no other setting needs.
    from neurosim.project.editing.input_output_edits import autoencode

    return autoencode(project)


def _generator_family(project: Project) -> str:
    """Return the family of the generator that made the data, or "" if none did."""
    recipe = project.data.recipe
    return GENERATORS[recipe.name].family if recipe and recipe.name in GENERATORS else ""


def _is_generated_at_random(project: Project) -> bool:
    """Return whether the examples were drawn at random, unlike those of a truth table."""
    return _generator_family(project) in ("points", "curve", "sequence")


def _has_telltale_background(project: Project) -> bool:
    return project.data.source == coloured_shapes.BIASED


def _can_change_length(project: Project) -> bool:
    """Return whether the examples can be cut to another length, or generated again with one."""
    is_puzzle = _generator_family(project) == "sequence" and project.data.sequence is not None
    return project.data.can_change_length or is_puzzle


def _can_try_lengths(project: Project) -> bool:
    """Return whether a race offers lengths. It also does for generated points read in sequence."""
    return project.data.can_change_length or setters.is_generated_sequence(project.data)


def _can_split(project: Project) -> bool:
    data = project.data
    return len(data.rows) >= _FEWEST_ROWS_TO_SPLIT or data.split[TRAINING] < 100


def _can_scale(project: Project) -> bool:
    data = project.data
    if target_coding.is_truth_table(data):
        return False
    return data.scale or data.can_scale


SETTINGS = (
    Setting(
        key="count",
        title=tr_noop("Examples"),
        value_type=WHOLE_NUMBER,
        getter=attrgetter("data.recipe.count"),
        setter=partial(setters.set_recipe_field, "count"),
        applies=_is_generated_at_random,
        tip=tr_noop("How many examples to make."),
    ),
    Setting(
        key="noise",
        title=tr_noop("Noise"),
        value_type=NUMBER,
        getter=attrgetter("data.recipe.noise"),
        setter=partial(setters.set_recipe_field, "noise"),
        applies=lambda project: _generator_family(project) in ("points", "curve"),
        tip=tr_noop("How far the examples stray, at random, from the clean shape."),
    ),
    Setting(
        key="classes",
        title=tr_noop("Classes"),
        value_type=WHOLE_NUMBER,
        getter=attrgetter("data.recipe.classes"),
        setter=partial(setters.set_recipe_field, "classes"),
        applies=lambda project: project.data.recipe and project.data.recipe.name == "blobs",
        tip=tr_noop("How many blobs, from 2 to 6."),
    ),
    Setting(
        key="data_seed",
        title=tr_noop("Seed"),
        value_type=WHOLE_NUMBER,
        getter=attrgetter("data.recipe.seed"),
        setter=partial(setters.set_recipe_field, "seed"),
        applies=_is_generated_at_random,
        tip=tr_noop("The same seed always gives the same examples."),
    ),
    Setting(
        key="bipolar",
        title=tr_noop("False and true"),
        value_type=ChoiceType({False: "0 / 1", True: "−1 / +1"}),
        getter=lambda project: bool((project.data.rows.values == -1).any()),
        setter=edits.set_bipolar,
        applies=lambda project: target_coding.is_truth_table(project.data),
        tip=tr_noop("The two numbers in which the truth table is written."),
    ),
    Setting(
        key="telltale",
        title=tr_noop("Telltale background"),
        value_type=SWITCH,
        getter=_has_telltale_background,
        setter=setters.set_telltale_background,
        applies=lambda project: coloured_shapes.can_repaint(project.data),
        tip=tr_noop("Each shape has its own colour of background, except in the test set."),
    ),
    *kinds.SETTINGS,
    Setting(
        key="context",
        title=tr_noop("Positions"),
        value_type=WHOLE_NUMBER,
        field=("data", "sequence"),
        setter=setters.set_sequence_length,
        applies=_can_change_length,
        help=tr_noop("the positions of a sequence"),
        tip=tr_noop("The most tokens or values that the network reads at once."),
        trial_values="4,8,16",
        can_try=_can_try_lengths,
    ),
    Setting(
        key="autoencode",
        value_type=ChoiceType({"on": "on"}),
        getter=lambda project: "on" if project.data.autoencode else None,
        setter=lambda project, _: _autoencode(project),
        help=tr_noop("make the inputs the targets"),
    ),
    Setting(
        key="split",
        value_type=TextType("60,20,20"),
        getter=lambda project: ",".join(map(str, project.data.split)),
        setter=setters.set_split,
        help=tr_noop("per cent for training, validation and test"),
    ),
    Setting(
        key="validation",
        title=tr_noop("Validation %"),
        value_type=NUMBER,
        getter=lambda project: project.data.split[VALIDATION],
        setter=partial(setters.set_held_out_share, VALIDATION),
        applies=_can_split,
        tip=tr_noop("The share of the examples kept out of training, to measure progress on."),
    ),
    Setting(
        key="test",
        title=tr_noop("Test %"),
        value_type=NUMBER,
        getter=lambda project: project.data.split[TEST],
        setter=partial(setters.set_held_out_share, TEST),
        applies=_can_split,
        tip=tr_noop("The share of the examples sealed away for one last measurement."),
    ),
    Setting(
        key="scale",
        title=tr_noop("Scale the inputs"),
        value_type=SWITCH,
        field=("data", "scale"),
        applies=_can_scale,
        tip=tr_noop("Give each input mean 0 and spread 1 over the training rows."),
    ),
)
