"""A run's mid-run changes, in words."""

from neurosim.engine.optimizers import epsilon_of
from neurosim.engine.settings import Training
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.saving import LIVE_SETTINGS
from neurosim.language import show, show_count, show_list, tr
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity


def describe_changes(run: Run, formatter: NotationFormatter) -> list[str]:
    compiled, texts = run.compiled, []
    earlier = compiled.first_change
    for change in run.changes:
        parts = []
        for key in LIVE_SETTINGS:
            old, new = _setting(earlier.training, key), _setting(change.training, key)
            if old != new and key != "epochs":
                parts.append(f"{tr(SETTINGS[key].title)} {show(old, 6)} → {show(new, 6)}")
        for index, value in change.weights[:6]:
            layer, source, unit = compiled.architecture.place(index)
            q = Quantity("weight", layer, unit, source)
            parts.append(f"{formatter.symbol(q)} = {formatter.show(value * formatter.sign(q))}")
        if (earlier.frozen, earlier.cut) != (change.frozen, change.cut):
            parts.append(
                tr("{frozen} frozen, {cut} cut", frozen=len(change.frozen), cut=len(change.cut))
            )
        epoch = show_count(change.update // compiled.per_epoch + 1)
        texts.append(f"{tr('Epoch {n}', n=epoch)}: {show_list(parts)}")
        earlier = change
    return texts


def _setting(training: Training, key: str) -> float:
    return epsilon_of(training) if key == "epsilon" else getattr(training, key) or 0
