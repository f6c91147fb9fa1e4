"""The settings of the data."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from neurosim.data.datasets import coloured_shapes
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS, generate
from neurosim.data.table import Augmentation, Recipe
from neurosim.language import InputError, tr, tr_noop
from neurosim.project import overrides, target_coding
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.ui.settings.control import Control, Kind, Test, key_control, override_control


def with_recipe(key: str, project: Project, value: Any) -> Project:
    """The data made again, and used as before if it has the same columns."""
    old = project.data
    assert old.recipe
    data = generate(replace(old.recipe, **{key: checked(Recipe, key, value)}))
    if data.columns == old.columns:
        kept = (
            "split",
            "seed",
            "scale",
            "features",
            "ignored",
            "augmentation",
            "sequence",
            "tokens",
        )
        data = replace(data, **{name: getattr(old, name) for name in kept})
    return edits.set_data(project, data)


def _recipe(key: str, label: str, tip: str, kind: Kind, applies: Test) -> Control:
    put = partial(with_recipe, key)
    return Control(label, tip, kind, lambda p: getattr(p.data.recipe, key), put, applies)


def _share(set: int, label: str, tip: str) -> Control:
    def put(project: Project, value: float) -> Project:
        shares = list(project.data.split)
        shares[set] = value
        shares[0] = 100 - shares[1] - shares[2]
        if value < 0 or shares[0] <= 0:
            raise InputError(tr("The shares must add up to 100, with some for training."))
        return edits.set_split(project, split=tuple(shares))

    return Control(label, tip, "number", lambda p: p.data.split[set], put, _is_large)


def _augmentation(key: str, label: str, tip: str, applies: Test, kind: Kind = "number") -> Control:
    def put(project: Project, value: float) -> Project:
        settings = replace(project.data.augmentation, **{key: checked(Augmentation, key, value)})
        return edits.setting(project, "data", augmentation=settings)

    return Control(label, tip, kind, lambda p: getattr(p.data.augmentation, key), put, applies)


def _with_telltale(project: Project, is_on: bool) -> Project:
    """A title that only names the data set follows it."""
    old, new = project.data.source, coloured_shapes.BIASED if is_on else coloured_shapes.FAIR
    if project.title == tr(DATA_SETS[old].title):
        project = replace(project, title=tr(DATA_SETS[new].title))
    return edits.set_rows(project, coloured_shapes.repainted(project.data, new))


def _family(project: Project) -> str:
    recipe = project.data.recipe
    return GENERATORS[recipe.name].family if recipe and recipe.name in GENERATORS else ""


def _is_drawn(project: Project) -> bool:
    return _family(project) in ("points", "curve", "sequence")


def _is_worded(project: Project) -> bool:
    data = project.data
    return not data.scale and (data.has_tokens or data.inputs == data.sentences)


def _is_large(project: Project) -> bool:
    return len(project.data.rows) >= 8 or project.data.split[0] < 100


DATA_CONTROLS = {
    "count": _recipe(
        "count", tr_noop("Examples"), tr_noop("How many examples to make."), "whole", _is_drawn
    ),
    "noise": _recipe(
        "noise",
        tr_noop("Noise"),
        tr_noop("How far the examples stray, at random, from the clean shape."),
        "number",
        lambda p: _family(p) in ("points", "curve"),
    ),
    "classes": _recipe(
        "classes",
        tr_noop("Classes"),
        tr_noop("How many blobs, from 2 to 6."),
        "whole",
        lambda p: p.data.recipe and p.data.recipe.name == "blobs",
    ),
    "data_seed": _recipe(
        "seed",
        tr_noop("Seed"),
        tr_noop("The same seed always gives the same examples."),
        "whole",
        _is_drawn,
    ),
    "bipolar": Control(
        tr_noop("False and true"),
        tr_noop("The two numbers in which the truth table is written."),
        {False: "0 / 1", True: "−1 / +1"},
        lambda p: bool((p.data.rows.values == -1).any()),
        edits.set_bipolar,
        lambda p: target_coding.is_truth_table(p.data),
    ),
    "telltale": Control(
        tr_noop("Telltale background"),
        tr_noop("Each shape has its own colour of background, except in the test set."),
        "switch",
        lambda p: p.data.source == coloured_shapes.BIASED,
        _with_telltale,
        lambda p: coloured_shapes.can_repaint(p.data),
    ),
    "vocabulary": override_control(
        "vocabulary",
        tr_noop("Vocabulary"),
        tr_noop("Only so many of the training rows' commonest words are used."),
        "whole",
        lambda p: p.data.words and p.data.words.size,
        lambda p: p.data.sentences,
    ),
    "pairs": override_control(
        "pairs",
        tr_noop("Count pairs of words too"),
        tr_noop("Two words side by side, such as “not good”, get a weight of their own."),
        "switch",
        lambda p: p.data.words and p.data.words.pairs,
        lambda p: p.data.sentences and not p.data.sequence,
    ),
    "left_out": override_control(
        "leave-out",
        tr_noop("Leave out"),
        tr_noop("Words that are skipped, with spaces between them."),
        "text",
        lambda p: " ".join(p.data.words.left_out if p.data.words else ()),
        lambda p: p.data.sentences,
    ),
    "past": override_control(
        "past",
        tr_noop("Values to look back at"),
        tr_noop("Each value is predicted from so many before it."),
        "whole",
        lambda p: p.data.series and p.data.series.past,
        lambda p: p.data.series,
    ),
    "relative": Control(
        tr_noop("Predict the change"),
        tr_noop("Measure each value from the latest. A series that only grows needs this."),
        "switch",
        lambda p: p.data.series and p.data.series.relative,
        overrides.set_relative,
        lambda p: p.data.series,
    ),
    "tokens": Control(
        tr_noop("Tokens"),
        tr_noop("The pieces into which the text is cut. Changing them starts again."),
        {"letters": tr_noop("letters"), "words": tr_noop("words")},
        lambda p: p.data.text and p.data.text.by,
        lambda p, by: overrides.retokenised(p, by, bool(p.data.text and p.data.text.is_list)),
        lambda p: p.data.text,
    ),
    "context": override_control(
        "context",
        tr_noop("Positions"),
        tr_noop("The most tokens or values that the network reads at once."),
        "whole",
        lambda p: p.data.sequence,
        lambda p: p.data.sequence and (p.data.text or p.data.sentences or _family(p) == "sequence"),
    ),
    "validation": _share(
        1,
        tr_noop("Validation %"),
        tr_noop("The share of the examples kept out of training, to measure progress on."),
    ),
    "test": _share(
        2,
        tr_noop("Test %"),
        tr_noop("The share of the examples sealed away for one last measurement."),
    ),
    "scale": key_control(
        "data",
        "scale",
        tr_noop("Scale the inputs"),
        tr_noop("Give each input mean 0 and spread 1 over the training rows."),
        "switch",
        lambda p: not (target_coding.is_truth_table(p.data) or _is_worded(p)),
    ),
    "augment_shift": _augmentation(
        "shift",
        tr_noop("Shift (pixels)"),
        tr_noop("Move each training picture at random, by up to this many pixels each way."),
        lambda p: p.data.image,
    ),
    "augment_rotate": _augmentation(
        "rotate",
        tr_noop("Rotate (degrees)"),
        tr_noop("Turn each training picture at random, by up to this many degrees each way."),
        lambda p: p.data.image,
    ),
    "augment_flip": _augmentation(
        "flip",
        tr_noop("Flips"),
        tr_noop(
            "Swap left and right in half of the training pictures. It ruins arrows and letters."
        ),
        lambda p: p.data.image,
        "switch",
    ),
    "augment_noise": _augmentation(
        "noise",
        tr_noop("Added noise"),
        tr_noop(
            "Add fresh noise to the training inputs: 0.1 is a tenth of an input's spread, "
            "or of a picture's full ink."
        ),
        lambda p: (
            not (target_coding.is_truth_table(p.data) or p.data.has_tokens or p.data.sentences)
            or p.data.augmentation.noise
        ),
    ),
}
