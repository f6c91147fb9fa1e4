"""Reading the window as a person does: the texts that it paints, and the moments to look at."""

import re
from typing import NamedTuple
from unittest.mock import patch

from bs4 import BeautifulSoup
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from neurosim.lab.runs.stages import Position
from neurosim.ui.state.view import View
from tests.ui import driving as d


class Ink(NamedTuple):
    text: str
    # The box that its letters fill.
    box: QRectF


def painted(widget):
    """Return the texts that a widget paints, in order, and the middles of what it crosses out."""
    texts, crosses = [], []
    draw_text, draw_lines = QPainter.drawText, QPainter.drawLines

    def note_text(painter, box, flags, text):
        whole = painter.boundingRect(QRectF(box), int(flags), text)
        margin = 0.18 * whole.height()
        if text:
            texts.append(Ink(text, whole.adjusted(0.5, margin, -0.5, -margin)))
        draw_text(painter, box, flags, text)

    def note_lines(painter, ends):
        crosses.append((ends[0] + ends[1]) / 2)
        draw_lines(painter, ends)

    with (
        patch.object(QPainter, "drawText", note_text),
        patch.object(QPainter, "drawLines", note_lines),
    ):
        widget.grab()
    return texts, crosses


def typeset(page):
    """Return the body of a page, with superscripts between ⟦ ⟧ and subscripts between ⟨ ⟩."""
    body = BeautifulSoup(page.toHtml(), "html.parser").body
    for span in body.find_all("span", style=re.compile("vertical-align:(super|sub)")):
        opening, closing = "⟦⟧" if "vertical-align:super" in span["style"] else "⟨⟩"
        span.string = f"{opening}{span.get_text()}{closing}"
    return body


def text_of(element):
    text = element.get_text().replace("⟧⟦", "").replace("⟩⟨", "").replace("\ufeff", "")
    return text.replace("\xa0", " ").strip()


def catch_up(window):
    """Wait until the run has arrived, and until each view has had its turn."""
    views = window.findChildren(View)
    d.wait_until(lambda: not window.session.playback.busy)
    d.wait_until(lambda: not any(view._later.isActive() for view in views))


def moments(window, every=3):
    """Go through a run of two examples, and stop before, during and after steps of each size."""
    session = window.session
    session.animates = False

    def arrived(name):
        catch_up(window)
        return name

    yield arrived("at the start")
    fine = (
        ("unit", "position", "layer", "phase")
        if session.snapshot.architecture.sequence_length
        else ("unit", "layer", "phase")
    )
    for grain in fine:
        session.set_view(grain=grain)
        goal, count = Position(session.open_project.position.step + 1), 0
        while session.open_project.position < goal:
            session.playback.step()
            if session.playback.busy:
                catch_up(window)
            count += 1
            if grain == "phase" or count % every == 0 or session.open_project.position == goal:
                yield arrived(f"{count} steps by {grain}")
    session.playback.step(forward=False)
    yield arrived("a phase back")
    for grain in ("example", "batch", "epoch"):
        session.playback.go_to(Position(0))
        session.set_view(grain=grain)
        session.playback.step()
        yield arrived(f"a step by {grain}")
    d.train(window)
    yield arrived("after training")
    session.playback.go_to(Position(3))
    yield arrived("after rewinding")
