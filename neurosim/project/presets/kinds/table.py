"""The default networks for a table. The presets of the other kinds of data extend these."""

import math
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING
from neurosim.data.targets import fit_targets
from neurosim.engine.settings import Training
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.presets import recipes
from neurosim.project.presets.families import (
    ModelFamily,
    SequenceSize,
    SequenceStyle,
    sequence_layers,
)
from neurosim.project.presets.recipes import TrainingRecipe, two_digits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings
from neurosim.project.target_coding import is_truth_table, usual_output_activation

SEQUENCE_MODELS: tuple[ModelFamily, ...] = ("dense", "recurrent", "lstm", "transformer")


class _TableSize(NamedTuple):
    """The hidden units and the recipe for a table with fewer training rows than `rows`."""

    rows: float
    units: int
    recipe: TrainingRecipe


_SIZES = (
    _TableSize(300, units=16, recipe=recipes.TINY_TABLE),
    _TableSize(1000, units=32, recipe=recipes.SMALL_TABLE),
    _TableSize(3000, units=64, recipe=recipes.MEDIUM_TABLE),
    _TableSize(math.inf, units=128, recipe=recipes.LARGE_TABLE),
)


class TablePreset:
    """Chooses a network and its training for some data, looking only at the training rows."""

    # What a dense network is called for this kind of data, to be passed through `tr`.
    dense_title = tr_noop("Dense")
    style = SequenceStyle()

    def __init__(self, data: Data) -> None:
        self.data = data

    def models(self) -> tuple[ModelFamily, ...]:
        """Return the families of network that are worth offering."""
        generator = GENERATORS.get(self.data.recipe.name) if self.data.recipe else None
        is_puzzle = generator is not None and generator.family == "sequence"
        return SEQUENCE_MODELS if self.data.sequence or is_puzzle else ("dense",)

    def usual_model(self) -> ModelFamily:
        """Return the family that the data gets unless the user chooses another."""
        return "recurrent" if self.data.sequence else "dense"

    def project(self, model: ModelFamily) -> Project:
        """Return a project with a network of this family, which can read the data as it is."""
        if model == "convolution":
            return self.convolutional_project()
        return self._sequence_project(model) if self.data.sequence else self.dense_project()

    def convolutional_project(self) -> Project:
        raise InputError(tr("A convolution needs pictures."))

    @cached_property
    def rows(self) -> int:
        """The number of training rows."""
        return examples_of(self.data).counts[TRAINING]

    @cached_property
    def inputs(self) -> int:
        """The number of the network's inputs, once categories and features are encoded."""
        return examples_of(self.data).encoder.input_count

    @cached_property
    def classes(self) -> int:
        """The number of classes in all the targets together. A numeric target has none."""
        rows = examples_of(self.data).rows[: self.rows]
        targets = fit_targets(self.data, usual_output_activation(self.data), rows)
        return sum(len(target.classes) for target in targets)

    @cached_property
    def output(self) -> LayerConfig:
        """The output layer, whose size will follow from the targets."""
        return LayerConfig(usual_output_activation(self.data))

    # Dense networks

    def dense_project(self) -> Project:
        if is_truth_table(self.data):
            hidden = [LayerConfig("sigmoid", max(4, 2 * self.inputs))]
            rate = 0.5 if self.output.activation == "sigmoid" else 0.2
            training = Training(rate=rate, epochs=2000)
        else:
            hidden = self._dense_layers()
            training = self._dense_training()
        return Project(self.data, NetworkConfig((*hidden, self.output)), training=training)

    def has_many_inputs(self) -> bool:
        return self.inputs > 100

    def penalty_factor(self) -> float:
        """Return the share of the usual L2 penalty. More classes need larger weights."""
        return 0.7 if self.classes > 2 else 1

    @property
    def _size(self) -> _TableSize:
        return next(size for size in _SIZES if self.rows < size.rows)

    @property
    def _is_curve(self) -> bool:
        """Whether the task is to fit a curve, predicting numbers from a single input."""
        return self.inputs == 1 and not self.classes

    def _dense_layers(self) -> list[LayerConfig]:
        if self._is_curve:
            # Units of the first layer all start with their bend at 0, and spread out slowly.
            return [LayerConfig("relu", 32)] * 2
        units = self._size.units
        if self.classes >= 10:
            # Each class needs some units of its own.
            units = min(4 * units, 128)
        elif self.inputs <= 2:
            units = max(units, 32)
        elif self.inputs > 12 and not self.classes:
            # Every spare weight adds some noise to a number.
            units = min(units, 64)
        return [LayerConfig("relu", units)]

    def _dense_training(self) -> Training:
        recipe = self._size.recipe
        if self.inputs <= 2:
            # The rows cover a line or a plane closely enough to show fine detail.
            recipe = recipe._replace(updates=max(recipe.updates, 2000))
        elif self.has_many_inputs():
            # A step moves so many weights of each unit that fewer steps get as far.
            recipe = recipe._replace(updates=recipe.updates // 4)
        if self._is_curve:
            recipe = recipe._replace(rate=0.01)
        return replace(recipe.training(self.rows), l2=two_digits(self._penalty() / self.rows))

    def _penalty(self) -> float:
        """Return the weight of the L2 penalty against the loss of all the rows together."""
        if self.inputs <= 2 and self.classes:
            return 0.3
        # Each input is one more way to learn noise by heart, but a few rows cannot outweigh much.
        penalty: float = min(0.4 * self.inputs, self.rows**0.25)
        return penalty * self.penalty_factor()

    # Networks that read a sequence

    def sequence_size(self, model: ModelFamily) -> SequenceSize:
        return SequenceSize((16,))

    def sequence_recipe(self, model: ModelFamily) -> TrainingRecipe:
        return recipes.SEQUENCES

    def _sequence_project(self, model: ModelFamily) -> Project:
        hidden = sequence_layers(self.data, model, self.sequence_size(model), self.style)
        return Project(
            self.data,
            NetworkConfig((*hidden, self.output)),
            training=self._sequence_training(model),
            view=PlaybackSettings(grain="position"),
        )

    def _sequence_training(self, model: ModelFamily) -> Training:
        recipe = self.sequence_recipe(model)
        training = recipe.training(self.rows)
        warm_up = 0.0
        if model == "transformer":
            # Its rate rises for about 100 updates.
            epochs = min(100 / recipe.updates_per_epoch(self.rows), training.epochs / 5)
            warm_up = float(f"{epochs:.1g}")
        return replace(
            training,
            clip=1.0 if model in ("recurrent", "lstm") else None,
            warm_up=warm_up,
            cool_down=round(training.epochs - warm_up, 3) if recipe.cools_down else 0.0,
        )
