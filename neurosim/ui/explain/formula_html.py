"""Sets explanations as HTML: one in full, or several with a line each."""

from neurosim.teaching.explain import Explanation
from neurosim.teaching.explain.explanation import ExplanationHtml
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.widgets import theme

# The numbers of a line may wrap if they hold more links than this.
_MOST_UNWRAPPED_LINKS = 6


def summary_sentence(explanations: list[Explanation]) -> str:
    """Return the plain text that stands above the formulas of one stage."""
    first, last = explanations[0], explanations[-1]
    if first.quantity.kind in ("change", "input") or first.sentence == last.sentence:
        return first.sentence
    return f"{first.sentence} {last.sentence}"


def formulas_html(quantities: list[Quantity], lines: list[ExplanationHtml], size: float) -> str:
    """Return the formulas of these numbers, at `size` times the usual font size."""
    if len(lines) == 1:
        return _in_full(lines[0], theme.px(17 * size))
    return _in_brief(quantities, lines, theme.px(14 * size))


def result_html(text: str) -> str:
    """Return a number, highlighted as the result of a formula."""
    return f'<span class="result">&nbsp;{text}&nbsp;</span>'


def _in_symbols(line: ExplanationHtml) -> str:
    return line.formula if line.equals == "⇒" else f"{line.name} {line.sign} {line.formula}"


def _conclusion(line: ExplanationHtml) -> str:
    if line.equals == "⇒":
        return f"⇒ {line.name} = {result_html(line.result)}"
    return f"{line.equals} {result_html(line.result)}"


def _in_full(line: ExplanationHtml, pixels: int) -> str:
    """Return one formula in symbols, with the same in numbers under it."""
    numbers = f"<br>= {line.numbers} " if line.numbers else " "
    return (
        f'<div style="font-size:{pixels}px; margin-top:4px">'
        f"{_in_symbols(line)}{numbers}{_conclusion(line)}</div>"
    )


def _in_brief(quantities: list[Quantity], lines: list[ExplanationHtml], pixels: int) -> str:
    """Return a table with a row for each formula. A weight's new value shares its change's row."""
    rows: list[str] = []
    for quantity, line in zip(quantities, lines, strict=True):
        if quantity.kind == "new":
            rows[-1] += (
                f'<td style="padding-left:16px; white-space:nowrap">{line.name} ← '
                f"{line.numbers} {_conclusion(line)}</td>"
            )
        else:
            worked = f"{'= ' if line.numbers else ''}{line.numbers} {_conclusion(line)}"
            # If the line must break, it does so between the symbols and the numbers.
            wraps = "normal" if line.numbers.count("<a") > _MOST_UNWRAPPED_LINKS else "nowrap"
            rows.append(
                f'<td>{_in_symbols(line)} <span style="white-space:{wraps}">{worked}</span></td>'
            )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        '<table cellspacing="0" cellpadding="1" '
        f'style="font-size:{pixels}px; margin-top:3px">{body}</table>'
    )
