"""The default networks for pictures."""

from msgspec.structs import replace

from neurosim.data.options import Augmentation
from neurosim.data.pictures.data import PictureData
from neurosim.project.presets import recipes
from neurosim.project.presets.families import ModelFamily
from neurosim.project.presets.kinds.table import TablePreset
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig


class PicturePreset(TablePreset):
    """Pictures get a convolutional network, unless they are too small for one."""

    data: PictureData

    def models(self) -> tuple[ModelFamily, ...]:
        return ("dense",) if self.data.autoencode else ("dense", "convolution")

    def usual_model(self) -> ModelFamily:
        is_large = min(self.data.maps[1:]) >= 6
        return "convolution" if is_large and not self.data.autoencode else "dense"

    def convolutional_project(self) -> Project:
        data = self.data
        hidden = _convolutions(*data.maps)
        # The pictures that get dropout are also shifted a little, unless the user chose otherwise.
        if hidden[-1].dropout and data.augmentation == Augmentation():
            data = replace(data, augmentation=Augmentation(shift=1))
        recipe = recipes.MANY_PICTURES if self.rows >= 1000 else recipes.FEW_PICTURES
        training = replace(recipe.training(self.rows), l2=0.0001)
        return Project(data, NetworkConfig((*hidden, self.output)), training=training)

    def has_many_inputs(self) -> bool:
        return True

    def penalty_factor(self) -> float:
        # Pixels vary less than scaled numbers, and so need larger weights.
        return 0.25


def _convolutions(channels: int, height: int, width: int) -> list[LayerConfig]:
    """Return convolutions, each followed by a pooling, until the maps are a few cells wide."""
    layers: list[LayerConfig] = []
    side = min(height, width)
    # Large grey pictures, such as handwriting, start with a few large filters. Colour pictures and
    # tiny ones take more and smaller filters.
    is_large_and_grey = channels == 1 and side >= 20
    while side > 6 or not layers:
        if layers:
            filters, size = 32, 3
        elif is_large_and_grey:
            filters, size = 8, 5
        else:
            filters, size = 16, min(3, side)
        convolution = LayerConfig("relu", kind="convolution")
        layers.append(convolution.with_options(filters=filters, size=size))
        side -= size - 1
        if side >= 4:
            layers.append(LayerConfig(kind="pooling"))
            side //= 2
    layers[-1] = replace(layers[-1], dropout=0.2 if is_large_and_grey else 0.0)
    return layers
