"""The controls over a sequence's canvas: folding it, and choosing a block and a head."""

from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.engine.layers.attention import AttentionPlan
from neurosim.language import tr
from neurosim.project import building
from neurosim.ui.kit import widgets
from neurosim.ui.kit.fields import flat_choice
from neurosim.ui.state.session import Session


def is_off(session: Session, layer: int, head: int) -> bool:
    plan = session.moment.shape.plans[layer]
    assert isinstance(plan, AttentionPlan)
    cut = session.project.network.layers[layer].cut
    return bool(cut) and building.head_links(plan, head) <= {*cut}


class ViewpointControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folded = widgets.tool(
            tr("Folded"),
            lambda: session.look(is_folded=self.folded.isChecked()),
            tr("Draw each layer once, with the loops that bring its outputs back"),
        )
        self.heads = flat_choice(self._choose, tr("Head"), tr("The head whose grid is shown"))
        self.off = widgets.tool(tr("Off"), self._switch, tr("Switch this head off, or on again"))
        self.open = widgets.tool(
            tr("Open up"),
            lambda: session.look(is_open=self.open.isChecked()),
            tr("Draw each of its parts"),
        )
        for tool in (self.folded, self.off, self.open):
            tool.setCheckable(True)
        self.setLayout(widgets.row(self.folded, self.heads, self.off, self.open, spacing=0))

    def refresh(self) -> None:
        session, shape, seen = self._session, self._session.moment.shape, self._session.viewpoint
        layers = {k: plan for k, plan in enumerate(shape.plans) if isinstance(plan, AttentionPlan)}
        names = {
            (layer, head): (tr("block {n}", n=number) + " · ") * (len(layers) > 1)
            + tr("head {n} of {all}", n=head + 1, all=plan.heads)
            for number, (layer, plan) in enumerate(layers.items(), 1)
            for head in range(plan.heads)
        }
        self.folded.setVisible(shape.is_recurrent)
        self.folded.setChecked(seen.is_folded)
        self.heads.setVisible(len(names) > 1)
        self.heads.present(names, (seen.layer, seen.head))
        self.off.setVisible(bool(names) and session.allows("edit_weights"))
        self.off.setChecked(seen.layer is not None and is_off(session, seen.layer, seen.head))
        self.open.setVisible(bool(names))
        self.open.setChecked(seen.is_open)

    def _choose(self, place: tuple[int, int]) -> None:
        self._session.look(layer=place[0], head=place[1])

    def _switch(self) -> None:
        session, (layer, head, *_) = self._session, self._session.viewpoint
        assert layer is not None
        if (
            session.moment.probe is None
            and session.moment.row is not None
            and not session.playback.busy
        ):
            # The example on the canvas then shows what the network makes of it now.
            session.probe(session.moment.row)
        session.attempt(
            partial(session.edit, partial(building.toggle_head, index=layer, head=head))
        )
