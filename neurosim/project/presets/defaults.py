"""The default network and training for new data, chosen to learn well without any tuning.

The choices for each kind of data are made by its preset class, in `presets/kinds`.
"""

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.project.presets.families import ModelFamily, SequenceSize, as_read_by, sequence_layers
from neurosim.project.presets.kinds import preset_for
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig


def project_for(data: Data, title: str = "", model: ModelFamily | None = None) -> Project:
    """Return the usual project for some data, with a network of this family or of the usual one."""
    data.check()
    model = model or preset_for(data).usual_model()
    project = preset_for(as_read_by(data, model)).project(model)
    return replace(project, title=title)


def models_for(data: Data) -> tuple[ModelFamily, ...]:
    """Return the families of network that are worth offering for some data."""
    return preset_for(data).models()


def hidden_layers(data: Data, model: ModelFamily, size: SequenceSize) -> list[LayerConfig]:
    """Return all but the output layer of the usual network that reads this data as a sequence."""
    return sequence_layers(data, model, size, preset_for(data).style)
