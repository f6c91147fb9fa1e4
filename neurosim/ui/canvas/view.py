"""The Network pane: the canvas, with the explanation of the latest number under it."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from neurosim.lab.runs.stages import stages_at
from neurosim.language import show_count, tr, trn
from neurosim.teaching.vocabulary import PHASE_NAMES
from neurosim.ui.canvas.canvas import Canvas
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.canvas.viewpoint import ViewpointControls
from neurosim.ui.explain.explanation import with_explanation
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme

_ZOOM_STEP = 1.25
# A network with more columns than this has the middle sizes left out of its caption.
_MOST_LISTED_SIZES = 6


class NetworkView(View):
    """Holds the canvas, a line with a caption and the zoom buttons, and the explanation."""

    # It is the slowest view to paint, so it is refreshed only at every other frame.
    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.picture = self.canvas
        self.caption = factory.label(style="faint", wrap=False)
        self.caption.setTextFormat(Qt.TextFormat.RichText)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        zoom_buttons = [
            factory.tool_button("−", lambda: self.canvas.zoom_by(1 / _ZOOM_STEP), tr("Zoom out")),
            factory.tool_button("+", lambda: self.canvas.zoom_by(_ZOOM_STEP), tr("Zoom in")),
            factory.tool_button(tr("Fit"), self.canvas.zoom_to_fit, tr("Fit the network")),
        ]
        self._legend = _make_legend()
        footer = factory.row(self.caption, self._legend, *zoom_buttons, spacing=0)
        footer.setContentsMargins(12, 0, 6, 0)
        footer.setStretch(0, 1)
        main = factory.column(self.canvas, footer, spacing=0)
        main.setStretch(0, 1)
        self.explanation = with_explanation(self, factory.container(main))
        session.explaining.connect(self._on_explaining)
        self.viewpoint = ViewpointControls(session)
        self.corner = self.viewpoint

    def _on_explaining(self) -> None:
        # The signal's argument must not be passed on.
        self.refresh_soon()

    def rescale(self) -> None:
        self.caption.setStyleSheet(
            f"font-size: {theme.px(9) if theme.presenting else theme.control_px(12)}px"
        )
        super().rescale()

    def start_afresh(self) -> None:
        self.canvas.zoom_to_fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_soon()

    def refresh(self) -> None:
        self.canvas.refresh()
        self.viewpoint.refresh()
        self.explanation.setHidden(self._hides_explanation())
        self._legend.setVisible(self._shows_legend())
        self.caption.setText(
            self._phases_text() if self.session.snapshot.stage else self._summary()
        )

    def _hides_explanation(self) -> bool:
        session = self.session
        is_cramped = self.height() < theme.px(250) or self.width() < theme.px(440)
        favours_canvas = kind_ui(session.project.data).slides_favour_canvas and not session.focus
        return bool(
            (theme.presenting and (is_cramped or favours_canvas))
            or style_of(session).leaves_out_explanation(session)
            or session.lesson_runner.table_question
            or session.is_explained
        )

    def _shows_legend(self) -> bool:
        """Return whether the caption leaves room for the legend, and the picture needs one."""
        snapshot = self.session.snapshot
        if snapshot.stage or snapshot.probe is not None or theme.presenting:
            return False
        needed = theme.control_px(740 if snapshot.compiled.project.data.scale else 540)
        return style_of(self.session).explains_columns and self.width() > needed

    def _phases_text(self) -> str:
        """Return the phases of this example's step as HTML, with the present one lit."""
        snapshot = self.session.snapshot
        stages = stages_at(snapshot.compiled, snapshot.example)
        names = []
        for phase in dict.fromkeys(stage.phase for stage in stages):
            name = escape(tr(PHASE_NAMES[phase]))
            if snapshot.stage and phase == snapshot.stage.phase:
                name = f'<b style="color:{theme.colours.accent}">{name}</b>'
            names.append(name)
        return " › ".join(names)

    def _summary(self) -> str:
        """Return the caption between steps: any row being tried, and the network's size."""
        snapshot = self.session.snapshot
        parts = []
        is_probing = snapshot.probe is not None and not self.session.playback.is_playing_fast
        if is_probing and snapshot.row is not None:
            parts.append(tr("Row {n}, with the present weights", n=show_count(snapshot.row + 1)))
        if style_of(self.session).explains_columns:
            sizes = snapshot.architecture.sizes
            shown = sizes if len(sizes) <= _MOST_LISTED_SIZES else (*sizes[:2], "…", sizes[-1])
            parts.append(" → ".join(map(str, shown)))
        count = snapshot.architecture.parameter_count
        parts.append(trn("{n} weight or bias", "{n} weights and biases", count))
        if snapshot.compiled.project.data.scale:
            parts.append(tr("inputs scaled"))
        return " · ".join(parts)


def _make_legend() -> QLabel:
    """Return the label which says that a solid line is positive and a dashed one negative."""
    legend = factory.label(style="faint", wrap=False)
    legend.setTextFormat(Qt.TextFormat.RichText)
    dashes = f'<b style="color:{theme.colours.negative}">- - -</b>'
    legend.setText(
        f"<b>——</b> {escape(tr('positive'))} &nbsp; {dashes} {escape(tr('negative'))} &nbsp;"
    )
    return legend
