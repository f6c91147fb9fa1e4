"""The settings that say how the data is generated, read as inputs, and split."""

from functools import partial
from operator import attrgetter

from neurosim.data.datasets import coloured_shapes
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.preparation.sentences import words_of
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.language import tr_noop
from neurosim.project import target_coding
from neurosim.project.editing import edits, input_output_edits
from neurosim.project.schema.document import Project
from neurosim.project.settings import data_setters as setters
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import (
    NUMBER,
    SWITCH,
    WHOLE_NUMBER,
    ChoiceType,
    TextType,
)

_FEWEST_ROWS_TO_SPLIT = 8


def _generator_family(project: Project) -> str:
    """Return the family of the generator that made the data, or "" if none did."""
    recipe = project.data.recipe
    return GENERATORS[recipe.name].family if recipe and recipe.name in GENERATORS else ""


def _is_generated_at_random(project: Project) -> bool:
    """Return whether the examples were drawn at random, unlike those of a truth table."""
    return _generator_family(project) in ("points", "curve", "sequence")


def _has_telltale_background(project: Project) -> bool:
    return project.data.source == coloured_shapes.BIASED


def _has_sentences(project: Project) -> bool:
    return bool(project.data.sentences)


def _has_series(project: Project) -> bool:
    return bool(project.data.series)


def _left_out_words(project: Project) -> str:
    wording = project.data.words
    return " ".join(wording.left_out) if wording else ""


def _can_change_length(project: Project) -> bool:
    data = project.data
    is_generated = _generator_family(project) == "sequence"
    return bool(data.sequence and (data.text or data.sentences or is_generated))


def _can_try_lengths(project: Project) -> bool:
    data = project.data
    return bool(data.sequence and (data.text or data.recipe or data.words))


def _can_split(project: Project) -> bool:
    data = project.data
    return len(data.rows) >= _FEWEST_ROWS_TO_SPLIT or data.split[TRAINING] < 100


def _can_scale(project: Project) -> bool:
    data = project.data
    if target_coding.is_truth_table(data):
        return False
    return data.scale or not (data.has_tokens or data.inputs == data.sentences)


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
    Setting(
        key="vocabulary",
        title=tr_noop("Vocabulary"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: project.data.words and project.data.words.size,
        setter=partial(setters.set_wording_field, "size"),
        applies=_has_sentences,
        help=tr_noop("count only the N commonest words"),
        tip=tr_noop("Only so many of the training rows' commonest words are used."),
        trial_values="30,300,3000",
        can_try=_has_sentences,
    ),
    Setting(
        key="pairs",
        title=tr_noop("Count pairs of words too"),
        value_type=SWITCH,
        getter=lambda project: project.data.words and project.data.words.pairs,
        setter=partial(setters.set_wording_field, "pairs"),
        applies=lambda project: _has_sentences(project) and not project.data.sequence,
        help=tr_noop("count pairs of words too"),
        tip=tr_noop("Two words side by side, such as “not good”, get a weight of their own."),
        trial_values="off,on",
        trial_title=tr_noop("Pairs of words"),
        can_try=_has_sentences,
    ),
    Setting(
        key="left_out",
        title=tr_noop("Leave out"),
        value_type=TextType("WORDS"),
        getter=_left_out_words,
        setter=lambda project, text: setters.set_wording_field("left_out", project, words_of(text)),
        applies=_has_sentences,
        help=tr_noop("words that are not counted"),
        flag_name="leave-out",
        tip=tr_noop("Words that are skipped, with spaces between them."),
    ),
    Setting(
        key="past",
        title=tr_noop("Values to look back at"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: project.data.series and project.data.series.past,
        setter=setters.set_past,
        applies=_has_series,
        help=tr_noop("predict a series' next value from the N before it"),
        tip=tr_noop("Each value is predicted from so many before it."),
        trial_values="1,3,12",
        can_try=_has_series,
    ),
    Setting(
        key="relative",
        title=tr_noop("Predict the change"),
        value_type=SWITCH,
        getter=attrgetter("data.series.relative"),
        setter=setters.set_relative,
        applies=_has_series,
        tip=tr_noop("Measure each value from the latest. A series that only grows needs this."),
    ),
    Setting(
        key="tokens",
        title=tr_noop("Tokens"),
        value_type=ChoiceType({"letters": tr_noop("letters"), "words": tr_noop("words")}),
        getter=attrgetter("data.text.by"),
        setter=setters.set_tokens,
        applies=lambda project: project.data.text,
        tip=tr_noop("The pieces into which the text is cut. Changing them starts again."),
    ),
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
        setter=lambda project, _: input_output_edits.autoencode(project),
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
