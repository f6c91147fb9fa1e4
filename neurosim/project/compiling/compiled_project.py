"""A project checked and made ready for the engine: its shape, its start and its examples."""

import dataclasses
from copy import copy
from functools import cached_property, lru_cache
from itertools import pairwise, product

import numpy as np

from neurosim.data.base import Data
from neurosim.data.checks import BadKey
from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING, UNUSED
from neurosim.data.targets import Target, fit_targets
from neurosim.engine.activations import ACTIVATIONS, JUMPS
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, any_typed, convert
from neurosim.engine.batches import TrainingSetup, shuffled
from neurosim.engine.example_sources import Augment, AugmentedSource, ExampleSource, TableSource
from neurosim.engine.initialisation import draw
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.seeded_random import SeededRandom
from neurosim.language import tr
from neurosim.project.compiling import checks, layer_specs
from neurosim.project.schema.document import MidRunChange, Project
from neurosim.project.schema.network import NetworkConfig

# Up to here a person could check the numbers, and float32 would be no faster.
FLOAT64_WEIGHTS = 1000
# So few sequences are an exercise too, however many weights a transformer needs for them.
FLOAT64_SEQUENCES = 64
# A perceptron up to this size runs on exact fractions.
EXACT_WEIGHTS, EXACT_ROWS = 40, 200


