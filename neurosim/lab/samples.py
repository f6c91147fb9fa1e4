"""What a language model wrote at each stage of its training."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from neurosim.lab.moment import Moment
from neurosim.lab.run import Run
from neurosim.lab.writer import USUAL_TEMPERATURE, Writer

_LENGTH = {"letters": 38, "words": 9}
_STAGES = (0, 0.1, 1, 3, 10, 30, 100, 300, 1000)


class Sample(NamedTuple):
    epochs: float
    # Each token as it is written, and whether it lies in a stretch of the training text.
    pieces: Sequence[str]
    copied: Sequence[bool]


def writer_at(moment: Moment) -> Writer:
    return _writer(moment.run, moment.problem.updates_at(moment.position.step))


@lru_cache(maxsize=1)
def _writer(run: Run, updates: int) -> Writer:
    return Writer(run.problem, run.weights(run.problem.step_at(updates)))


class Samples:
    """Each is written with the same random numbers, from the checkpoint nearest to its stage."""

    def __init__(self) -> None:
        self._written = WeakKeyDictionary[Run, dict[float, Sample]]()
        self._now: tuple[Writer, Sample] | None = None

    def until(self, moment: Moment, with_now: bool) -> list[Sample]:
        run, problem = moment.run, moment.problem
        written, updates = (
            self._written.setdefault(run, {}),
            problem.updates_at(moment.position.step),
        )
        now, samples = updates / problem.per_epoch, {}
        for stage in (stage for stage in _STAGES if stage <= now):
            if stage not in written:
                goal = stage * problem.per_epoch
                states = (state for state in run.checkpoints.states if state.updates <= updates)
                state = min(states, key=lambda state: abs(state.updates - goal))
                weights = state.values[0].copy()
                weights[[*run.in_force(problem.step_at(state.updates)).cut]] = 0
                written[stage] = _sample(
                    Writer(problem, weights), state.updates / problem.per_epoch
                )
            samples[round(written[stage].epochs, 1)] = written[stage]
        if with_now:
            if not self._now or self._now[0] is not writer_at(moment):
                self._now = writer_at(moment), _sample(writer_at(moment), now)
            samples[round(now, 1)] = self._now[1]
        return [samples[epochs] for epochs in sorted(samples) if epochs <= round(now, 1)]


def _sample(writer: Writer, epochs: float) -> Sample:
    text, start = writer.problem.project.data.text, writer.question(0)
    length = writer.problem.shape.length - len(start) if start else _LENGTH[writer.by]
    numbers = writer.write(start, length, USUAL_TEMPERATURE, 0)
    if text and text.is_list and 0 in numbers[1:]:
        # Whole items only.
        numbers = numbers[: len(numbers) - numbers[::-1].index(0)]
    return Sample(epochs, writer.spelled(numbers), writer.copied(numbers).tolist())
