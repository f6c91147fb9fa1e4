"""The default network and training for each kind of data."""

from neurosim.data.base import Data
from neurosim.project.presets.kinds.table import TablePreset


def preset_for(data: Data) -> TablePreset:
    """Return the preset for this data's kind. It is imported here, to keep start-up short."""
    match data.kind:
        case "table":
            return TablePreset(data)
        case "pictures":
            from neurosim.project.presets.kinds.pictures import PicturePreset

            return PicturePreset(data)
        case "sentences":
            from neurosim.project.presets.kinds.sentences import SentencePreset

            return SentencePreset(data)
        case "series":
            from neurosim.project.presets.kinds.series import SeriesPreset

            return SeriesPreset(data)
        case "text":
            from neurosim.project.presets.kinds.text import TextPreset

            return TextPreset(data)
