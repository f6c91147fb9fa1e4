"""What each kind of data needs of a default network and of its training."""

from neurosim.data.base import Data, DataKind
from neurosim.project.presets.kinds.pictures import PicturePreset
from neurosim.project.presets.kinds.sentences import SentencePreset
from neurosim.project.presets.kinds.series import SeriesPreset
from neurosim.project.presets.kinds.table import TablePreset
from neurosim.project.presets.kinds.text import TextPreset

_PRESETS: dict[DataKind, type[TablePreset]] = {
    "table": TablePreset,
    "pictures": PicturePreset,
    "sentences": SentencePreset,
    "series": SeriesPreset,
    "text": TextPreset,
}


def preset_for(data: Data) -> TablePreset:
    return _PRESETS[data.kind](data)
