"""Settings to try, each with a few values, and the projects that their combinations make."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.table import Augmentation
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import InputError, show_count, show_full, tr, tr_noop
from neurosim.project.compiling import checks
from neurosim.project.compiling.layer_specs import filters_of
from neurosim.project.overrides import OVERRIDES, hidden_widths, overridden
from neurosim.project.presets.sequence_families import model_of, size_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig

MOST_VALUES = 100


class TunableSetting(NamedTuple):
    title: str
    # Values that are worth a first try.
    usual: str
    get: Callable[[Project], Any]


def _filters(project: Project) -> str:
    counts = (filters_of(layer) for layer in project.network.layers if layer.kind == "convolution")
    return "-".join(str(each[0]) for each in counts if each)


def _training(key: str) -> Callable[[Project], Any]:
    return lambda project: getattr(project.training, key)


SETTINGS = {
    "rate": TunableSetting(tr_noop("Rate"), "0.01,0.1,1", _training("rate")),
    "optimizer": TunableSetting(
        tr_noop("Optimizer"), "sgd@0.1,momentum@0.03,rmsprop@0.01", _training("optimizer")
    ),
    "rule": TunableSetting(tr_noop("Rule"), "perceptron,adaline", _training("rule")),
    "model": TunableSetting(tr_noop("Family"), "dense,convolution", model_of),
    "past": TunableSetting(
        tr_noop("Values to look back at"), "1,3,12", lambda p: p.data.series and p.data.series.past
    ),
    "vocabulary": TunableSetting(
        tr_noop("Vocabulary"), "30,300,3000", lambda p: p.data.words and p.data.words.size
    ),
    "pairs": TunableSetting(
        tr_noop("Pairs of words"),
        "off,on",
        lambda p: "on" if p.data.words and p.data.words.pairs else "off",
    ),
    "context": TunableSetting(tr_noop("Positions"), "4,8,16", lambda p: p.data.sequence),
    "heads": TunableSetting(tr_noop("Heads"), "1,2,4", lambda p: size_of(p.network).heads),
    "clip": TunableSetting(tr_noop("Clip the gradient at"), "0,1", lambda p: p.training.clip or 0),
    "warm-up": TunableSetting(tr_noop("Warm-up (epochs)"), "0,1,5", _training("warm_up")),
    "cool-down": TunableSetting(tr_noop("Cool-down (epochs)"), "0,10,50", _training("cool_down")),
    "filters": TunableSetting(tr_noop("Filters"), "2,8,16", _filters),
    "hidden": TunableSetting(
        tr_noop("Hidden units"), "4,16,8-8", lambda p: "-".join(map(str, hidden_widths(p))) or "0"
    ),
    "layers": TunableSetting(tr_noop("Depth"), "1,2,3", lambda p: len(hidden_widths(p))),
    "width": TunableSetting(
        tr_noop("Units in each layer"), "2,4,16", lambda p: max(hidden_widths(p), default=0)
    ),
    "activation": TunableSetting(
        tr_noop("Activation"), "sigmoid,tanh,relu", lambda p: _first(p).activations[0]
    ),
    "epochs": TunableSetting(tr_noop("Epochs"), "10,50,200", _training("epochs")),
    "batch": TunableSetting(tr_noop("Batch size"), "4,16,64", _training("batch")),
    "momentum": TunableSetting("Momentum μ", "0.5,0.9,0.99", _training("momentum")),
    "l1": TunableSetting(tr_noop("L1 penalty"), "0,0.001,0.01", _training("l1")),
    "l2": TunableSetting(tr_noop("L2 penalty"), "0,0.001,0.01,0.1", _training("l2")),
    "dropout": TunableSetting(
        "Dropout", "0,0.2,0.5", lambda p: max(k.dropout for k in p.network.layers)
    ),
    "augment": TunableSetting(
        tr_noop("Augmentation"),
        "off,on",
        lambda p: "off" if p.data.augmentation == Augmentation() else "on",
    ),
    "shift": TunableSetting(
        tr_noop("Shift (pixels)"), "0,1,2", lambda p: p.data.augmentation.shift
    ),
    "rotate": TunableSetting(
        tr_noop("Rotate (degrees)"), "0,15,30", lambda p: p.data.augmentation.rotate
    ),
    "flip": TunableSetting(
        tr_noop("Flips"), "off,on", lambda p: "on" if p.data.augmentation.flip else "off"
    ),
    "noise": TunableSetting(
        tr_noop("Added noise"), "0,0.1,0.3", lambda p: p.data.augmentation.noise
    ),
    "patience": TunableSetting(
        tr_noop("Early stopping"), "0,20", lambda p: p.training.patience or 0
    ),
    "seed": TunableSetting(tr_noop("Seed"), "1,2,3", _training("seed")),
}
# With no hidden layer there is nothing for these to set.
_OF_HIDDEN_LAYERS = ("width", "activation", "dropout")

# For each setting, the texts of its values. A value may bring its own rate: "adam@0.01".
Trials = Mapping[str, Sequence[str]]


class Candidate(NamedTuple):
    # For each setting tried, the value as it was given.
    texts: dict[str, str]
    project: Project

    @property
    def settings(self) -> dict[str, Any]:
        """The values as they were understood, with the rate if one of them brought its own."""
        names = [
            *self.texts,
            *(["rate"] if any("@" in text for text in self.texts.values()) else []),
        ]
        return {name: SETTINGS[name].get(self.project) for name in names}

    def applied(self, project: Project) -> Project:
        """A project with all that this candidate was trained with."""
        parts = ("data", "network", "training", "conventions")
        return replace(project, **{part: getattr(self.project, part) for part in parts})


def read_values(text: str) -> list[str]:
    """Commas part the values, unless semicolons or spaces do: then a comma is a decimal mark."""
    text = re.sub(r"\s*@\s*", "@", text.strip())
    mark = ";" if ";" in text else r",?\s+" if re.search(r"\s", text) else ","
    return [value for part in re.split(mark, text) if (value := part.strip())]


def read_trials(texts: Iterable[str]) -> dict[str, list[str]]:
    """From texts such as "rate=0.03,0.1"."""
    trials: dict[str, list[str]] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        name, values = name.strip().lower(), read_values(listed)
        if name not in SETTINGS:
            message = tr(
                "“{name}” cannot be tried. These can: {names}.",
                name=name[:40],
                names=", ".join(SETTINGS),
            )
            raise InputError(message)
        if not 0 < len(values) <= MOST_VALUES:
            message = tr(
                "Give “{name}” from 1 to {n} values, such as {example}.",
                name=name,
                n=MOST_VALUES,
                example=SETTINGS[name].usual,
            )
            raise InputError(message)
        twice = name if name in trials else next((v for v in values if values.count(v) > 1), "")
        if twice:
            raise InputError(tr("“{name}” stands twice.", name=twice[:40]))
        trials[name] = values
    if not trials:
        raise InputError(tr("Choose a setting to try, and give it a few values."))
    if "rate" in trials and any("@" in value for values in trials.values() for value in values):
        raise InputError(tr("Give the rate either after each @ or as a setting, not both."))
    return trials


def value_text(text: str) -> str:
    """A value as the user's language writes it."""
    with suppress(ValueError):
        if "." in text:
            return "@".join(p if p.isalpha() else show_full(float(p)) for p in text.split("@"))
    return text


