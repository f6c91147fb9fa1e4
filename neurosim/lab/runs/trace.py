"""Every number of one batch, copied from the engine as it replays that batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.rows import Rows, Words
from neurosim.data.split import UNUSED
from neurosim.engine.arithmetic import Array, within_range
from neurosim.engine.evaluation import evaluate
from neurosim.engine.layers import INPUTS, Layer, LayerSpec
from neurosim.engine.layers.attention import SHARE
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.network import Network
from neurosim.engine.settings import Training
from neurosim.engine.trainer import Trainer, TrainerState
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject

# Many traces are cached if each has fewer numbers than this, and otherwise only a few.
_SMALL_TRACE_NUMBERS = 20_000


class LayerTrace(NamedTuple):
    """One layer's values for a batch. Each array is [unit, example], or [input, example]."""

    input: Array
    sum: Array
    output: Array
    # What dropout multiplied each output by, if it is on, and what the next layer gets.
    dropout_factors: Array | None
    passed: Array
    # ∂loss/∂output, ∂output/∂sum and ∂loss/∂sum.
    error: Array
    slope: Array
    delta: Array
    # The values on the way to the sums, such as gates and queries.
    inner: dict[InnerValue, Array]


class Update(NamedTuple):
    """How one batch moved the weights. Each array is laid out as the flat parameters are."""

    # How many updates there have been, with this one.
    number: int
    # The gradient summed over the batch; and the same after averaging, clipping and penalties.
    gradient_sum: Array
    gradient: Array
    change: Array
    after: Array
    # These have a row for each vector that the optimizer remembers.
    memory_before: Array
    memory_after: Array
    # Whether each parameter was kept from moving.
    fixed: Array
    # The rate after any schedule, and what clipping multiplied the gradient by.
    rate: float
    clip_factor: float


@dataclass(frozen=True, eq=False)
class Trace:
    """The values of every layer for a batch that was learned, or for one example predicted."""

    compiled: CompiledProject
    training: Training
    # The weights that the batch met, and the indices of those that were cut.
    before: Array
    cut: frozenset[int]
    layers: list[LayerTrace]
    # Dropout's factors for the inputs.
    input_dropout_factors: Array | None = None
    # Each example's index in `compiled.inputs`. An example that was typed or generated has none.
    places: Array | None = None
    # What the outputs should be, as [output unit, example].
    target: Array | None = None
    # Of shape [head, example].
    losses: Array | None = None
    # A mere prediction has no update.
    update: Update | None = None
    # The example's cells, if the user typed them.
    typed_cells: Rows | None = None
    # For sequences: each example's length without padding, and each position's share of its loss.
    lengths: Sequence[int] = ()
    shares: Array | None = None
    # Of a partial trace: the first example whose loss and misses are hidden.
    first_unknown_loss: int | None = None

    @property
    def size(self) -> int:
        """How many examples the batch has."""
        return int(self.layers[0].sum.shape[1])

    @cached_property
    def cells(self) -> Array:
        """The examples as the table of data has them, of shape [example, column]."""
        if self.typed_cells:
            return self.typed_cells.values
        assert self.places is not None, "A generated example has no cells."
        rows = self.compiled.examples.rows[self.places]
        return np.asarray(self.compiled.project.data.cells_in_rows(rows))

    @property
    def words(self) -> Words:
        """For each column, the texts that the codes in `cells` stand for."""
        return (self.typed_cells or self.compiled.project.data.rows).words

    def texts(self, example: int) -> list[str]:
        """Return an example's sentences, without those that are missing."""
        data = self.compiled.project.data
        texts = []
        for name in data.sentences:
            column = data.columns.index(name)
            code = self.cells[example, column]
            if not math.isnan(code):
                texts.append(self.words[column][int(code)])
        return texts

    def tokens(self, example: int) -> list[int]:
        """Return the numbers of an example's tokens, without padding."""
        return [int(token) for token in self.layers[0].input[: self.lengths[example], example]]

    def attention(self, layer: int, example: int) -> Array:
        """Return an attention layer's shares, as [head, query, key]. Padding has zeros."""
        inner = self.layers[layer].inner
        length = self.compiled.architecture.sequence_length
        by_key = np.array([inner[SHARE._replace(key=key)][:, example] for key in range(length)])
        shares = np.moveaxis(by_key.reshape(length, -1, length), 0, -1)
        shares[:, self.lengths[example] :] = 0
        return shares

    def loss(self, example: int) -> Any:
        """Return an example's loss over all heads, as a float or an exact fraction."""
        assert self.losses is not None
        return sum(self.losses[:, example])

    @property
    def has_update(self) -> bool:
        """Whether the batch was learned from, and not merely predicted."""
        return self.update is not None

    def miss(self, layer: int, unit: int, example: int) -> Any:
        """Return an output unit's target minus its output, or for ADALINE minus its sum."""
        assert self.target is not None
        if self.first_unknown_loss is not None and example >= self.first_unknown_loss:
            return math.nan
        values = self.layers[layer]
        guess = values.sum if self.training.rule == "adaline" else values.output
        return self.target[unit, example] - guess[unit, example]

    def delta(self, layer: int) -> Array:
        """Return a layer's deltas. A perceptron's are output − target, whichever its update."""
        values = self.layers[layer]
        return values.error if self.training.rule == "perceptron" else values.delta

    def weights_after(self, example: int) -> Array:
        """Return the weights once an example is done. They move only with a batch's last."""
        if self.update and example == self.size - 1:
            return self.update.after
        return self.before


