"""A project that has been checked and made ready for the engine.

Compiling encodes the examples, builds the `Architecture`, and works out the starting weights.
Progress is counted here in two ways: a *step* is one example seen, and an *update* is one batch
learned.
"""

import dataclasses
import math
from copy import copy
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING
from neurosim.data.targets import Target
from neurosim.engine.activations import ACTIVATIONS, JUMPS
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, any_typed
from neurosim.engine.batches import TrainingSetup, shuffled
from neurosim.engine.example_sources import Augment, AugmentedSource, ExampleSource, TableSource
from neurosim.engine.initialisation import draw
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.seeded_random import SeededRandom
from neurosim.project.compiling import checks, layer_specs
from neurosim.project.compiling.target_values import target_values_of, targets_of
from neurosim.project.schema.document import MidRunChange, Project
from neurosim.project.schema.network import NetworkConfig

# Up to this many weights a person could check the numbers, and float32 would be no faster.
FLOAT64_WEIGHTS = 1000
# So few sequences are an exercise too, however many weights a transformer needs for them.
FLOAT64_SEQUENCES = 64
# A perceptron up to this size runs on exact fractions.
EXACT_WEIGHTS = 40
EXACT_ROWS = 200


class CompiledProject:
    """All that a run needs from a project, worked out once.

    Making one raises InputError for a project that cannot run, and names the key at fault.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._latest_with_threshold: CompiledProject | None = None
        project.data.check()
        layer_specs.check_wiring(project.network.layers)
        checks.check_rule(project)

        self.examples = examples_of(project.data)
        self.encoder = self.examples.encoder
        self.training_count = self.examples.counts[TRAINING]
        # The number of examples in a batch, and of batches in an epoch.
        self.batch = min(project.training.batch, self.training_count)
        self.updates_per_epoch = math.ceil(self.training_count / self.batch)
        self.targets = targets_of(project)

        self.architecture = self._build_architecture()
        layer_specs.check_outputs(self.architecture)
        checks.check_batch(self.architecture, self.batch)

        # These have a row for each example, with the training set first.
        self.inputs = self.examples.inputs(self.architecture.dtype)
        self.target_values = target_values_of(project.data, self.targets, self.architecture)

    def length_at(self, step: int) -> int:
        """Return the length, without padding, of the example that follows `step` others.

        It is 0 if the examples are not sequences.
        """
        if not self.architecture.sequence_length:
            return 0
        training = self.project.training
        epoch, row = divmod(step, self.training_count)
        if training.shuffle:
            row = _shuffled_rows(training.seed, epoch, self.training_count)[row]
        # A sequence's length follows its inputs, in the last column.
        return int(self.inputs[row, -1])

    @cached_property
    def start(self) -> Array:
        """The flat vector with which a run begins: each layer's weights, and then any state."""
        specs = self.architecture.specs
        weights = [self._starting_matrix(index, spec).ravel() for index, spec in enumerate(specs)]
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
    def is_single_neuron(self) -> bool:
        """Whether the network is a single unit that reads its inputs all at once."""
        return self.architecture.sizes[1:] == (1,) and not self.architecture.sequence_length

    @property
    def is_pencil_sized(self) -> bool:
        """Whether an epoch is short enough to follow example by example."""
        return self.training_count <= 8

    @property
    def is_perceptron_or_adaline(self) -> bool:
        """Whether it learns as a perceptron or an ADALINE, rather than by backpropagation."""
        return self.project.training.rule != "backprop"

    @property
    def takes_threshold(self) -> bool:
        """Whether the network gives one answer, which is the probability of one of two classes."""
        if len(self.targets) > 1 or self.architecture.answers_each_position:
            return False
        target = self.targets[0]
        is_zero_or_one = target.no_yes_values == (0, 1)
        is_probability = target.activation in ("sigmoid", "softmax") and is_zero_or_one
        return is_probability and len(target.classes) == 2

    def with_threshold(self, threshold: float) -> "CompiledProject":
        """Return a copy that answers the second of two classes from this probability upwards.

        It returns itself if that would change nothing. The latest copy is kept for the next call.
        """
        if threshold == 0.5 or not self.takes_threshold:
            return self
        latest = self._latest_with_threshold
        if latest is None or latest.architecture.heads[0].cutoff != threshold:
            latest = copy(self)
            # Otherwise each copy would keep the one before it in memory.
            latest._latest_with_threshold = None
            head = dataclasses.replace(self.architecture.heads[0], cutoff=threshold)
            latest.architecture = dataclasses.replace(self.architecture, heads=(head,))
            self._latest_with_threshold = latest
        return latest

    @cached_property
    def switches(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The indices in the flat vector of the frozen weights, and those of the cut ones."""
        return switches_of(self.project.network, self.architecture)

    @property
    def first_change(self) -> MidRunChange:
        """The settings with which a run begins."""
        frozen, cut = self.switches
        return MidRunChange(updates_done=0, training=self.project.training, frozen=frozen, cut=cut)

    def target_of(self, unit: int) -> Target:
        """Return the target that an output unit predicts."""
        return self.targets[self.architecture.heads.index(self.architecture.head(unit))]

    def updates_at(self, step: int) -> int:
        """Return how many batches have been learned once this many examples have been seen."""
        epoch, seen = divmod(step, self.training_count)
        return epoch * self.updates_per_epoch + seen // self.batch

    def step_at(self, updates: int) -> int:
        """Return how many examples have been seen once this many batches have been learned."""
        epoch, batches = divmod(updates, self.updates_per_epoch)
        return epoch * self.training_count + batches * self.batch

    def _starting_matrix(self, index: int, spec: LayerSpec) -> Array:
        """Return a layer's weights above its biases: as the project gives them, or else drawn."""
        layer = self.project.network.layers[index]
        if layer.weights is None:
            matrix = fresh_weights(self.project, spec, index)
        else:
            # The biases are then 0, unless the kind starts some otherwise, as an LSTM does.
            undrawn = spec.initial_weights(lambda rows, columns: np.zeros((rows + 1, columns)))
            matrix = np.vstack([spec.from_file(layer.weights.array), undrawn[spec.bias_row :]])
        if layer.biases is not None:
            matrix = np.vstack([matrix[:-1], layer.biases.array])
        return matrix

    def _build_architecture(self) -> Architecture:
        project = self.project
        output_count = sum(target.units for target in self.targets)
        specs = layer_specs.specs_of(project, self.encoder.input_count, output_count)
        layer_specs.check_numbers(project.network.layers, specs)
        weight_count = sum(spec.parameter_count for spec in specs)
        return Architecture(
            specs=specs,
            heads=self._heads(),
            conventions=project.conventions,
            dtype=self._choose_dtype(weight_count),
            has_typed_weights=weight_count <= FLOAT64_WEIGHTS
            and self._has_typed_weights_at_a_kink(),
            counts_positions=bool(project.data.target_tokens and self.targets[0].position_columns),
        )

    def _heads(self) -> tuple[OutputHead, ...]:
        """Return a head for each target. Their units follow one another in the last layer."""
        heads = []
        first_unit = 0
        for target in self.targets:
            head = OutputHead(
                first=first_unit,
                units=target.units,
                activation=target.activation,
                loss=self._loss_name(target),
                no_yes_values=target.no_yes_values,
                positions=len(target.position_columns) or 1,
                is_numbered=target.is_numbered,
            )
            heads.append(head)
            first_unit += head.units
        return tuple(heads)

    def _loss_name(self, target: Target) -> str:
        training = self.project.training
        if self.is_perceptron_or_adaline:
            return training.rule
        if training.loss == "squared":
            return "squared"
        return LOG_LOSSES.get(target.activation, "squared")

    def _choose_dtype(self, weight_count: int) -> str:
        """Return "object" for exact fractions, or else "float64" or "float32"."""
        project = self.project
        if (
            project.training.rule == "perceptron"
            and project.training.is_plain_descent
            and not project.network.input_dropout
            and not project.data.scale
            and not self.encoder.augmenter()
            and weight_count <= EXACT_WEIGHTS
            and self.training_count <= EXACT_ROWS
        ):
            return "object"
        layers = project.network.layers
        has_step = any(name in JUMPS for layer in layers for name in layer.activations)
        has_few_sequences = project.data.sequence and self.training_count <= FLOAT64_SEQUENCES
        if has_step or has_few_sequences or weight_count <= FLOAT64_WEIGHTS:
            return "float64"
        return "float32"

    def _has_typed_weights_at_a_kink(self) -> bool:
        """Return whether weights typed by hand could make a sum fall exactly on a kink or a tie."""
        for layer in self.project.network.layers:
            if layer.weights is None:
                continue
            has_kink = any(name != "auto" and ACTIVATIONS[name].kink for name in layer.activations)
            if (layer.is_window or has_kink) and any_typed(layer.weights.array):
                return True
        return False


@lru_cache(maxsize=2)
def _shuffled_rows(seed: int, epoch: int, count: int) -> Array:
    return shuffled(SeededRandom(seed), epoch, count)


def fresh_weights(project: Project, spec: LayerSpec, key: int) -> Array:
    """Return a layer's weights and biases as drawn from the seed. Copy them to change them.

    Each `key` gives other numbers. At the start of a run it is the layer's index.
    """

    def draw_weights(inputs: int, units: int) -> Array:
        activation = spec.activation_of(0)
        return draw(project.network.start, activation, inputs, units, project.training.seed, key)

    return spec.initial_weights(draw_weights)


@lru_cache(maxsize=4)
def switches_of(
    network: NetworkConfig, architecture: Architecture
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the indices in the flat vector of the frozen weights, and those of the cut ones.

    A layer that does not learn has all its weights frozen. A unit that is switched off has all its
    outgoing connections cut.
    """
    frozen: set[int] = set()
    cut: set[int] = set()
    for index, (layer, spec) in enumerate(zip(network.layers, architecture.specs, strict=True)):
        # The remainder turns the bias's source, −1, into the last row.
        for source, unit in layer.frozen:
            frozen.add(architecture.index(index, source % spec.rows, unit))
        for source, unit in layer.cut:
            cut.add(architecture.index(index, source % spec.rows, unit))
        if not layer.learns:
            frozen.update(range(architecture.offsets[index], architecture.offsets[index + 1]))
        for off_unit, reader in product(layer.off, architecture.readers(index)):
            reader_spec = architecture.specs[reader]
            rows = reader_spec.rows_from(UnitAddress(index, off_unit))
            for row, column in product(rows, range(reader_spec.columns)):
                cut.add(architecture.index(reader, row, column))
    return tuple(sorted(frozen)), tuple(sorted(cut))