def candidates(project: Project, trials: Trials, most: int, sample: int = 0) -> list[Candidate]:
    """Every combination, or a seeded sample of them with no repeats."""
    sizes = [len(values) for values in trials.values()]
    total = math.prod(sizes)
    if (count := min(sample or total, total)) > most:
        raise InputError(
            tr(
                "These values make {count} combinations, and the limit is {most}.",
                count=show_count(count),
                most=show_count(most),
            )
        )
    picks = list(np.ndindex(*sizes)) if count == total else _drawn(sizes, count, project)
    chosen = (zip(trials.items(), pick, strict=True) for pick in picks)
    made = [_candidate(project, {name: texts[i] for (name, texts), i in c}) for c in chosen]
    if len({each.project.network.is_plain for each in made}) > 1 and "model" not in trials:
        raise InputError(
            tr(
                "Another number of layers would drop this network's skips, sums and "
                "normalisations. Compare the units in each layer instead."
            )
        )
    return made


def _drawn(sizes: list[int], count: int, project: Project) -> list[tuple[int, ...]]:
    random, picks, key = SeededRandom(project.training.seed), set[tuple[int, ...]](), 0
    while len(picks) < count:
        shares, key = random.uniform(RandomStream.CANDIDATES, key, len(sizes)), key + 1
        picks.add(tuple((shares * sizes).astype(int).tolist()))
    return sorted(picks)


def _candidate(project: Project, texts: dict[str, str]) -> Candidate:
    for name in (name for name in OVERRIDES if name in texts):
        reshaped = not texts.keys().isdisjoint(("hidden", "layers", "rule"))
        if name in _OF_HIDDEN_LAYERS and reshaped and len(project.network.layers) == 1:
            continue
        value, at, rate = texts[name].partition("@")
        try:
            project = overridden(project, name, value, is_fresh=True)
            project = OVERRIDES["rate"].apply(project, rate) if at else project
            checks.check_rule(project)
        except InputError as error:
            cause = getattr(error, "cause", error)
            raise InputError(f"{name}={texts[name][:40]}: {cause}") from error
    return Candidate(texts, project)


def _first(project: Project) -> LayerConfig:
    return next(layer for layer in project.network.layers if layer.activation)
