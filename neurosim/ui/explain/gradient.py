"""Checking a gradient: nudge a weight, and set the measured slope beside backpropagation's."""

import math
from html import escape

from neurosim.lab.inspection.loss_landscape import check_gradient
from neurosim.language import InputError, read_number, show, show_full, tr, trn
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField
from neurosim.ui.widgets.rich_text import RichTextView


class GradientView(View):
    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._nudge = 0.001
        self.weight, self.nudge = WeightChoice(session), TextField(self._set_nudge)
        self.page = RichTextView(tr("Gradient check"))
        factory.described(self.nudge, tr("Nudge"), tr("How far the weight is moved each way"))
        self.nudge.setFixedWidth(theme.px(90))
        labels = (
            factory.label(tr("Weight"), wrap=False),
            factory.label(tr("Nudge") + " ε", wrap=False),
        )
        self.scope = factory.label(style="faint")
        controls = factory.row(labels[0], self.weight, labels[1], self.nudge, self.scope, spacing=8)
        controls.setStretch(4, 1)
        self.setLayout(factory.column(controls, self.page, spacing=2, margin=6))

    def refresh(self) -> None:
        session, snapshot, formatter = self.session, self.session.snapshot, self.session.formatter
        self.weight.refresh()
        self.nudge.present(show_full(self._nudge))
        # Before any step it is the first batch; afterwards, the one on screen.
        trace = snapshot.trace if snapshot.trace.target is not None else snapshot.first_batch
        q = session.plotted_weight()
        sign = formatter.sign(q)
        check = check_gradient(trace, session.plotted_indices[0], sign * self._nudge)
        name, loss, digits = (
            formatter.symbol(q).html,
            formatter.loss,
            max(formatter.notation.digits, 8),
        )
        above, below = show(check.loss_above, digits), show(check.loss_below, digits)
        measured, computed = sign * check.measured, sign * check.backpropagated
        if session.project.training.rule == "perceptron":
            verdict = tr("The perceptron's cost is a staircase: it has no slope to descend.")
        elif math.isclose(measured, computed, rel_tol=1e-3, abs_tol=1e-7):
            verdict = tr("They agree: the gradient is the slope of the loss.")
        else:
            verdict = tr("They differ: the nudge is too large or too small, or it crosses a kink.")
        examples = trn(
            "The loss is that of the example on screen, without penalty or dropout.",
            (
                "The loss is that of the {n} examples of the batch on screen, "
                "without penalty or dropout."
            ),
            trace.size,
        )
        rows = {
            f"{loss}({name} + ε)": (
                f"{loss}({show(sign * check.weight + self._nudge, 6)}) = {above}"
            ),
            f"{loss}({name} − ε)": (
                f"{loss}({show(sign * check.weight - self._nudge, 6)}) = {below}"
            ),
            escape(
                tr("Measured slope")
            ): f"({above} − {below}) / (2 · {show(self._nudge, 12)}) ≈ {_result(measured)}",
            escape(tr("Backpropagation")): f"∂{loss}/∂{name} = {_result(computed)}",
        }
        table = "".join(
            f"<tr><td>{left}&nbsp;&nbsp;</td><td>{right}</td></tr>" for left, right in rows.items()
        )
        self.page.present(
            f'<table cellpadding="1">{table}</table><div class="faint">{escape(verdict)}</div>'
        )
        self.scope.setText(examples)

    def _set_nudge(self, text: str) -> None:
        if not 1e-12 <= (nudge := read_number(text)) <= 100:
            raise InputError(tr("It must be {limit}.", limit="≥ 1e−12, ≤ 100"))
        self._nudge = nudge
        self.refresh()


def _result(value: float) -> str:
    return f'<span class="result">&nbsp;{show(value, 6)}&nbsp;</span>'
