"""The test set: sealed until it is opened, and each look is counted."""

from neurosim.data.split import TEST
from neurosim.lab.evaluation import test_scores
from neurosim.lab.score_texts import report_text, threshold_text
from neurosim.language import show_count, tr, trn
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, waiting


class TestSetView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores = factory.label(style="heading")
        self.advice, self.count = factory.label(), factory.label(style="faint")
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
        times, rows = session.project.test_opened, session.snapshot.compiled.examples.counts[TEST]
        scores = (
            None
            if session.playback.racing
            else test_scores.saved_scores_for(session.project, session.snapshot)
        )
        text = report_text(scores) if scores else tr("The test set is sealed")
        if scores and (threshold := session.snapshot.architecture.heads[0].cutoff):
            text = f"{text} {threshold_text(threshold)}"
        self.scores.setText(text)
        self.advice.setText(
            tr(
                "These are the scores of the weights on screen, on {n} examples that took no part "
                "in training or tuning.",
                n=show_count(rows),
            )
            if scores
            else tr(
                "Its {n} examples give one honest measurement. Open it last, when you have "
                "chosen the network by validation.",
                n=show_count(rows),
            )
        )
        self.count.setText(
            trn(
                "Opened {n} time.",
                "Opened {n} times. Choosing by these scores makes them too hopeful.",
                times,
            )
            if times
            else tr("Never opened.")
        )
        self.button.setEnabled(not scores and session.allows("open_test"))

    def _open(self) -> None:
        session = self.session
        session.playback.pause()
        project, compiled, weights = (
            session.project,
            session.snapshot.compiled,
            session.snapshot.weights,
        )
        text = tr("Scoring the test set…")
        score = waiting.wait_for(self, text, lambda _: test_scores.measure(compiled, weights))
        # A look cannot be undone.
        session.annotate(
            test_opened=project.test_opened + 1, test_scores=(*project.test_scores, score)
        )
