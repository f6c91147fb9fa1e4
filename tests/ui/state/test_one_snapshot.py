"""A view that has not had its turn yet still paints one moment, and never a mixture of two."""

import inspect

import pytest
from PySide6.QtWidgets import QWidget

from neurosim.lab.runs.stages import Position
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.cards import PANES, suits
from tests.projects import project_of
from tests.slow import slow_except
from tests.ui import driving as d
from tests.ui.reading import catch_up
from tests.ui.small_networks import NETWORKS


def painters_in(view):
    """Return the widgets of a view that paint themselves."""
    widgets = [view, *view.findChildren(QWidget)]
    return [k for k in widgets if k.isVisible() and inspect.isfunction(type(k).paintEvent)]


def picture(widget):
    return (widget.viewport() if hasattr(widget, "viewport") else widget).grab().toImage()


@pytest.mark.parametrize(
    "name", slow_except(["neuron", "batches", "maps", "lstm", "masked attention"], "neuron")
)
def test_a_painting_shows_the_old_moment_or_the_new_one(open_window, name):
    doc = NETWORKS[name]
    window = open_window(project_of(doc | {"training": doc["training"] | {"batch": 2}}))
    session, painted = window.session, 0
    session.animates = False
    session.open_project.run.advance(4)
    panes = [pane for card in PANES.values() for pane in card]
    for pane in (k for k in panes if suits(k, session.snapshot.compiled) and session.offers(k.key)):
        view = d.pane(window, pane.key)
        # From the second example of a batch, to a lone example and to the middle of another.
        for later in (Position(0), Position(2, 2)):
            session.playback.go_to(Position(2))
            session.select(Quantity("output", int(name == "masked attention"), 0, example=1))
            catch_up(window)
            widgets = painters_in(view)
            old = [picture(widget) for widget in widgets]
            # The views hear of this only later, as they do when the network is slow.
            session.place(later)
            between = [picture(widget) for widget in widgets]
            session.changed.emit()
            catch_up(window)
            for widget, before, meanwhile in zip(widgets, old, between, strict=True):
                is_new = meanwhile.size() != picture(widget).size() or meanwhile == picture(widget)
                assert meanwhile == before or is_new, (pane.key, type(widget).__name__)
            painted += len(widgets)
    assert painted > 20


def test_a_click_on_a_painting_that_is_out_of_date_selects_a_number_of_the_present(open_window):
    window = open_window(project_of(NETWORKS["batches"]))
    session, canvas = window.session, d.pane(window, "network").canvas
    session.playback.go_to(Position(2))
    place, _ = d.spot(window, "output", 0, 0)
    session.place(Position(0))
    d.QTest.mouseClick(canvas, d.LEFT, d.PLAIN, place.toPoint())
    assert session.focus == Quantity("output", 0, 0, example=0)
