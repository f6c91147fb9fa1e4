from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QListWidget, QTextBrowser

from neurosim import RESOURCES, __version__
from neurosim.ui.shell.about import show_about
from tests.ui.driving import answer


@pytest.mark.parametrize("language", ["en", "it"])
def test_about_shows_the_version_every_licence_and_every_credit(open_window, language):
    window, shown = open_window(language=language), []

    def read_everything(dialog):
        shown.extend(label.text() for label in dialog.findChildren(QLabel))
        parts = dialog.findChild(QListWidget)
        for _ in range(parts.count()):
            shown.append(dialog.findChild(QTextBrowser).toPlainText())
            QTest.keyClick(parts, Qt.Key.Key_Down)
        QTest.keyClick(dialog, Qt.Key.Key_Escape)

    answer(read_everything)
    show_about(window)
    text = " ".join(" ".join(shown).split())
    assert f"neurosim {__version__}" in text
    for path in Path(RESOURCES, "licences").iterdir():
        assert " ".join(path.read_text("utf-8").partition("\n\n")[2].split()) in text
    for path in Path(RESOURCES, "datasets").glob("*.npz"):
        assert f"File: {path.name}" in text
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "SIL OPEN FONT LICENSE", "Fisher (1936)"):
        assert words in text
