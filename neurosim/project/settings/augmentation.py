"""The settings that alter the training examples at random."""

from collections.abc import Callable

from msgspec.structs import replace

from neurosim.data.options import Augmentation
from neurosim.language import InputError, tr, tr_noop
from neurosim.project import target_coding
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.settings.setting import Setter, Setting
from neurosim.project.settings.value_types import NUMBER, SWITCH

_ONLY_PICTURES_MOVE = tr_noop("Only pictures can be shifted or turned.")


def _allows(movement: str) -> Callable[[Project], bool]:
    """Return a test of whether a project's examples can be moved in this way."""
    return lambda project: movement in project.data.movements


def _can_add_noise(project: Project) -> bool:
    data = project.data
    return data.inputs_are_amounts and not target_coding.is_truth_table(data)


def _is_augmented(project: Project) -> bool:
    return project.data.augmentation != Augmentation()


def _switch_augmentation(project: Project, is_on: bool) -> Project:
    """Switch all augmentation off or on. A project that already has some keeps its own."""
    data = project.data
    if not is_on:
        augmentation = Augmentation()
    elif _is_augmented(project):
        augmentation = data.augmentation
    else:
        augmentation = data.usual_augmentation
    return edits.setting(project, "data", augmentation=augmentation)


def _amount_setter(name: str, refusal: str = "") -> Setter:
    """Return a setter for one field of the augmentation.

    A movement has a `refusal`, which is the message for data that does not allow it.
    """

    def set_amount(project: Project, amount: float) -> Project:
        amount = checked(Augmentation, name, amount)
        if amount and refusal and name not in project.data.movements:
            raise InputError(tr(refusal))
        augmentation = replace(project.data.augmentation, **{name: amount})
        return edits.setting(project, "data", augmentation=augmentation)

    return set_amount


SETTINGS = (
    Setting(
        key="augment",
        title=tr_noop("Augmentation"),
        value_type=SWITCH,
        getter=_is_augmented,
        setter=_switch_augmentation,
        help=tr_noop("alter the training examples at random"),
        trial_values="off,on",
    ),
    Setting(
        key="augment_shift",
        title=tr_noop("Shift (pixels)"),
        value_type=NUMBER,
        getter=lambda project: project.data.augmentation.shift,
        setter=_amount_setter("shift", _ONLY_PICTURES_MOVE),
        applies=_allows("shift"),
        help=tr_noop("augment: shift by up to so many pixels"),
        flag_name="shift",
        tip=tr_noop("Move each training picture at random, by up to this many pixels each way."),
        trial_values="0,1,2",
        can_try=_allows("shift"),
    ),
    Setting(
        key="augment_rotate",
        title=tr_noop("Rotate (degrees)"),
        value_type=NUMBER,
        getter=lambda project: project.data.augmentation.rotate,
        setter=_amount_setter("rotate", _ONLY_PICTURES_MOVE),
        applies=_allows("rotate"),
        help=tr_noop("augment: turn by up to so many degrees"),
        flag_name="rotate",
        tip=tr_noop("Turn each training picture at random, by up to this many degrees each way."),
        trial_values="0,15,30",
        can_try=_allows("rotate"),
    ),
    Setting(
        key="augment_flip",
        title=tr_noop("Flips"),
        value_type=SWITCH,
        getter=lambda project: project.data.augmentation.flip,
        setter=_amount_setter("flip", tr_noop("Only pictures can be flipped.")),
        applies=_allows("flip"),
        help=tr_noop("augment: swap left and right, half of the time"),
        flag_name="flip",
        tip=tr_noop(
            "Swap left and right in half of the training pictures. It ruins arrows and letters."
        ),
        trial_values="off,on",
        can_try=_allows("flip"),
    ),
    Setting(
        key="augment_noise",
        title=tr_noop("Added noise"),
        value_type=NUMBER,
        getter=lambda project: project.data.augmentation.noise,
        setter=_amount_setter("noise"),
        applies=lambda project: _can_add_noise(project) or project.data.augmentation.noise,
        help=tr_noop("augment: add this much noise"),
        flag_name="noise",
        tip=tr_noop(
            "Add fresh noise to the training inputs: 0.1 is a tenth of an input's spread, "
            "or of a picture's full ink."
        ),
        trial_values="0,0.1,0.3",
    ),
)
