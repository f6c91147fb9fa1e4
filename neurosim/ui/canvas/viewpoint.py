"""The controls over a sequence's canvas: folding it, and choosing a block and a head."""

from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.engine.layers.attention import AttentionSpec
from neurosim.language import tr
from neurosim.project.editing import structure_edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import flat_choice


def is_head_off(session: Session, layer: int, head: int) -> bool:
    """Return whether a head of an attention layer is switched off."""
    spec = session.snapshot.architecture.specs_of_kind(AttentionSpec)[layer]
    cut = session.project.network.layers[layer].cut
    return bool(cut) and structure_edits.head_links(spec, head) <= set(cut)


class ViewpointControls(QWidget):
    """The row of buttons that changes `session.viewpoint`, and switches a head off or on."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folded = factory.tool_button(
            tr("Folded"),
            lambda: session.set_viewpoint(is_folded=self.folded.isChecked()),
            tr("Draw each layer once, with the loops that bring its outputs back"),
        )
        self.heads = flat_choice(self._choose_head, tr("Head"), tr("The head whose grid is shown"))
        self.off = factory.tool_button(
            tr("Off"), self._toggle_head, tr("Switch this head off, or on again")
        )
        self.open = factory.tool_button(
            tr("Open up"),
            lambda: session.set_viewpoint(is_open=self.open.isChecked()),
            tr("Draw each of its parts"),
        )
        for tool in (self.folded, self.off, self.open):
            tool.setCheckable(True)
        self.setLayout(factory.row(self.folded, self.heads, self.off, self.open, spacing=0))

    def refresh(self) -> None:
        """Show the controls that apply to this network, in their present states."""
        session = self._session
        architecture = session.snapshot.architecture
        viewpoint = session.viewpoint
        layers = architecture.specs_of_kind(AttentionSpec)
        head_names = {}
        for number, (layer, spec) in enumerate(layers.items(), 1):
            block = tr("block {n}", n=number) + " · " if len(layers) > 1 else ""
            for head in range(spec.heads):
                head_names[layer, head] = block + tr(
                    "head {n} of {all}", n=head + 1, all=spec.heads
                )
        self.folded.setVisible(architecture.is_recurrent)
        self.folded.setChecked(viewpoint.is_folded)
        self.heads.setVisible(len(head_names) > 1)
        self.heads.present(head_names, (viewpoint.layer, viewpoint.head))
        self.off.setVisible(bool(head_names) and session.allows("edit_weights"))
        is_off = viewpoint.layer is not None and is_head_off(
            session, viewpoint.layer, viewpoint.head
        )
        self.off.setChecked(is_off)
        self.open.setVisible(bool(head_names))
        self.open.setChecked(viewpoint.is_open)

    def _choose_head(self, choice: tuple[int, int]) -> None:
        layer, head = choice
        self._session.set_viewpoint(layer=layer, head=head)

    def _toggle_head(self) -> None:
        session = self._session
        viewpoint = session.viewpoint
        assert viewpoint.layer is not None
        snapshot = session.snapshot
        if snapshot.probe is None and snapshot.row is not None and not session.playback.busy:
            # The example on the canvas then shows what the network makes of it now.
            session.probe(snapshot.row)
        toggle = partial(structure_edits.toggle_head, index=viewpoint.layer, head=viewpoint.head)
        session.attempt(partial(session.edit, toggle))
