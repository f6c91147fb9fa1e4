"""The controls over a sequence's canvas: folding it, and choosing a block and a head."""

from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.engine.layers.attention import AttentionSpec
from neurosim.language import tr
from neurosim.project.editing import structure_edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import flat_choice


def is_off(session: Session, layer: int, head: int) -> bool:
    """Return whether a head of an attention layer is switched off."""
    spec = session.snapshot.architecture.specs_of_kind(AttentionSpec)[layer]
    cut = session.project.network.layers[layer].cut
    return bool(cut) and structure_edits.head_links(spec, head) <= {*cut}


class ViewpointControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folded = factory.tool(
            tr("Folded"),
            lambda: session.set_viewpoint(is_folded=self.folded.isChecked()),
            tr("Draw each layer once, with the loops that bring its outputs back"),
        )
        self.heads = flat_choice(self._choose, tr("Head"), tr("The head whose grid is shown"))
        self.off = factory.tool(tr("Off"), self._switch, tr("Switch this head off, or on again"))
        self.open = factory.tool(
            tr("Open up"),
            lambda: session.set_viewpoint(is_open=self.open.isChecked()),
            tr("Draw each of its parts"),
        )
        for tool in (self.folded, self.off, self.open):
            tool.setCheckable(True)
        self.setLayout(factory.row(self.folded, self.heads, self.off, self.open, spacing=0))

    def refresh(self) -> None:
        session = self._session
        architecture = session.snapshot.architecture
        seen = session.viewpoint
        layers = architecture.specs_of_kind(AttentionSpec)
        names = {}
        for number, (layer, spec) in enumerate(layers.items(), 1):
            block = tr("block {n}", n=number) + " · " if len(layers) > 1 else ""
            for head in range(spec.heads):
                names[layer, head] = block + tr("head {n} of {all}", n=head + 1, all=spec.heads)
        self.folded.setVisible(architecture.is_recurrent)
        self.folded.setChecked(seen.is_folded)
        self.heads.setVisible(len(names) > 1)
        self.heads.present(names, (seen.layer, seen.head))
        self.off.setVisible(bool(names) and session.allows("edit_weights"))
        self.off.setChecked(seen.layer is not None and is_off(session, seen.layer, seen.head))
        self.open.setVisible(bool(names))
        self.open.setChecked(seen.is_open)

    def _choose(self, place: tuple[int, int]) -> None:
        self._session.set_viewpoint(layer=place[0], head=place[1])

    def _switch(self) -> None:
        session, (layer, head, *_) = self._session, self._session.viewpoint
        assert layer is not None
        if (
            session.snapshot.probe is None
            and session.snapshot.row is not None
            and not session.playback.busy
        ):
            # The example on the canvas then shows what the network makes of it now.
            session.probe(session.snapshot.row)
        session.attempt(
            partial(session.edit, partial(structure_edits.toggle_head, index=layer, head=head))
        )
