"""All settings together, and those that serve as controls, as flags and in trials.

To add a setting, add one entry to the file for its subject. The tables here pick it up.
"""

from collections.abc import Iterable, Sequence

from neurosim.project.schema.document import Project
from neurosim.project.settings import augmentation, conventions, data, network, training
from neurosim.project.settings.setting import ControlGroup, Setting

# Flags are listed and applied in this order, which matters where one undoes another: --model
# replaces the whole training, so it comes before --rate. Any other flag comes after these.
_FLAG_ORDER = """
    split rule autoencode model past vocabulary pairs leave-out context filters hidden layers width
    heads activation optimizer rate momentum epochs warm-up cool-down clip batch threshold l1 l2
    dropout augment shift rotate flip noise patience seed
"""
# The settings to try are offered in this order. Any other comes after these.
_TRIAL_ORDER = """
    rate optimizer rule model past vocabulary pairs context heads clip warm-up cool-down filters
    hidden layers width activation epochs batch momentum l1 l2 dropout augment shift rotate flip
    noise patience seed
"""


def _by_flag(settings: Iterable[Setting], first: Sequence[str]) -> dict[str, Setting]:
    """Return the settings by the names of their flags, starting with the names in `first`."""
    by_flag = {setting.flag: setting for setting in settings}
    return {flag: by_flag[flag] for flag in (*first, *by_flag)}


# By key.
SETTINGS = {
    setting.key: setting
    for subject in (data, augmentation, network, training, conventions)
    for setting in subject.SETTINGS
}
CONTROLS = {key: setting for key, setting in SETTINGS.items() if setting.tip}

# By the name of the flag.
FLAG_SETTINGS = _by_flag(
    (setting for setting in SETTINGS.values() if setting.help), first=_FLAG_ORDER.split()
)
TRIAL_SETTINGS = _by_flag(
    (setting for setting in SETTINGS.values() if setting.trial_values), first=_TRIAL_ORDER.split()
)


def control_keys(group: ControlGroup) -> list[str]:
    """Return the keys of the controls in a group, in the order in which they are shown."""
    return [key for key, setting in CONTROLS.items() if setting.group == group]


def apply_flag(project: Project, flag: str, text: str, is_fresh: bool = False) -> Project:
    """Return the project as a flag such as "rate" changes it, given the flag's text.

    If the run `is_fresh`, it is yet to be planned, so fewer epochs shorten its schedule too.
    """
    setting = FLAG_SETTINGS[flag]
    if flag == "epochs":
        return training.set_epochs(project, setting.value_type.parse(text), is_fresh)
    return setting.set_from_text(project, text)
