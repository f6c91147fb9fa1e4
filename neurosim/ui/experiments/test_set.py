"""The Test set pane. The set is sealed: it is scored only on request, and each request is counted.

This is a view of the program, and not a file of tests.
"""

from neurosim.data.split import TEST
from neurosim.lab.evaluation import test_scores
from neurosim.lab.score_texts import report_text, threshold_text
from neurosim.language import show_count, tr, trn
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, waiting


class TestSetView(View):
    """Shows the test scores if they were measured for the weights on screen, or offers to do so."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores = factory.label(style="heading")
        self.advice = factory.label()
        self.count = factory.label(style="faint")
        self.button = factory.button(
            tr("Open the test set"),
            self._open,
            tr("Score the weights on screen on the test set. The project counts each look"),
        )
        actions = factory.row(self.button, self.count, spacing=12)
        actions.setStretch(1, 1)
        self.setLayout(
            factory.column(self.scores, self.advice, actions, None, spacing=8, margin=14)
        )

    def refresh(self) -> None:
        session = self.session
        snapshot = session.snapshot
        example_count = show_count(snapshot.compiled.examples.counts[TEST])
        scores = None
        if not session.playback.is_playing_fast:
            scores = test_scores.saved_scores_for(session.project, snapshot)
        if scores:
            heading = report_text(scores)
            if threshold := snapshot.architecture.heads[0].cutoff:
                heading += f" {threshold_text(threshold)}"
            advice = tr(
                "These are the scores of the weights on screen, on {n} examples that took no part "
                "in training or tuning.",
                n=example_count,
            )
        else:
            heading = tr("The test set is sealed")
            advice = tr(
                "Its {n} examples give one honest measurement. Open it last, when you have "
                "chosen the network by validation.",
                n=example_count,
            )
        self.scores.setText(heading)
        self.advice.setText(advice)
        self.count.setText(_times_opened_text(session.project.test_opened))
        self.button.setEnabled(not scores and session.allows("open_test"))

    def _open(self) -> None:
        """Score the weights on screen on the test set, and record that in the project."""
        session = self.session
        session.playback.pause()
        project = session.project
        compiled = session.snapshot.compiled
        weights = session.snapshot.weights
        message = tr("Scoring the test set…")
        score = waiting.wait_for(self, message, lambda _: test_scores.measure(compiled, weights))
        # Unlike an edit, an annotation cannot be undone, and neither can a look at the test set.
        session.annotate(
            test_opened=project.test_opened + 1, test_scores=(*project.test_scores, score)
        )


def _times_opened_text(times: int) -> str:
    if not times:
        return tr("Never opened.")
    return trn(
        "Opened {n} time.",
        "Opened {n} times. Choosing by these scores makes them too hopeful.",
        times,
    )
