"""The lines that say how sentences were read as words."""

from neurosim.language import tr_noop
from neurosim.teaching.run_description.setting import (
    DescribedSetting,
    RunSegment,
    listed,
    setting_line,
)


def _has_wording(segment: RunSegment) -> bool:
    return bool(segment.data.words)


LINES = (
    DescribedSetting(
        tr_noop("Read as words"),
        ("Wording.columns",),
        lambda segment: listed([*segment.data.sentences]),
        is_detail=True,
    ),
    setting_line("vocabulary", keys=("Wording.size",), applies=_has_wording),
    setting_line("pairs", keys=("Wording.pairs",), applies=_has_wording),
    DescribedSetting(
        tr_noop("Words left out"),
        ("Wording.left_out",),
        lambda segment: listed([*segment.data.words.left_out] if segment.data.words else []),
    ),
)
