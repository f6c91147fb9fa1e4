"""The description of a ready-made project, and the parts that such descriptions share."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate, recipe_for
from neurosim.data.rows import Numbers
from neurosim.engine.settings import Conventions, Training
from neurosim.language import tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings


class Example(Struct, frozen=True, kw_only=True):
    """A project whose data is loaded only when it is wanted.

    Homework may name any example, and its answers depend on every setting. So each example is
    spelled out, and none follows the defaults in `presets`.
    """

    # Untranslated. An example that only a lesson's scene uses has none.
    title: str = ""
    load_data: Callable[[], Data]
    network: NetworkConfig
    training: Training
    conventions: Conventions | None = None
    view: PlaybackSettings | None = None

    def project(self) -> Project:
        """Load the data, and return the project in the current language."""
        project = Project(self.load_data(), self.network, training=self.training)
        # What is left at the project's own default is left out of its file.
        if self.title:
            project = replace(project, title=tr(self.title))
        if self.conventions:
            project = replace(project, conventions=self.conventions)
        if self.view:
            project = replace(project, view=self.view)
        return project


def data_set(key: str) -> Callable[[], Data]:
    """Return a function that loads one of the data sets that ship."""
    return DATA_SETS[key].load


def generated(name: str) -> Callable[[], Data]:
    """Return a function that generates data by the default recipe of this name."""
    return lambda: generate(recipe_for(name))


def layers(*configs: LayerConfig) -> NetworkConfig:
    """Return the network that has these layers, and the default starting weights."""
    return NetworkConfig(configs)


def numbers(values: Sequence[float] | Sequence[Sequence[float]]) -> Numbers:
    """Return a layer's biases, or its weights with a row for each input."""
    return Numbers(np.array(values, float))
