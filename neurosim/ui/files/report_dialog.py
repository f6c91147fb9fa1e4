"""The dialog in which a student puts a report together, beside its preview."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QMenu, QPlainTextEdit, QWidget

from neurosim.export.documents import report
from neurosim.export.paper.sheet import Sheet
from neurosim.export.paper.web_page import write_web_page
from neurosim.language import tr
from neurosim.project.files import privacy
from neurosim.project.files.safe_writing import write_together
from neurosim.project.schema.document import ReportForm
from neurosim.ui.files import figures
from neurosim.ui.files.paper.preview import PaperPreview
from neurosim.ui.files.printing import typeset
from neurosim.ui.files.project_title import title_field
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, theme, waiting

_PAUSE_MS = 400


class ReportDialog(QDialog):
    """Lets a student choose a report's parts and write its text. The project keeps both."""

    def __init__(
        self, parent: QWidget, session: Session, views: figures.Figures, stem: str
    ) -> None:
        session.playback.halt()
        open_project = session.open_project
        form = session.project.report
        parts = waiting.wait_for(
            parent,
            tr("Exporting…"),
            lambda _: {key: report.part_blocks(open_project, key) for key in report.PARTS},
        )
        super().__init__(parent)
        self.setWindowTitle(tr("Report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self._parts = parts
        self._views = views
        self._stem = stem
        # This holds a PNG of each view that is in the report, by its pane's key.
        self._figures = {
            key: figures.written(views[key], ".png") for key in form.views if key in views
        }
        self.title = title_field(session)
        self.author = factory.with_name_and_tip(QLineEdit(form.author), tr("Your name"))
        self.words = factory.with_name_and_tip(QPlainTextEdit(form.text), tr("Your words"))
        self.words.setTabChangesFocus(True)
        self.words.setPlaceholderText(tr("What you tried, what you found, and why"))
        self.boxes = {}
        for key, (title, _) in report.PARTS.items():
            box = self.boxes[key] = factory.with_name_and_tip(QCheckBox(tr(title)), tr(title))
            box.setEnabled(bool(parts[key]))
            box.setChecked(bool(parts[key]) and key not in form.left_out)
            box.clicked.connect(lambda: self.refresh())
        self._refresh_timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._refresh_timer.timeout.connect(self.refresh)
        for field in (self.title, self.author, self.words):
            field.textChanged.connect(lambda *_: self._refresh_timer.start())
        self.views = factory.menu_tool(tr("Views as figures"), self._fill_views, style="")
        self.chosen = factory.label(style="faint")
        self.paper = PaperPreview()
        self._lay_out()
        self.resize(min(parent.width() - 40, theme.control_px(1200)), parent.height() - 60)
        self.author.setFocus()
        self.refresh()

    def _lay_out(self) -> None:
        save = factory.button(
            tr("Save…"), partial(dialogs.run_showing_errors, self, self._write), style="primary"
        )
        named = {
            tr("Title"): self.title,
            tr("Your name"): self.author,
            tr("Your words"): self.words,
        }
        left = factory.column(
            *(
                part
                for text, field in named.items()
                for part in (factory.label(text, "strong"), field)
            ),
            *self.boxes.values(),
            factory.row(self.views, None),
            self.chosen,
            dialogs.button_row(self, save, tr("Close")),
        )
        left.setStretchFactor(self.words, 1)
        side = factory.container(left)
        side.setFixedWidth(theme.control_px(380))
        preview = factory.scrolling(factory.column(self.paper), tr("Preview"))
        self.setLayout(factory.row(side, preview, margin=14, spacing=14))

    def refresh(self) -> None:
        self.paper.present(self._store_and_assemble())
        hint = tr("A figure holds what its panel shows. To show more, enlarge the panel first.")
        titles = ", ".join(self._views[key].title for key in self._figures)
        self.chosen.setText(f"{titles}. {hint}" if titles else hint)

    def done(self, result: int) -> None:
        self.title.commit()
        self._store_and_assemble()
        super().done(result)

    def _store_and_assemble(self) -> Sheet:
        """Keep what is typed and ticked in the project, and return the report that it makes."""
        self._refresh_timer.stop()
        unticked = (
            key for key, box in self.boxes.items() if box.isEnabled() and not box.isChecked()
        )
        form = ReportForm(
            author=self.author.text(),
            text=self.words.toPlainText(),
            left_out=tuple(unticked),
            views=tuple(self._figures),
        )
        self._session.annotate(report=form)
        titled = {self._views[key].title: png for key, png in self._figures.items()}
        return report.assembled(self._session.open_project, self._parts, titled)

    def _fill_views(self, menu: QMenu) -> None:
        for key, figure in self._views.items():
            factory.entry(menu, figure.title, partial(self._toggle_view, key), key in self._figures)

    def _toggle_view(self, key: str) -> None:
        if not self._figures.pop(key, None):
            self._figures[key] = figures.written(self._views[key], ".png")
        self.refresh()

    def _write(self) -> None:
        self.title.commit()
        sheet = self._store_and_assemble()
        kinds = {"PDF": [".pdf"], tr("Web page"): [".html"]}
        if self._figures and not dialogs.confirm_warning(
            self, privacy.figure_warning(self._session.project)
        ):
            return
        if path := dialogs.file_to_save(self, tr("Report"), self._stem, kinds):
            if path.lower().endswith(".pdf"):
                write_together({path: typeset([sheet])})
            else:
                write_web_page(path, sheet)
            self._session.say(tr("Saved “{name}”.", name=path))
            self.accept()
