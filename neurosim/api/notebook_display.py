"""Plain dicts and lists that a notebook shows as tables and figures."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import show, show_count, tr

_MOST_ROWS = 200
_STYLE = """<style>
.neurosim { background: #fff; color: #111; padding: .6em }
.neurosim .small { display: inline-block; vertical-align: top; margin: .3em 1.5em .3em 0 }
.neurosim .small svg { zoom: 1.33 }
.neurosim .caption { font-weight: bold; margin: .2em 0 }
.neurosim .fact, .neurosim .steps tbody th { text-align: left }
</style>"""

Html = Callable[[], Iterable[str]]


class _Shown:
    """A value that a notebook shows as HTML, which is made only if the notebook asks for it."""

    html: Html

    def _repr_html_(self) -> str:
        # Jupyter would take a user's $…$ for a formula.
        classes = "neurosim tex2jax_ignore mathjax_ignore"
        return f'{_STYLE}<div class="{classes}">{"".join(self.html())}</div>'


class ShownDict(dict[str, Any], _Shown):
    """A dict that a notebook shows as HTML. It is pickled and copied as a plain dict."""

    def __init__(self, values: dict[str, Any], html: Html) -> None:
        super().__init__(values)
        self.html = html

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (dict(self),)


class ShownList(list[dict[str, Any]], _Shown):
    """A list that a notebook shows as HTML. It is pickled and copied as a plain list."""

    def __init__(self, values: Iterable[dict[str, Any]], html: Html) -> None:
        super().__init__(values)
        self.html = html

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (list(self),)


def parts_html(open_project: OpenProject, *keys: Any) -> Iterable[str]:
    """Return the HTML for the parts of the report that have these keys."""
    from neurosim.export.documents import report
    from neurosim.export.paper import blocks

    return blocks.as_html(block for key in keys for block in report.PARTS[key][1](open_project))


def steps_html(open_project: OpenProject, step: int) -> Iterable[str]:
    """Yield the HTML for the first rows of the step table."""
    from neurosim.export.documents import step_tables
    from neurosim.export.paper import blocks
    from neurosim.teaching.notation.conventions import conventions_of, joined
    from neurosim.teaching.step_table import StepTable

    table = StepTable(open_project.run, open_project.project.notation)
    yield blocks.paragraph(joined(conventions_of(open_project.run, table.formatter, step))).html
    yield from step_tables.html_table(table.columns, islice(table.rows(step), _MOST_ROWS))
    yield _truncation_note(table.length(step))


def rows_html(rows: list[dict[str, Any]]) -> Iterable[str]:
    """Yield the HTML for a numbered table of the first rows."""
    from neurosim.export.number_tables import NumberTable
    from neurosim.export.paper import blocks

    def text(cell: Any) -> str:
        if cell is None:
            return ""
        return cell if isinstance(cell, str) else show(cell)

    lines = [[str(k), *map(text, row.values())] for k, row in enumerate(rows[:_MOST_ROWS], 1)]
    if rows:
        yield from blocks.as_html(blocks.tables(NumberTable("", ["", *rows[0]], lines), 30))
    yield _truncation_note(len(rows))


def tuning_html(tuning: Any) -> Iterable[str]:
    """Return the HTML for a tuning's table of results."""
    from neurosim.export.documents import report
    from neurosim.export.paper import blocks

    return blocks.as_html(report.tuning_table(tuning, _MOST_ROWS))


def _truncation_note(count: int) -> str:
    """Return a note that only the first rows are shown, or "" if all of them are."""
    if count <= _MOST_ROWS:
        return ""
    text = tr("The first {n} of {all} rows.", n=_MOST_ROWS, all=show_count(count))
    return f"<p>{text}</p>"
