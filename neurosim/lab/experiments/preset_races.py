"""The races that the window offers ready-made."""

from collections.abc import Callable
from typing import NamedTuple

from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import models_for
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.project.settings.network_setters import hidden_widths


class PresetRace(NamedTuple):
    """A race that can be chosen by its title."""

    title: str
    # Returns the trials for a project, as they would be typed; none if the race does not suit it.
    trials: Callable[[CompiledProject], list[str]]


def _three_rates(compiled: CompiledProject) -> list[str]:
    rate = compiled.project.training.rate or 0.1
    return [f"rate={rate / 10:.6g},{rate:.6g},{rate * 10:.6g}"]


def _optimizers(compiled: CompiledProject) -> list[str]:
    return (
        []
        if compiled.is_perceptron_or_adaline
        else [f"optimizer={TRIAL_SETTINGS['optimizer'].trial_values}"]
    )


def _perceptron_and_adaline(compiled: CompiledProject) -> list[str]:
    predicts_classes = all(head.is_class for head in compiled.architecture.heads)
    if not predicts_classes or compiled.project.data.step_rule_refusal():
        return []
    return ["rule=perceptron@0.1,adaline@0.01"]


def _wide_and_deep(compiled: CompiledProject) -> list[str]:
    """Race three hidden layers against one that has about as many weights."""
    if compiled.architecture.has_maps_or_sequence:
        return []
    inputs, *_, outputs = compiled.architecture.sizes
    units = min(max([*hidden_widths(compiled.project), 6]), 64)
    deep_weights = (inputs + 1) * units + 2 * (units + 1) * units + units * outputs
    wide_units = round(deep_weights / (inputs + 1 + outputs))
    return [f"hidden={wide_units},{units}-{units}-{units}"]


def _dense_and_convolutional(compiled: CompiledProject) -> list[str]:
    return ["model=dense,convolution"] if compiled.project.data.maps else []


def _families(compiled: CompiledProject) -> list[str]:
    models = models_for(compiled.project.data)
    return ["model=" + ",".join(models)] if "lstm" in models else []


def _pairs_of_words(compiled: CompiledProject) -> list[str]:
    counts_words = TRIAL_SETTINGS["pairs"].applies(compiled.project)
    return ["pairs=off,on"] if counts_words else []


def _dropout(compiled: CompiledProject) -> list[str]:
    return ["dropout=0,0.5"] if compiled.architecture.depth > 1 else []


def _augmentation(compiled: CompiledProject) -> list[str]:
    data = compiled.project.data
    return ["augment=off,on"] if data.inputs_are_amounts and not data.sentence_columns else []


READY_MADE = (
    PresetRace(tr_noop("Three rates"), _three_rates),
    PresetRace(tr_noop("SGD, momentum and RMS-Prop"), _optimizers),
    PresetRace(tr_noop("Rosenblatt and ADALINE"), _perceptron_and_adaline),
    PresetRace(tr_noop("Wide and deep"), _wide_and_deep),
    PresetRace(tr_noop("Dense and convolutional"), _dense_and_convolutional),
    PresetRace(tr_noop("The four families"), _families),
    PresetRace(tr_noop("With and without pairs of words"), _pairs_of_words),
    PresetRace(tr_noop("With and without dropout"), _dropout),
    PresetRace(tr_noop("With and without augmentation"), _augmentation),
)
