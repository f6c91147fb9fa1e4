"""Settings to try, each with a few values, and the projects that their combinations make."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import InputError, show_count, show_full, tr
from neurosim.project.compiling import checks
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import FLAG_SETTINGS, TRIAL_SETTINGS, apply_flag

MOST_VALUES = 100
# A value of one of these may leave the network with no hidden layer.
_SETTINGS_THAT_REMOVE_LAYERS = ("hidden", "layers", "rule")
# These are then skipped, since they have nothing to set.
_SETTINGS_OF_HIDDEN_LAYERS = ("width", "activation", "dropout")

# The texts of the values to try, by the name of each setting's flag. A value may bring its own
# learning rate, as in "adam@0.01".
Trials = Mapping[str, Sequence[str]]


class Candidate(NamedTuple):
    """One combination of the values to try, and the project that it makes."""

    # The value of each setting that is tried, as the user wrote it.
    texts: dict[str, str]
    project: Project

    @property
    def settings(self) -> dict[str, Any]:
        """The values as they were understood, with the rate if one of them brought its own."""
        names = list(self.texts)
        if any("@" in text for text in self.texts.values()):
            names.append("rate")
        return {name: TRIAL_SETTINGS[name].get_as_flag(self.project) for name in names}

    def applied(self, project: Project) -> Project:
        """Return the project with everything that this candidate was trained with."""
        return replace(
            project,
            data=self.project.data,
            network=self.project.network,
            training=self.project.training,
            conventions=self.project.conventions,
        )


def read_values(text: str) -> list[str]:
    """Split a list of values at its semicolons, or else at its spaces, or else at its commas.

    In the first two cases a value may hold a decimal comma.
    """
    text = re.sub(r"\s*@\s*", "@", text.strip())
    if ";" in text:
        parts = text.split(";")
    elif re.search(r"\s", text):
        parts = re.split(r",?\s+", text)
    else:
        parts = text.split(",")
    return [part.strip() for part in parts if part.strip()]


def read_trials(texts: Iterable[str]) -> dict[str, list[str]]:
    """Return the values to try for each setting, from texts such as "rate=0.03,0.1"."""
    trials: dict[str, list[str]] = {}
    for text in texts:
        name, values = _read_trial(text)
        repeated = [name] if name in trials else [v for v in values if values.count(v) > 1]
        if repeated:
            raise InputError(tr("“{name}” stands twice.", name=repeated[0][:40]))
        trials[name] = values
    if not trials:
        raise InputError(tr("Choose a setting to try, and give it a few values."))
    if "rate" in trials and any("@" in value for values in trials.values() for value in values):
        raise InputError(tr("Give the rate either after each @ or as a setting, not both."))
    return trials


def _read_trial(text: str) -> tuple[str, list[str]]:
    name, _, listed = text.partition("=")
    name = name.strip().lower()
    values = read_values(listed)
    if name not in TRIAL_SETTINGS:
        message = tr(
            "“{name}” cannot be tried. These can: {names}.",
            name=name[:40],
            names=", ".join(TRIAL_SETTINGS),
        )
        raise InputError(message)
    if not 0 < len(values) <= MOST_VALUES:
        message = tr(
            "Give “{name}” from 1 to {n} values, such as {example}.",
            name=name,
            n=MOST_VALUES,
            example=TRIAL_SETTINGS[name].trial_values,
        )
        raise InputError(message)
    return name, values


def value_text(text: str) -> str:
    """Return a value to try with the decimal mark of the user's language."""
    if "." not in text:
        return text
    parts = text.split("@")
    try:
        return "@".join(part if part.isalpha() else show_full(float(part)) for part in parts)
    except ValueError:
        return text


def candidates(project: Project, trials: Trials, most: int, sample: int = 0) -> list[Candidate]:
    """Return every combination of the values, or a seeded sample of them with no repeats."""
    sizes = [len(values) for values in trials.values()]
    total = math.prod(sizes)
    count = min(sample, total) if sample else total
    if count > most:
        raise InputError(
            tr(
                "These values make {count} combinations, and the limit is {most}.",
                count=show_count(count),
                most=show_count(most),
            )
        )
    if count == total:
        combinations = list(np.ndindex(*sizes))
    else:
        combinations = _sample_combinations(sizes, count, project.training.seed)
    made = []
    for indexes in combinations:
        texts = {name: trials[name][index] for name, index in zip(trials, indexes, strict=True)}
        made.append(_candidate(project, texts))
    # Changing the number of layers rebuilds the network as a chain of dense layers. If only some
    # candidates lost their skips or their other kinds of layer, the comparison would be unfair.
    are_dense_chains = [candidate.project.network.is_dense_chain for candidate in made]
    if any(are_dense_chains) and not all(are_dense_chains) and "model" not in trials:
        raise InputError(
            tr(
                "Another number of layers would drop this network's skips, sums and "
                "normalisations. Compare the units in each layer instead."
            )
        )
    return made


def _sample_combinations(sizes: list[int], count: int, seed: int) -> list[tuple[int, ...]]:
    """Draw `count` different combinations. Each holds an index below each of the sizes."""
    random = SeededRandom(seed)
    combinations: set[tuple[int, ...]] = set()
    draw = 0
    while len(combinations) < count:
        shares = random.uniform(RandomStream.CANDIDATES, draw, len(sizes))
        combinations.add(tuple((shares * sizes).astype(int).tolist()))
        draw += 1
    return sorted(combinations)


def _candidate(project: Project, texts: dict[str, str]) -> Candidate:
    """Apply one value of each setting, in the order in which flags are applied."""
    may_remove_layers = any(name in texts for name in _SETTINGS_THAT_REMOVE_LAYERS)
    for name in FLAG_SETTINGS:
        if name not in texts:
            continue
        lost_hidden_layers = may_remove_layers and len(project.network.layers) == 1
        if name in _SETTINGS_OF_HIDDEN_LAYERS and lost_hidden_layers:
            continue
        value, at_sign, rate = texts[name].partition("@")
        try:
            # `is_fresh` matters only for the epochs: the rate's schedule is fitted to them.
            project = apply_flag(project, name, value, is_fresh=True)
            if at_sign:
                project = apply_flag(project, "rate", rate)
            checks.check_rule(project)
        except InputError as error:
            raise InputError(f"{name}={texts[name][:40]}: {error.cause}") from error
    return Candidate(texts, project)
