"""Draw an SVG at the sizes that iconutil wants: icon.py SVG FOLDER."""

import sys

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

source, folder = sys.argv[1:]
for points in (16, 32, 128, 256, 512):
    for scale, mark in ((1, ""), (2, "@2x")):
        image = QImage(points * scale, points * scale, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(source).render(painter)
        image.save(f"{folder}/icon_{points}x{points}{mark}.png")
