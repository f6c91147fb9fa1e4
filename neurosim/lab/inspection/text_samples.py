"""What a language model wrote at each stage of its training, for the Write pane."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from neurosim.lab.inspection.text_generation import USUAL_TEMPERATURE, TextGenerator
from neurosim.lab.runs.run_record import RunId, RunRecord
from neurosim.lab.runs.snapshot import Snapshot

# How many tokens a sample has, and the epochs at which one is written.
_LENGTH = {"letters": 38, "words": 9}
_SAMPLED_EPOCHS = (0, 0.1, 1, 3, 10, 30, 100, 300, 1000)


class Sample(NamedTuple):
    """A short text that the network wrote after so many epochs."""

    epochs: float
    # Each token as it is written, and whether it is part of a passage of the training text.
    pieces: Sequence[str]
    copied: Sequence[bool]


def generator_at(snapshot: Snapshot) -> TextGenerator:
    """Return a generator with the snapshot's weights. It is the same one until they change."""
    return _cached_generator(snapshot.record, snapshot.compiled.updates_at(snapshot.position.step))


@lru_cache(maxsize=1)
def _cached_generator(record: RunRecord, updates: int) -> TextGenerator:
    return TextGenerator(record.compiled, record.weights(record.compiled.step_at(updates)))


class Samples:
    """Writes the samples of runs, all with the same random numbers, and remembers them."""

    def __init__(self) -> None:
        self._samples_by_run = WeakKeyDictionary[RunId, dict[float, Sample]]()
        self._latest: tuple[TextGenerator, Sample] | None = None

    def until(self, snapshot: Snapshot, with_now: bool) -> list[Sample]:
        """Return the samples up to a snapshot, in order; `with_now` adds one by its own weights."""
        updates = snapshot.compiled.updates_at(snapshot.position.step)
        epochs_now = updates / snapshot.compiled.updates_per_epoch
        written = self._samples_by_run.setdefault(snapshot.record.id, {})
        # Epochs are shown to one decimal, and two samples that would look alike count as one.
        shown = {}
        for epochs in _SAMPLED_EPOCHS:
            if epochs > epochs_now:
                break
            if epochs not in written:
                written[epochs] = _sample_near(snapshot, epochs)
            shown[round(written[epochs].epochs, 1)] = written[epochs]
        if with_now:
            generator = generator_at(snapshot)
            if not self._latest or self._latest[0] is not generator:
                self._latest = generator, _write_sample(generator, epochs_now)
            shown[round(epochs_now, 1)] = self._latest[1]
        return [shown[epochs] for epochs in sorted(shown) if epochs <= round(epochs_now, 1)]


def _sample_near(snapshot: Snapshot, epochs: float) -> Sample:
    """Write a sample from the checkpoint nearest to this many epochs, which needs no replay."""
    compiled = snapshot.compiled
    checkpoints = snapshot.record.checkpoints(compiled.updates_at(snapshot.position.step))
    goal = epochs * compiled.updates_per_epoch
    nearest = min(checkpoints, key=lambda state: abs(state.updates - goal))
    # The first row is the weights, and the others are what the optimizer remembers.
    weights = nearest.values[0].copy()
    cut = snapshot.record.settings_at(compiled.step_at(nearest.updates)).cut
    weights[list(cut)] = 0
    return _write_sample(
        TextGenerator(compiled, weights), nearest.updates / compiled.updates_per_epoch
    )


def _write_sample(generator: TextGenerator, epochs: float) -> Sample:
    """Write freely; or, in a text of questions and answers, answer a held-out question."""
    text = generator.text
    start = generator.question(0)
    if start:
        length = generator.compiled.architecture.sequence_length - len(start)
    else:
        length = _LENGTH[generator.by]
    tokens = generator.write(start, length, USUAL_TEMPERATURE, seed=0)
    if text and text.is_list and 0 in tokens[1:]:
        # An unfinished item, after the last new line (token 0), is left out.
        tokens = tokens[: len(tokens) - tokens[::-1].index(0)]
    return Sample(epochs, generator.spelled(tokens), generator.copied(tokens).tolist())
