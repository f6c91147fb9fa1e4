"""Every number of one batch, copied from the engine as it replays that batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.split import UNUSED
from neurosim.data.table import Rows, Words
from neurosim.engine.arithmetic import Array, within_range
from neurosim.engine.evaluation import evaluate
from neurosim.engine.layers import Layer
from neurosim.engine.layers.attention import SHARE
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.network import Network
from neurosim.engine.settings import Training
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject


class LayerTrace(NamedTuple):
    """Each has a row a unit, or an input, and a column an example."""

    input: Array
    sum: Array
    output: Array
    # Dropout's factors, and the outputs that the next layer gets.
    keep: Array | None
    passed: Array
    error: Array
    slope: Array
    delta: Array
    inner: dict[InnerValue, Array]


class Update(NamedTuple):
    """Each array is flat, with a place a weight."""

    # How many updates there have been, with this one.
    number: int
    # The gradient summed over the batch; and `g`, its share with the penalties.
    total: Array
    g: Array
    change: Array
    after: Array
    memory_before: Array
    memory_after: Array
    fixed: Array
    # The rate after any schedule, and what clipping multiplied the gradient by.
    rate: float
    clipped: float


@dataclass(frozen=True, eq=False)
class Trace:
    compiled: CompiledProject
    training: Training
    # The weights that the batch met.
    before: Array
    cut: frozenset[int]
    layers: list[LayerTrace]
    input_keep: Array | None = None
    # Each example's place among the problem's examples, and what its outputs should be.
    places: Array | None = None
    target: Array | None = None
    # A row a head.
    losses: Array | None = None
    # A mere prediction has no update.
    update: Update | None = None
    typed: Rows | None = None
    # Of sequences: each example's positions, without padding; and each one's share of the loss.
    lengths: Sequence[int] = ()
    shares: Array | None = None

    @property
    def words(self) -> Words:
        """What `cells` stand for."""
        return (self.typed or self.compiled.project.data.rows).words

    def texts(self, example: int) -> list[str]:
        """An example's sentences."""
        data = self.compiled.project.data
        cells = ((k, self.cells[example, k]) for k in map(data.columns.index, data.sentences))
        return [self.words[column][int(cell)] for column, cell in cells if cell == cell]

    def attention(self, layer: int, example: int) -> Array:
        """A layer's shares, as [head, query, key]. Padding has zeros."""
        inner, length = self.layers[layer].inner, self.compiled.architecture.sequence_length
        by_key = np.array([inner[SHARE._replace(key=key)][:, example] for key in range(length)])
        shares = np.moveaxis(by_key.reshape(length, -1, length), 0, -1)
        shares[:, self.lengths[example] :] = 0
        return shares

    def tokens(self, example: int) -> list[int]:
        return [*map(int, self.layers[0].input[: self.lengths[example], example])]

    @property
    def size(self) -> int:
        return int(self.layers[0].sum.shape[1])

    @cached_property
    def cells(self) -> Array:
        """Each example's cells, as the table of data has them."""
        if self.typed:
            return self.typed.values
        assert self.places is not None, "A generated example has no cells."
        rows = self.compiled.examples.rows[self.places]
        return np.asarray(self.compiled.project.data.rows.values[rows])

    def loss(self, example: int) -> Any:
        assert self.losses is not None
        return sum(self.losses[:, example])

    def delta(self, layer: int) -> Array:
        """A perceptron's delta is output − target, whichever way it updates its weights."""
        values = self.layers[layer]
        return values.error if self.training.rule == "perceptron" else values.delta

    def weights_after(self, example: int) -> Array:
        """The weights move only with a batch's last example."""
        return self.update.after if self.update and example == self.size - 1 else self.before


def trace_of(run: Run, updates: int) -> Trace:
    """The batch that is learned after this many updates."""
    small = time_estimates.update_numbers(run.compiled.architecture, run.compiled.batch) < 20_000
    return (_many_traces if small else _few_traces)(run, updates)


