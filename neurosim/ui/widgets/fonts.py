"""The one font, which ships with the program so that every PC has Greek and a true minus."""

import os
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from neurosim import RESOURCES

FAMILY = "Neurosim Sans"


@cache
def install() -> None:
    for style in ("Regular", "Bold"):
        QFontDatabase.addApplicationFont(
            os.path.join(RESOURCES, "fonts", f"NeurosimSans-{style}.otf")
        )


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    install()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made
