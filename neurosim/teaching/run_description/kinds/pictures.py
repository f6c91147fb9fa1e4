"""How pictures are described."""

from neurosim.data.pictures.data import PictureData
from neurosim.language import show_shape, tr
from neurosim.teaching.run_description.kinds.table import TableDescriber


class PictureDescriber(TableDescriber):
    """Pictures are described by their shape, and not pixel by pixel."""

    data: PictureData

    def inputs(self) -> str:
        return show_shape(self.data.image)

    def scaling(self) -> str:
        return tr("pixels from 0 to 1")
