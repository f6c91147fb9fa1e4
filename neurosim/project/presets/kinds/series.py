"""The default networks for a series."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.examples import examples_of
from neurosim.project.presets import recipes
from neurosim.project.presets.families import ModelFamily, SequenceSize, SequenceStyle
from neurosim.project.presets.kinds.table import SEQUENCE_MODELS, TablePreset
from neurosim.project.presets.recipes import TrainingRecipe, two_digits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

_MOST_FITTED_ROWS = 5000


class SeriesPreset(TablePreset):
    """A skip connection makes a linear forecast, and a small hidden layer corrects it."""

    style = SequenceStyle(forget_bias=1)

    def models(self) -> tuple[ModelFamily, ...]:
        return SEQUENCE_MODELS

    def dense_project(self) -> Project:
        layers = LayerConfig("tanh", 8), LayerConfig("identity", sources=(0, 1))
        # The less a straight line can explain, the more of what is learned would be noise.
        noise = self._unexplained_share()
        l2 = len(self.data.inputs) * max(noise, 0.02) / max(1 - noise, 0.02) / self.rows
        training = replace(recipes.FORECAST.training(self.rows), l2=two_digits(l2))
        return Project(self.data, NetworkConfig(layers), training=training)

    def sequence_size(self, model: ModelFamily) -> SequenceSize:
        return SequenceSize((16,) if model == "transformer" else (8,))

    def sequence_recipe(self, model: ModelFamily) -> TrainingRecipe:
        return recipes.VALUE_BY_VALUE

    def _unexplained_share(self) -> float:
        """Return the share of the target's variance that a linear fit to the latest rows leaves."""
        data, examples = self.data, examples_of(self.data)
        latest = slice(max(self.rows - _MOST_FITTED_ROWS, 0), self.rows)
        inputs = examples.inputs("float64")[latest]
        targets = data.rows.values[examples.rows[latest], data.columns.index(data.targets[0])]
        residuals = targets - inputs @ np.linalg.lstsq(inputs, targets)[0]
        degrees_of_freedom = max(len(inputs) - inputs.shape[1], 1)
        return float((residuals**2).sum() / degrees_of_freedom / (targets.var() or 1))
