"""A run's mid-run changes, in words."""

from itertools import pairwise

from neurosim.engine.optimizers import epsilon_of
from neurosim.engine.settings import Training
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.saving import LIVE_SETTINGS
from neurosim.language import show, show_count, show_list, tr
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity

_MOST_WEIGHTS = 6


def describe_changes(run: Run, formatter: NotationFormatter) -> list[str]:
    """Return a line for each change made during the run, such as "Epoch 3: L2 penalty 0 → 1"."""
    compiled = run.compiled
    lines = []
    for before, change in pairwise([compiled.first_change, *run.changes]):
        parts = _changed_settings(before.training, change.training)
        for index, value in change.weights[:_MOST_WEIGHTS]:
            layer, source, unit = compiled.architecture.place(index)
            weight = Quantity("weight", layer, unit, source)
            shown = formatter.show(value * formatter.sign(weight))
            parts.append(f"{formatter.symbol(weight)} = {shown}")
        if (before.frozen, before.cut) != (change.frozen, change.cut):
            parts.append(
                tr("{frozen} frozen, {cut} cut", frozen=len(change.frozen), cut=len(change.cut))
            )
        epoch = show_count(change.updates_done // compiled.updates_per_epoch + 1)
        lines.append(f"{tr('Epoch {n}', n=epoch)}: {show_list(parts)}")
    return lines


def _changed_settings(before: Training, after: Training) -> list[str]:
    """Return a text for each setting that differs, except for the planned number of epochs."""
    texts = []
    for key in LIVE_SETTINGS:
        old = _number(before, key)
        new = _number(after, key)
        if old != new and key != "epochs":
            texts.append(f"{tr(SETTINGS[key].title)} {show(old, 6)} → {show(new, 6)}")
    return texts


def _number(training: Training, key: str) -> float:
    """Return a setting's value in force, with 0 for one that is off."""
    if key == "epsilon":
        return epsilon_of(training)
    return getattr(training, key) or 0