def prediction_trace(run: Run, step: int, example: int | Array | Rows) -> Trace:
    """An example, given by its place or its cells, through the network as it is at a step."""
    compiled, weights = run.compiled, run.weights(step)
    in_force = run.reader.take_changes()
    if isinstance(example, int):
        places, cells, inputs = np.array([example]), None, compiled.inputs[example, None]
    else:
        words = compiled.project.data.rows.words
        places, cells = (
            None,
            example if isinstance(example, Rows) else Rows(example[None].copy(), words),
        )
        inputs = compiled.encoder.encode(cells.values, compiled.architecture.dtype, cells.words)
    network = evaluate(compiled.architecture, weights, inputs)
    has_target = isinstance(example, int) and example < compiled.examples.span(UNUSED).start
    target = compiled.target_values[places].T if has_target else None
    return Trace(
        compiled,
        in_force.training,
        weights,
        frozenset(in_force.cut),
        _copy_layers([network]),
        places=places,
        losses=None if target is None else _losses([network], target),
        typed=cells,
        **_aims([network], target),
    )


def _replay(run: Run, updates: int) -> Trace:
    compiled, player = run.compiled, run.reader
    trainer = player.trainer
    before = run.weights(compiled.step_at(updates))
    in_force, start = player.take_changes(), trainer.save()
    player.advance(updates + 1)
    networks, batch, optimizer_state = trainer.networks, trainer.batch, trainer.optimizer_state
    if optimizer_state.is_plain:
        batch_scale = trainer.batch_scale(batch.target.shape[1])
        optimizer_state.compute_gradient(trainer.gradient_sum, batch_scale)
    places = None
    if not trainer.loader.generates_examples:
        epoch, first = divmod(compiled.step_at(updates), compiled.training_count)
        places = trainer.loader.order(epoch)[first : first + compiled.batch]
    movable = trainer.movable
    update = Update(
        updates + 1,
        trainer.gradient_sum.copy(),
        optimizer_state.gradient.copy(),
        optimizer_state.change.copy(),
        trainer.effective_weights.copy(),
        start.values[1:],
        trainer.values[1:].copy(),
        np.zeros(len(before), bool) if movable is None else movable == 0,
        in_force.training.rate_at((updates + 1) / compiled.per_epoch),
        float(optimizer_state.clip_factor),
    )
    return Trace(
        compiled,
        in_force.training,
        before,
        frozenset(in_force.cut),
        _copy_layers(networks),
        batch.keep[-1].copy() if -1 in batch.keep else None,
        places,
        losses=_losses(networks, batch.target),
        update=update,
        **_aims(networks, batch.target.copy()),
    )


def _aims(networks: list[Network], target: Array | None) -> dict[str, Any]:
    """A trace's `target`, with a row for each output unit; and its `lengths` and `shares`."""
    architecture = networks[0].architecture
    if not architecture.sequence_length:
        return {"target": target}
    lengths = [int(n) for network in networks for n in network.inputs.present.sum(axis=0)]
    if target is None or not architecture.answers_each_position:
        return {"target": target, "lengths": lengths}
    values, shares = (k.reshape(-1, len(lengths)) for k in networks[0].by_position(target))
    return {"target": values, "lengths": lengths, "shares": shares}


def _losses(networks: list[Network], target: Array) -> Array:
    """Each of the networks took some of the examples, in order."""
    parts = np.split(target, [networks[0].examples], axis=-1)
    with np.errstate(all="ignore"):
        return np.hstack([np.array(k.losses(t)) for k, t in zip(networks, parts, strict=False)])


def _copy_layers(networks: list[Network]) -> list[LayerTrace]:
    return [_joined(layers) for layers in zip(*(k.layers for k in networks), strict=True)]


def _joined(parts: Sequence[Layer]) -> LayerTrace:
    def copy(values: Callable[[Layer], Any]) -> Array:
        return np.concatenate([part.by_example(values(part)) for part in parts], axis=-1)

    inner = {part: part.reveal() for part in parts}
    # A sequence has a row of ones for each position, and one is enough.
    read = sum(map(math.prod, parts[0].spec.input_shapes)) + 1
    output, is_dropped = copy(lambda k: k.output), parts[0].keep is not None
    return LayerTrace(
        copy(lambda k: k.input)[:read],
        copy(lambda k: within_range(k.sum) if k.sum.dtype == object else k.sum),
        output,
        copy(lambda k: k.keep) if is_dropped else None,
        copy(lambda k: k.passed) if is_dropped else output,
        copy(lambda k: k.error),
        copy(lambda k: k.slope),
        copy(lambda k: k.delta),
        {
            each: np.hstack([k.by_example(inner[k][each]) for k in parts])
            for each in inner[parts[0]]
        },
    )


_many_traces = lru_cache(maxsize=64)(_replay)
_few_traces = lru_cache(maxsize=3)(_replay)
