"""The About dialog: the version, every licence text, and the credits for the data sets."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QBoxLayout, QDialog, QListWidget, QTextBrowser, QWidget

from neurosim import RESOURCES, __version__
from neurosim.language import tr
from neurosim.ui.widgets import factory, theme


def notices() -> dict[str, str]:
    """Return the texts to show, by title. A file in resources/licences begins with its title."""
    found = {}
    for path in Path(RESOURCES, "licences").glob("*.txt"):
        title, _, text = path.read_text("utf-8").partition("\n\n")
        found[title] = text
    return {
        "neurosim": found.pop("neurosim"),
        tr("Data sets"): _as_plain_text(
            Path(RESOURCES, "datasets", "NOTICES.md").read_text("utf-8")
        ),
        "Neurosim Sans (Inter)": Path(RESOURCES, "fonts", "OFL.txt").read_text("utf-8"),
        **{title: found[title] for title in sorted(found, key=str.lower)},
    }


def _as_plain_text(markdown: str) -> str:
    """Return Markdown as plain text, in which each row of its table has become a paragraph.

    The table is too wide for a dialog.
    """
    plain = markdown.replace("`", "").replace("](", " (").replace("[", "")
    lines = []
    headings: list[str] = []
    for line in plain.splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        is_rule = not cells[0].strip("-:")
        if not line.startswith("|"):
            lines.append(line.removeprefix("# "))
        elif not headings:
            headings = cells
        elif not is_rule:
            lines += [f"{heading}: {cell}" for heading, cell in zip(headings, cells, strict=False)]
            lines.append("")
    return "\n".join(lines)


def show_about(window: QWidget) -> None:
    """Show the dialog, and wait until it is closed."""
    dialog = QDialog(window)
    dialog.setWindowTitle(tr("About neurosim"))
    close = factory.button(tr("Close"), dialog.accept)
    layout = factory.column(
        _header(), _licence_browser(), factory.row(None, close), spacing=12, margin=16
    )
    layout.setStretch(1, 1)
    dialog.setLayout(layout)
    dialog.resize(
        min(theme.control_px(880), window.width()), min(theme.control_px(580), window.height())
    )
    dialog.exec()
    dialog.deleteLater()


def _header() -> QBoxLayout:
    logo = factory.label()
    side = theme.control_px(56)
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
    return top


def _licence_browser() -> QWidget:
    """Return a list of titles, beside the text of the one that is selected."""
    texts = notices()
    titles = factory.with_name_and_tip(
        QListWidget(), tr("Licences and credits"), tr("Choose a part to read its licence.")
    )
    titles.addItems(list(texts))
    titles.setSpacing(theme.control_px(2))
    titles.setFixedWidth(theme.control_px(190))
    titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    page = factory.with_name_and_tip(
        QTextBrowser(), tr("Licence text"), tr("Licences are shown in their original language.")
    )
    titles.currentTextChanged.connect(lambda title: page.setPlainText(texts[title]))
    titles.setCurrentRow(0)
    return factory.container(factory.row(titles, page, spacing=12, margin=8), "card")