class CompiledProject:
    """Making one raises InputError for a project that cannot run, naming the key at fault."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._deciding: CompiledProject | None = None
        project.data.check()
        layer_specs.check_wiring(project.network.layers)
        checks.check_rule(project)
        self.examples = examples_of(project.data)
        self.encoder = self.examples.encoder
        self.training_count = self.examples.counts[TRAINING]
        self.batch = min(project.training.batch, self.training_count)
        self.per_epoch = -(-self.training_count // self.batch)
        self.targets = targets_of(project)
        outputs = sum(target.units for target in self.targets)
        planned = layer_specs.specs_of(project, len(self.encoder.names), outputs)
        layer_specs.check_numbers(project.network.layers, planned)
        dtype = self._arithmetic(weights := sum(spec.parameter_count for spec in planned))
        self.architecture = Architecture(
            planned,
            self._heads(),
            project.conventions,
            dtype,
            weights <= FLOAT64_WEIGHTS and self._typed(),
            bool(project.data.target_tokens and self.targets[0].places),
        )
        layer_specs.check_outputs(self.architecture)
        checks.check_batch(self.architecture, self.batch)
        self.inputs = self.examples.inputs(dtype)
        # What the outputs should be. A row with no target is in no set, and is never read.
        self.target_values = (
            self._wanted_by_position() if self.targets[0].places else self._wanted()
        )

    def _wanted(self) -> Array:
        data, used = self.project.data, self.examples.sets != UNUSED
        cells = self.encoder.filled(data.rows.values) if data.autoencode else data.rows.values
        # Only a sequence can be in a set although it lacks some of its targets.
        has_gap = used & np.isnan(cells[:, data.places(data.targets)]).any(axis=1)
        if has_gap.any():
            row = int(has_gap.argmax()) + 1
            raise BadKey("data.rows", tr("Row {row} lacks one of its targets.", row=row))
        wanted = np.hstack([target.encode(cells) for target in self.targets])
        checks.check_targets(self.architecture, self.targets, wanted[used])
        return convert(np.nan_to_num(wanted[self.examples.rows]), self.architecture.dtype)

    def _wanted_by_position(self) -> Array:
        wanted = _with_shares(self.project.data, (*self.targets,), self.architecture.dtype)
        if not self.architecture.heads[0].is_numbered:
            length = self.architecture.sequence_length
            known = np.where(
                np.tile(wanted[:, -length:], self.architecture.specs[-1].columns),
                wanted[:, :-length],
                np.nan,
            )
            checks.check_targets(self.architecture, self.targets, known)
        return wanted

    def length_at(self, step: int) -> int:
        """The positions, without padding, of the example that follows so many others."""
        if not self.architecture.sequence_length:
            return 0
        (epoch, seen), training = divmod(step, self.training_count), self.project.training
        place = (
            _order(training.seed, epoch, self.training_count)[seen] if training.shuffle else seen
        )
        return int(self.inputs[place, -1])

    @cached_property
    def start(self) -> Array:
        """The flat vector with which a run begins: each layer's weights, and then any state."""
        specs = self.architecture.specs
        weights = [self._matrix(index, spec).ravel() for index, spec in enumerate(specs)]
        return np.concatenate([*weights, self.architecture.initial_state])

    @cached_property
    def training_table(self) -> TableSource:
        """The training rows' inputs and targets, before any augmentation."""
        count = self.training_count
        return TableSource(self.inputs[:count], self.target_values[:count])

    @cached_property
    def augment(self) -> Augment | None:
        """What alters the training inputs in each epoch, if anything does."""
        return self.encoder.augmenter()

    @cached_property
    def source(self) -> ExampleSource:
        """Where its runs draw their training examples from."""
        if self.augment:
            return AugmentedSource(self.training_table, self.augment)
        return self.training_table

    @cached_property
    def training_setup(self) -> TrainingSetup:
        """What the engine's `Trainer` needs besides the architecture and the start."""
        network = self.project.network
        dropout = (network.input_dropout, *(layer.dropout for layer in network.layers[:-1]))
        return TrainingSetup(self.source, self.project.training, dropout)

    @property
    def is_neuron(self) -> bool:
        return self.architecture.sizes[1:] == (1,) and not self.architecture.sequence_length

    @property
    def is_pencil_sized(self) -> bool:
        """An epoch is short enough to follow example by example."""
        return self.training_count <= 8

    @property
    def has_step_rule(self) -> bool:
        """It is a perceptron or an ADALINE."""
        return self.project.training.rule != "backprop"

    @property
    def takes_threshold(self) -> bool:
        """Its one answer is a probability for each of two classes."""
        (target, *others), is_whole = self.targets, not self.architecture.answers_each_position
        is_chance = target.activation in ("sigmoid", "softmax") and target.levels == (0, 1)
        return is_chance and is_whole and not others and len(target.classes) == 2

    def deciding_at(self, threshold: float) -> "CompiledProject":
        """The same, but for where it parts two classes."""
        if threshold == 0.5 or not self.takes_threshold:
            return self
        if not self._deciding or self._deciding.architecture.heads[0].cutoff != threshold:
            self._deciding, head = (
                None,
                dataclasses.replace(self.architecture.heads[0], cutoff=threshold),
            )
            self._deciding = copy(self)
            self._deciding.architecture = dataclasses.replace(self.architecture, heads=(head,))
        return self._deciding

    @cached_property
    def switches(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        return switches_of(self.project.network, self.architecture)

    @property
    def first_change(self) -> MidRunChange:
        """The settings with which a run begins."""
        return MidRunChange(0, self.project.training, *self.switches)

    def target_of(self, unit: int) -> Target:
        """The one that an output unit answers for."""
        return self.targets[self.architecture.heads.index(self.architecture.head(unit))]

    def updates_at(self, step: int) -> int:
        """How many batches have been learned once this many examples have been seen."""
        epoch, seen = divmod(step, self.training_count)
        return epoch * self.per_epoch + seen // self.batch

    def step_at(self, updates: int) -> int:
        epoch, batches = divmod(updates, self.per_epoch)
        return epoch * self.training_count + batches * self.batch

    def _matrix(self, index: int, spec: LayerSpec) -> Array:
        layer = self.project.network.layers[index]
        if layer.weights is None:
            matrix = fresh_weights(self.project, spec, index)
        else:
            biases = spec.initial_weights(lambda rows, columns: np.zeros((rows + 1, columns)))[
                spec.bias_row :
            ]
            matrix = np.vstack([spec.from_file(layer.weights.array), biases])
        if layer.biases is not None:
            matrix = np.vstack([matrix[:-1], layer.biases.array])
        return matrix

    def _heads(self) -> tuple[OutputHead, ...]:
        edges = np.cumsum([0, *(target.units for target in self.targets)]).tolist()
        return tuple(
            OutputHead(
                first,
                stop - first,
                target.activation,
                self._loss(target),
                target.levels,
                len(target.places) or 1,
                target.is_numbered,
            )
            for target, (first, stop) in zip(self.targets, pairwise(edges), strict=True)
        )

    def _loss(self, target: Target) -> str:
        training = self.project.training
        if self.has_step_rule:
            return training.rule
        return (
            "squared"
            if training.loss == "squared"
            else LOG_LOSSES.get(target.activation, "squared")
        )

    def _arithmetic(self, weights: int) -> str:
        project, training = self.project, self.project.training
        if (
            training.rule == "perceptron"
            and training.is_plain
            and not project.network.input_dropout
            and not project.data.scale
            and not self.encoder.augmenter()
            and weights <= EXACT_WEIGHTS
            and self.training_count <= EXACT_ROWS
        ):
            return "object"
        steps = any(name in JUMPS for layer in project.network.layers for name in layer.activations)
        is_few = project.data.sequence and self.training_count <= FLOAT64_SEQUENCES
        return "float64" if steps or is_few or weights <= FLOAT64_WEIGHTS else "float32"

    def _typed(self) -> bool:
        return any(
            (layer.is_window or any(k != "auto" and ACTIVATIONS[k].kink for k in layer.activations))
            and layer.weights is not None
            and any_typed(layer.weights.array)
            for layer in self.project.network.layers
        )


def targets_of(project: Project) -> list[Target]:
    data, examples = project.data, examples_of(project.data)
    each_position = bool(data.sequence) and not project.network.summarises
    if each_position and len(data.targets) % data.positions:
        cause = tr(
            "The last layer gives {n} positions, and each needs its targets. "
            "For one answer, put a summary before it.",
            n=data.sequence,
        )
        raise BadKey("data.targets", cause)
    rows = examples.rows[examples.span(TRAINING)]
    return fit_targets(data, project.network.output, rows, each_position)


@lru_cache(maxsize=2)
def _with_shares(data: Data, targets: tuple[Target, ...], dtype: str) -> Array:
    """Each position's targets; then its share of the loss, which is 0 if it has none."""
    examples, length = examples_of(data), len(targets[0].places)
    cells = data.rows.values[examples.rows]
    is_scored = np.arange(length) < examples.inputs(dtype)[:, -1:]
    for target in targets:
        is_scored &= ~np.isnan(cells[:, target.places]).any(axis=-1)
    shares = is_scored / is_scored.sum(axis=1, keepdims=True).clip(1).astype(dtype)
    return np.hstack([*(np.nan_to_num(k.encode(cells)) for k in targets), shares], dtype=dtype)


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, count: int) -> Array:
    return shuffled(SeededRandom(seed), epoch, count)


def fresh_weights(project: Project, spec: LayerSpec, key: int) -> Array:
    """A layer's weights when the project gives none. Copy them to change them."""
    start, seed = project.network.start, project.training.seed
    return spec.initial_weights(lambda *size: draw(start, spec.activation_of(0), *size, seed, key))


@lru_cache(maxsize=4)
def switches_of(
    network: NetworkConfig, architecture: Architecture
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The places of the frozen weights and of the cut, such as the outputs of a unit off."""
    frozen: set[int] = set()
    cut: set[int] = set()
    for index, (layer, spec) in enumerate(zip(network.layers, architecture.specs, strict=True)):
        frozen |= {
            architecture.index(index, source % spec.rows, unit) for source, unit in layer.frozen
        }
        cut |= {architecture.index(index, source % spec.rows, unit) for source, unit in layer.cut}
        if not layer.learns:
            frozen.update(range(*architecture.offsets[index : index + 2]))
        for off, reader in product(layer.off, architecture.readers(index)):
            above = architecture.specs[reader]
            links = product(above.rows_from(UnitAddress(index, off)), range(above.columns))
            cut |= {architecture.index(reader, *link) for link in links}
    return tuple(sorted(frozen)), tuple(sorted(cut))
