"""What a language model wrote at each stage of its training."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from neurosim.lab.inspection.text_generation import USUAL_TEMPERATURE, TextGenerator
from neurosim.lab.runs.run_record import RunId, RunRecord
from neurosim.lab.runs.snapshot import Snapshot

_LENGTH = {"letters": 38, "words": 9}
_STAGES = (0, 0.1, 1, 3, 10, 30, 100, 300, 1000)


class Sample(NamedTuple):
    epochs: float
    # Each token as it is written, and whether it lies in a stretch of the training text.
    pieces: Sequence[str]
    copied: Sequence[bool]


def writer_at(snapshot: Snapshot) -> TextGenerator:
    return _writer(snapshot.record, snapshot.compiled.updates_at(snapshot.position.step))


@lru_cache(maxsize=1)
def _writer(record: RunRecord, updates: int) -> TextGenerator:
    return TextGenerator(record.compiled, record.weights(record.compiled.step_at(updates)))


class Samples:
    """Each is written with the same random numbers, from the checkpoint nearest to its stage."""

    def __init__(self) -> None:
        self._written = WeakKeyDictionary[RunId, dict[float, Sample]]()
        self._now: tuple[TextGenerator, Sample] | None = None

    def until(self, snapshot: Snapshot, with_now: bool) -> list[Sample]:
        record, compiled = snapshot.record, snapshot.compiled
        written, updates = (
            self._written.setdefault(record.id, {}),
            compiled.updates_at(snapshot.position.step),
        )
        now, samples = updates / compiled.per_epoch, {}
        for stage in (stage for stage in _STAGES if stage <= now):
            if stage not in written:
                goal = stage * compiled.per_epoch
                states = record.checkpoints(updates)
                state = min(states, key=lambda state: abs(state.updates - goal))
                weights = state.values[0].copy()
                weights[[*record.in_force(compiled.step_at(state.updates)).cut]] = 0
                written[stage] = _sample(
                    TextGenerator(compiled, weights), state.updates / compiled.per_epoch
                )
            samples[round(written[stage].epochs, 1)] = written[stage]
        if with_now:
            if not self._now or self._now[0] is not writer_at(snapshot):
                self._now = writer_at(snapshot), _sample(writer_at(snapshot), now)
            samples[round(now, 1)] = self._now[1]
        return [samples[epochs] for epochs in sorted(samples) if epochs <= round(now, 1)]


def _sample(writer: TextGenerator, epochs: float) -> Sample:
    text, start = writer.compiled.project.data.text, writer.question(0)
    length = (
        writer.compiled.architecture.sequence_length - len(start) if start else _LENGTH[writer.by]
    )
    numbers = writer.write(start, length, USUAL_TEMPERATURE, 0)
    if text and text.is_list and 0 in numbers[1:]:
        # Whole items only.
        numbers = numbers[: len(numbers) - numbers[::-1].index(0)]
    return Sample(epochs, writer.spelled(numbers), writer.copied(numbers).tolist())
