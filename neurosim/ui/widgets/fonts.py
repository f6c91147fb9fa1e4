"""The one font, which ships with the program so that every PC has Greek and a true minus."""

import os
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from neurosim import RESOURCES

FAMILY = "Neurosim Sans"


@cache
def install() -> None:
    """Register the font's files with Qt. Only the first call does anything."""
    for style in ("Regular", "Bold"):
        QFontDatabase.addApplicationFont(
            os.path.join(RESOURCES, "fonts", f"NeurosimSans-{style}.otf")
        )


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    """Return the font at a size in pixels. It is shared, so it must not be altered."""
    install()
    result = QFont(FAMILY)
    result.setPixelSize(pixels)
    result.setBold(bold)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result
