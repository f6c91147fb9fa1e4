"""How pictures are described."""

from neurosim.data.pictures.data import PictureData
from neurosim.language import tr
from neurosim.project.compiling.layer_specs import shown_shape
from neurosim.teaching.run_description.kinds.table import TableDescriber


class PictureDescriber(TableDescriber):
    """Pictures are described by their shape, and not pixel by pixel."""

    data: PictureData

    def inputs(self) -> str:
        return shown_shape(self.data.image)

    def scaling(self) -> str:
        return tr("pixels from 0 to 1")
