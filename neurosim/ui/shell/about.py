"""About: the version, every licence text, and the credits for the data sets."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from neurosim import RESOURCES, __version__
from neurosim.language import tr
from neurosim.ui.widgets import factory, theme


def notices() -> dict[str, str]:
    """Texts by title. The first line of a file in resources/licences is its title."""
    found = {}
    for path in Path(RESOURCES, "licences").glob("*.txt"):
        title, _, text = path.read_text("utf-8").partition("\n\n")
        found[title] = text
    return {
        "neurosim": found.pop("neurosim"),
        tr("Data sets"): _unfolded(Path(RESOURCES, "datasets", "NOTICES.md").read_text("utf-8")),
        "Neurosim Sans (Inter)": Path(RESOURCES, "fonts", "OFL.txt").read_text("utf-8"),
        **{title: found[title] for title in sorted(found, key=str.lower)},
    }


def _unfolded(markdown: str) -> str:
    """The table is too wide for a dialog, so each of its rows becomes a paragraph."""
    lines, heads = [], list[str]()
    for line in markdown.replace("`", "").replace("](", " (").replace("[", "").splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if not line.startswith("|"):
            lines.append(line.removeprefix("# "))
        elif not heads:
            heads = cells
        elif cells[0].strip("-:"):
            lines += [*map("{}: {}".format, heads, cells), ""]
    return "\n".join(lines)


def show_about(window: QWidget) -> None:
    texts = notices()
    dialog = QDialog(window)
    dialog.setWindowTitle(tr("About neurosim"))
    logo, side = factory.label(), theme.ui(56)
    logo.setPixmap(QIcon(str(Path(RESOURCES, "icons", "neurosim.svg"))).pixmap(side, side))
    head = factory.column(
        factory.label(f"neurosim {__version__}", "heading"),
        factory.label(
            tr("A neural-network simulator for classrooms. Free to use, copy and change.")
        ),
        factory.label(tr("It builds on the work of others, whose licences are below."), "faint"),
        spacing=2,
    )
    top = factory.row(logo, head, spacing=14)
    top.setStretch(1, 1)
    parts = factory.described(
        QListWidget(), tr("Licences and credits"), tr("Choose a part to read its licence.")
    )
    parts.addItems(list(texts))
    parts.setSpacing(theme.ui(2))
    parts.setFixedWidth(theme.ui(190))
    parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    page = factory.described(
        QTextBrowser(), tr("Licence text"), tr("Licences are shown in their original language.")
    )
    parts.currentTextChanged.connect(lambda title: page.setPlainText(texts[title]))
    parts.setCurrentRow(0)
    body = factory.holding(factory.row(parts, page, spacing=12, margin=8), "card")
    close = factory.button(tr("Close"), dialog.accept)
    layout = factory.column(top, body, factory.row(None, close), spacing=12, margin=16)
    layout.setStretch(1, 1)
    dialog.setLayout(layout)
    dialog.resize(min(theme.ui(880), window.width()), min(theme.ui(580), window.height()))
    dialog.exec()
    dialog.deleteLater()