def trace_of(run: Run, updates: int) -> Trace:
    """Return the trace of the batch that is learned after this many updates."""
    numbers = time_estimates.update_numbers(run.compiled.architecture, run.compiled.batch)
    if numbers < _SMALL_TRACE_NUMBERS:
        return _cached_small_trace(run, updates)
    return _cached_large_trace(run, updates)


def prediction_trace(run: Run, step: int, example: int | Array | Rows) -> Trace:
    """Return the trace of one example through the network as it is at a step, learning nothing.

    The example is given by its index in `compiled.inputs`, or by its cells.
    """
    compiled = run.compiled
    weights = run.weights(step)
    change = run.viewing_replayer.apply_change()
    places = typed = target = None
    if isinstance(example, int):
        places = np.array([example])
        inputs = compiled.inputs[example, None]
        if example < compiled.examples.span(UNUSED).start:
            target = compiled.target_values[places].T
    else:
        if isinstance(example, Rows):
            typed = example
        else:
            typed = Rows(example[None].copy(), compiled.project.data.rows.words)
        inputs = compiled.encoder.encode(typed.values, compiled.architecture.dtype, typed.words)
    networks = [evaluate(compiled.architecture, weights, inputs)]
    unit_targets, shares = _targets_and_shares(networks[0], target)
    return Trace(
        compiled=compiled,
        training=change.training,
        before=weights,
        cut=frozenset(change.cut),
        layers=_copy_layers(networks),
        places=places,
        target=unit_targets,
        losses=None if target is None else _losses(networks, target),
        typed_cells=typed,
        lengths=_sequence_lengths(networks),
        shares=shares,
    )


def _replay_batch(run: Run, updates: int) -> Trace:
    """Take the run's replayer to just before a batch, learn it, and copy what the engine holds."""
    compiled = run.compiled
    step = compiled.step_at(updates)
    trainer = run.viewing_replayer.trainer
    weights_before = run.weights(step)
    change = run.viewing_replayer.apply_change()
    state_before = trainer.save()

    run.viewing_replayer.advance_to(updates + 1)

    networks = trainer.networks
    batch = trainer.batch
    places = None
    if not trainer.loader.generates_examples:
        epoch, first = divmod(step, compiled.training_count)
        places = trainer.loader.order(epoch)[first : first + compiled.batch]
    unit_targets, shares = _targets_and_shares(networks[0], batch.target.copy())
    return Trace(
        compiled=compiled,
        training=change.training,
        before=weights_before,
        cut=frozenset(change.cut),
        layers=_copy_layers(networks),
        input_dropout_factors=batch.keep[INPUTS].copy() if INPUTS in batch.keep else None,
        places=places,
        target=unit_targets,
        losses=_losses(networks, batch.target),
        update=_copy_update(trainer, state_before, change.training),
        lengths=_sequence_lengths(networks),
        shares=shares,
    )


