"""Checking a gradient: nudge a weight, and set the measured slope beside backpropagation's."""

import math
from html import escape

from neurosim.lab.inspection.loss_landscape import GradientCheck, check_gradient
from neurosim.language import InputError, read_number, show, show_full, tr, trn
from neurosim.ui.explain.formula_html import result_html
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField
from neurosim.ui.widgets.rich_text import RichTextView


class GradientView(View):
    """Shows the loss with one weight a little higher and a little lower, and the slope between."""

    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._nudge = 0.001
        self.weight = WeightChoice(session)
        self.nudge = TextField(self._set_nudge)
        self.page = RichTextView(tr("Gradient check"))
        factory.with_name_and_tip(
            self.nudge, tr("Nudge"), tr("How far the weight is moved each way")
        )
        self.nudge.setFixedWidth(theme.px(90))
        weight_label = factory.label(tr("Weight"), wrap=False)
        nudge_label = factory.label(tr("Nudge") + " ε", wrap=False)
        self.scope = factory.label(style="faint")
        controls = factory.row(
            weight_label, self.weight, nudge_label, self.nudge, self.scope, spacing=8
        )
        controls.setStretch(4, 1)
        self.setLayout(factory.column(controls, self.page, spacing=2, margin=6))

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        self.weight.refresh()
        self.nudge.present(show_full(self._nudge))
        # An example with no target has no loss, so the first batch stands in for it.
        trace = snapshot.trace if snapshot.trace.target is not None else snapshot.first_batch
        # It is −1 for a bias that is written as a threshold.
        sign = session.formatter.sign(session.plotted_weight())
        check = check_gradient(trace, session.plotted_indices[0], sign * self._nudge)
        self.page.present(
            f'<table cellpadding="1">{self._rows(check, sign)}</table>'
            f'<div class="faint">{escape(self._verdict(check))}</div>'
        )
        scope = trn(
            "The loss is that of the example on screen, without penalty or dropout.",
            (
                "The loss is that of the {n} examples of the batch on screen, "
                "without penalty or dropout."
            ),
            trace.size,
        )
        self.scope.setText(scope)

    def _rows(self, check: GradientCheck, sign: int) -> str:
        """Return the HTML rows with the two losses, and the slope as measured and as computed."""
        formatter, nudge = self.session.formatter, self._nudge
        name, loss = formatter.symbol(self.session.plotted_weight()).html, formatter.loss
        digits = max(formatter.notation.digits, 8)
        above, below = show(check.loss_above, digits), show(check.loss_below, digits)
        weight = sign * check.weight
        measured = result_html(show(sign * check.measured, 6))
        computed = result_html(show(sign * check.backpropagated, 6))
        quotient = f"({above} − {below}) / (2 · {show(nudge, 12)})"
        rows = [
            (f"{loss}({name} + ε)", f"{loss}({show(weight + nudge, 6)}) = {above}"),
            (f"{loss}({name} − ε)", f"{loss}({show(weight - nudge, 6)}) = {below}"),
            (escape(tr("Measured slope")), f"{quotient} ≈ {measured}"),
            (escape(tr("Backpropagation")), f"∂{loss}/∂{name} = {computed}"),
        ]
        return "".join(
            f"<tr><td>{left}&nbsp;&nbsp;</td><td>{right}</td></tr>" for left, right in rows
        )

    def _verdict(self, check: GradientCheck) -> str:
        if self.session.project.training.rule == "perceptron":
            return tr("The perceptron's cost is a staircase: it has no slope to descend.")
        if math.isclose(check.measured, check.backpropagated, rel_tol=1e-3, abs_tol=1e-7):
            return tr("They agree: the gradient is the slope of the loss.")
        return tr("They differ: the nudge is too large or too small, or it crosses a kink.")

    def _set_nudge(self, text: str) -> None:
        nudge = read_number(text)
        if not 1e-12 <= nudge <= 100:
            raise InputError(tr("It must be {limit}.", limit="≥ 1e−12, ≤ 100"))
        self._nudge = nudge
        self.refresh()
