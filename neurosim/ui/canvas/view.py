"""The Network pane: the canvas, with the explanation of the latest number under it."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from neurosim.lab.runs.stages import stages_at
from neurosim.language import show_count, tr, trn
from neurosim.teaching.vocabulary import PHASE_NAMES
from neurosim.ui.canvas.canvas import Canvas
from neurosim.ui.canvas.viewpoint import ViewpointControls
from neurosim.ui.explain.explanation import with_explanation
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme


class NetworkView(View):
    # Every other frame: it is the dearest view to paint.
    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.picture = self.canvas
        self.caption = factory.label(style="faint", wrap=False)
        self.caption.setTextFormat(Qt.TextFormat.RichText)
        zoom = [
            factory.tool("−", lambda: self.canvas.zoom_by(0.8), tr("Zoom out")),
            factory.tool("+", lambda: self.canvas.zoom_by(1.25), tr("Zoom in")),
            factory.tool(tr("Fit"), lambda: self.canvas.zoom_by(0), tr("Fit the network")),
        ]
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        signs = self._signs = factory.label(style="faint", wrap=False)
        signs.setTextFormat(Qt.TextFormat.RichText)
        dashes = f'<b style="color:{theme.colours.negative}">- - -</b>'
        signs.setText(
            f"<b>——</b> {escape(tr('positive'))} &nbsp; {dashes} {escape(tr('negative'))} &nbsp;"
        )
        foot = factory.row(self.caption, signs, *zoom, spacing=0)
        foot.setContentsMargins(12, 0, 6, 0)
        foot.setStretch(0, 1)
        main = factory.column(self.canvas, foot, spacing=0)
        main.setStretch(0, 1)
        self.explanation = with_explanation(self, factory.holding(main))
        session.explaining.connect(self._soon)
        self.corner = self.viewpoint = ViewpointControls(session)

    def _soon(self) -> None:
        self._later.start()

    def rescale(self) -> None:
        self.caption.setStyleSheet(
            f"font-size: {theme.px(9) if theme.presenting else theme.ui(12)}px"
        )
        super().rescale()

    def start_afresh(self) -> None:
        self.canvas.zoom_by(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._later.start()

    def refresh(self) -> None:
        self.canvas.refresh()
        self.viewpoint.refresh()
        is_cramped = self.height() < theme.px(250) or self.width() < theme.px(440)
        favours_canvas = kind_ui(self.session.project.data).slides_favour_canvas
        is_beside_the_point = favours_canvas and not self.session.focus
        is_left_out = theme.presenting and bool(is_cramped or is_beside_the_point)
        is_asking = bool(self.session.lesson_runner.table_question)
        # Positions need the room, so a lesson that wants them explained lists the pane for that.
        architecture = self.session.snapshot.architecture
        is_left_out |= architecture.has_positions and not self.session.offers(
            "position" if architecture.sequence_length else "cell"
        )
        is_left_out |= bool(
            architecture.sequence_length
            and not self.session.in_hand
            and not self.session.snapshot.stage
        )
        self.explanation.setHidden(is_left_out or is_asking or self.session.is_explained)
        snapshot = self.session.snapshot
        has_lines = not (snapshot.stage or snapshot.architecture.has_positions or theme.presenting)
        needed = theme.ui(740 if snapshot.compiled.project.data.scale else 540)
        self._signs.setVisible(has_lines and snapshot.probe is None and self.width() > needed)
        if snapshot.stage:
            phases = dict.fromkeys(
                stage.phase for stage in stages_at(snapshot.compiled, snapshot.example)
            )
            lit = f'<b style="color:{theme.colours.accent}">{{}}</b>'
            names = (
                (lit if p == snapshot.stage.phase else "{}").format(escape(tr(PHASE_NAMES[p])))
                for p in phases
            )
            self.caption.setText(" › ".join(names))
        else:
            sizes = snapshot.architecture.sizes
            shown = map(str, sizes if len(sizes) < 7 else (*sizes[:2], "…", sizes[-1]))
            count = trn(
                "{n} weight or bias",
                "{n} weights and biases",
                snapshot.architecture.parameter_count,
            )
            scaled = [tr("inputs scaled")] if snapshot.compiled.project.data.scale else []
            parts = [count] if snapshot.architecture.has_positions else [" → ".join(shown), count]
            if (
                snapshot.probe is not None
                and snapshot.row is not None
                and not self.session.playback.racing
            ):
                parts.insert(
                    0, tr("Row {n}, with the present weights", n=show_count(snapshot.row + 1))
                )
            self.caption.setText(" · ".join(parts + scaled))