_cached_small_trace = lru_cache(maxsize=64)(_replay_batch)
_cached_large_trace = lru_cache(maxsize=3)(_replay_batch)


def _copy_update(trainer: Trainer, state_before: TrainerState, training: Training) -> Update:
    """Copy the numbers of the update that the trainer has just made."""
    optimizer_state = trainer.optimizer_state
    if optimizer_state.is_plain_descent:
        # Plain descent goes from the summed gradient to the change in one product, and so has
        # not worked out the gradient that is shown.
        batch_scale = trainer.batch_scale(trainer.batch.target.shape[1])
        optimizer_state.compute_gradient(trainer.gradient_sum, batch_scale)
    movable = trainer.movable
    return Update(
        number=trainer.updates,
        gradient_sum=trainer.gradient_sum.copy(),
        gradient=optimizer_state.gradient.copy(),
        change=optimizer_state.change.copy(),
        after=trainer.effective_weights.copy(),
        memory_before=state_before.values[1:],
        memory_after=trainer.values[1:].copy(),
        fixed=np.zeros(len(trainer.parameters), bool) if movable is None else movable == 0,
        rate=training.rate_at(trainer.updates / trainer.loader.batches_per_epoch),
        clip_factor=float(optimizer_state.clip_factor),
    )


def _targets_and_shares(
    network: Network, target: Array | None
) -> tuple[Array | None, Array | None]:
    """Return the targets as [output unit, example], and any shares as [position, example]."""
    if target is None or not network.architecture.answers_each_position:
        return target, None
    examples = target.shape[-1]
    values, shares = network.by_position(target)
    return values.reshape(-1, examples), shares.reshape(-1, examples)


def _losses(networks: list[Network], target: Array) -> Array:
    """Return the losses as [head, example], from one network or from two that split the batch."""
    parts = np.split(target, [networks[0].examples], axis=-1)
    with np.errstate(all="ignore"):
        losses = [network.losses(part) for network, part in zip(networks, parts, strict=False)]
    return np.hstack([np.array(by_head) for by_head in losses])


def _copy_layers(networks: list[Network]) -> list[LayerTrace]:
    by_layer = zip(*(network.layers for network in networks), strict=True)
    specs = networks[0].architecture.specs
    return [_copy_layer(spec, parts) for spec, parts in zip(specs, by_layer, strict=True)]


def _copy_layer(spec: LayerSpec, parts: Sequence[Layer]) -> LayerTrace:
    """Copy one layer's values, joining the parts of a batch that was split between networks."""

    def joined(values_of: Callable[[Layer], Any]) -> Array:
        return np.concatenate([part.by_example(values_of(part)) for part in parts], axis=-1)

    inner_by_part = [(part, part.reveal()) for part in parts]
    inner = {
        name: np.hstack([part.by_example(values[name]) for part, values in inner_by_part])
        for name in inner_by_part[0][1]
    }
    # A sequence has a row of ones for each position, and one is enough.
    input_rows = sum(map(math.prod, spec.input_shapes)) + 1
    output = joined(lambda part: part.output)
    has_dropout = parts[0].keep is not None
    is_exact = parts[0].sum.dtype == object
    return LayerTrace(
        input=joined(lambda part: part.input)[:input_rows],
        sum=joined(lambda part: within_range(part.sum) if is_exact else part.sum),
        output=output,
        dropout_factors=joined(lambda part: part.keep) if has_dropout else None,
        passed=joined(lambda part: part.passed) if has_dropout else output,
        error=joined(lambda part: part.error),
        slope=joined(lambda part: part.slope),
        delta=joined(lambda part: part.delta),
        inner=inner,
    )


def _sequence_lengths(networks: list[Network]) -> Sequence[int]:
    """Return each example's length without padding, or nothing if they are not sequences."""
    return [length for network in networks for length in network.inputs.lengths()]
