"""A batch's trace with NaN in place of every number that the user has not yet stepped to.

The engine works out a whole batch at once, so a trace holds the answer to whatever a lesson asks
about that batch. While such a question is open, the views get this copy instead.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.layer import InnerValue
from neurosim.lab.runs.stages import Phase, Stage
from neurosim.lab.runs.trace import LayerTrace, Trace, Update


def partial_trace(trace: Trace, column: int, reached: Iterable[Stage]) -> Trace:
    """Return the trace as far as these stages of the example in one of its columns.

    Earlier examples stay whole. So do the inputs, the targets and the weights that the batch met.
    The trace may be that of a mere prediction, which has no update and perhaps no losses.
    """
    mask = _Mask(trace, column, reached)
    losses = trace.losses
    if losses is not None:
        losses = mask.rows(losses, np.full(len(losses), mask.has_loss))
    return replace(
        trace,
        layers=[mask.layer(index) for index in range(len(trace.layers))],
        losses=losses,
        update=mask.update(trace.update) if trace.update else None,
        first_unknown_loss=column + 1 if mask.has_loss else column,
    )


def unreached_trace(trace: Trace) -> Trace:
    """Return the trace of a batch that is still to come, where even the weights are unknown."""
    trace = partial_trace(trace, column=0, reached=())
    assert trace.update
    memory = np.full(trace.update.memory_before.shape, np.nan)
    return replace(
        trace,
        before=np.full(trace.before.shape, np.nan),
        update=trace.update._replace(memory_before=memory),
    )


class _Mask:
    """Knows which units each phase has reached, and blanks out the numbers of the others."""

    def __init__(self, trace: Trace, column: int, reached: Iterable[Stage]) -> None:
        self._trace = trace
        self._architecture = trace.compiled.architecture
        self._column = column
        self._reached: dict[tuple[Phase, int, str], list[int]] = {}
        for stage in reached:
            self._reached.setdefault((stage.phase, stage.layer, stage.part), []).append(stage.unit)
        self.has_loss = any(phase == "loss" for phase, _, _ in self._reached)

    def rows(self, values: Array, is_known: Array) -> Array:
        """Blank out the example's unknown rows, and all later examples, of [row, example]."""
        values = values.copy()
        values[~is_known, self._column] = np.nan
        values[:, self._column + 1 :] = np.nan
        return values

    def layer(self, index: int) -> LayerTrace:
        values = self._trace.layers[index]
        has_sum = self._is_reached("predict", index, "sum")
        has_output = self._is_reached("predict", index, "output")
        has_delta = self._is_reached("backward", index, "")
        if self._trace.compiled.is_perceptron_or_adaline:
            # The perceptron and ADALINE have no backward phase: their error comes with the loss.
            has_delta[:] = self.has_loss
        return values._replace(
            input=self._input(index),
            sum=self.rows(values.sum, has_sum),
            output=self.rows(values.output, has_output),
            passed=self.rows(values.passed, has_output),
            error=self.rows(values.error, has_delta),
            slope=self.rows(values.slope, has_delta),
            delta=self.rows(values.delta, has_delta),
            inner=self._inner(index),
        )

    def update(self, update: Update) -> Update:
        is_known = np.zeros(self._architecture.parameter_count, bool)
        for layer, matrix in enumerate(self._architecture.matrices(is_known)):
            matrix[:, self._units("update", layer, "")] = True

        def known(values: Array) -> Array:
            return np.where(is_known, values, np.nan)

        return update._replace(
            gradient_sum=known(update.gradient_sum),
            gradient=known(update.gradient),
            change=known(update.change),
            after=known(update.after),
            memory_after=known(update.memory_after),
        )

    def _units(self, phase: Phase, layer: int, part: str) -> list[int]:
        """Return the units for which this part of a phase is done."""
        units = self._reached.get((phase, layer, part), [])
        if part in ("sum", "output"):
            # Most units get their sum and their output in one stage.
            return units + self._reached.get((phase, layer, ""), [])
        return units

    def _is_reached(self, phase: Phase, layer: int, part: str) -> Array:
        is_reached = np.zeros(self._architecture.specs[layer].units, bool)
        is_reached[self._units(phase, layer, part)] = True
        return is_reached

    def _input(self, layer: int) -> Array:
        """Blank out what a layer reads from earlier layers, whose rows stand one under another."""
        spec = self._architecture.specs[layer]
        values = self._trace.layers[layer].input.copy()
        start = 0
        for source, shape in zip(spec.sources, spec.input_shapes, strict=True):
            rows = slice(start, start + math.prod(shape))
            if source != INPUTS:
                values[rows] = self.rows(
                    values[rows], self._is_reached("predict", source, "output")
                )
            start = rows.stop
        return values

    def _inner(self, layer: int) -> dict[InnerValue, Array]:
        spec = self._architecture.specs[layer]
        blanked = {}
        # Attention has an inner value for each key. They share their rows, which are found once.
        known_rows: dict[InnerValue, Array] = {}
        for inner, values in self._trace.layers[layer].inner.items():
            kind = inner._replace(key=None)
            if kind not in known_rows:
                phase: Phase = "backward" if inner.is_backward else "predict"
                known_rows[kind] = np.zeros(len(values), bool)
                for unit in self._units(phase, layer, "inner" if inner.is_apart else "sum"):
                    if spec.holder(inner, unit) == unit:
                        known_rows[kind][spec.inner_row(inner, unit)] = True
            blanked[inner] = self.rows(values, known_rows[kind])
        return blanked
