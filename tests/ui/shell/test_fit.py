"""On each screen and in each language, no control is cut short, covered or without a name."""

from itertools import combinations

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits, input_output_edits
from neurosim.project.examples.catalogue import EXAMPLES, built_in
from neurosim.ui.state.cards import PANES
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard.focus import tab_stops
from tests.export.cases import GRAPH
from tests.projects import EDGE, project_of
from tests.ui.driving import pane, press, settle

# The last is 1920×1080 at 150%.
SCREENS = [(1024, 600), (1366, 768), (1280, 720)]
TITLE_AND_TASK_BARS = 62


@pytest.fixture(params=SCREENS, ids=str)
def screen(request):
    theme.scale_to_screen(*request.param)
    yield request.param[0], request.param[1] - TITLE_AND_TASK_BARS
    theme.scale_to_screen(1366, 768)


def faults(window):
    for part in window.centralWidget().findChildren(QWidget):
        if part.visibleRegion().isEmpty():
            continue
        if isinstance(part, QLabel) and part.wordWrap():
            if part.height() < part.heightForWidth(part.width()) - 2:
                yield "cut", part.text()
        elif isinstance(part, QAbstractButton) and part.text():
            if part.width() < part.fontMetrics().horizontalAdvance(part.text().strip()):
                yield "cut", part.text()
        elif isinstance(part, QLabel) and part.width() < part.sizeHint().width() - 2:
            yield "cut", part.text()
    stops = list(tab_stops(window.centralWidget()))
    yield from (("nameless", type(stop).__name__) for stop in stops if not stop.accessibleName())
    for one, other in combinations(stops, 2):
        both = [
            stop.visibleRegion().translated(stop.mapTo(window, stop.rect().topLeft()))
            for stop in (one, other)
        ]
        if both[0].intersects(both[1]) and not one.isAncestorOf(other):
            yield "covered", one.accessibleName(), other.accessibleName()


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "it"])
def test_every_pane_fits(screen, open_window, language):
    window, found, seen = open_window("and", language), set(), set()
    window.resize(*screen)
    projects = [EXAMPLES[key].project() for key in ("and", "moons", "wave", "two_tasks", "digits")]
    projects += [
        edits.set_hidden(input_output_edits.autoencode(each), [2], "tanh") for each in projects[-2:]
    ]
    projects += map(built_in, ("six_reviews", "review_words", "sunspots", "attention", "reverse"))
    for project in (*projects, project_of(GRAPH), project_of(EDGE)):
        window.documents.begin(OpenProject.of(project))
        press(window, "F7")
        settle()
        for key in [key for card in window.window_layout.cards.values() for key in card.offered]:
            if key not in seen or key in ("network", "network_settings", "data_settings"):
                seen.add(key)
                pane(window, key)
                found |= set(faults(window))
    assert (window.width(), window.height()) == screen
    assert found == set()
    unseen = {pane.key for panes in PANES.values() for pane in panes} - seen
    assert unseen == {"lesson", "lesson_editor", "biology"}
