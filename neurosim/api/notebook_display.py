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
    """The HTML is made only if a notebook asks for it."""

    html: Html

    def _repr_html_(self) -> str:
        # Jupyter would take a user's $…$ for a formula.
        classes = "neurosim tex2jax_ignore mathjax_ignore"
        return f'{_STYLE}<div class="{classes}">{"".join(self.html())}</div>'


class ShownDict(dict[str, Any], _Shown):
    def __init__(self, values: dict[str, Any], html: Html) -> None:
        super().__init__(values)
        self.html = html

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (dict(self),)


class ShownList(list[dict[str, Any]], _Shown):
    def __init__(self, values: Iterable[dict[str, Any]], html: Html) -> None:
        super().__init__(values)
        self.html = html

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (list(self),)


def parts_html(open_project: OpenProject, *keys: Any) -> Iterable[str]:
    """Parts of the report."""
    from neurosim.export.documents import report
    from neurosim.export.paper import blocks

    return blocks.as_html(block for key in keys for block in report.PARTS[key][1](open_project))


def steps_html(open_project: OpenProject, step: int) -> Iterable[str]:
    from neurosim.export.documents import step_tables
    from neurosim.export.paper import blocks
    from neurosim.teaching.notation.conventions import conventions_of, joined
    from neurosim.teaching.step_table import StepTable

    table = StepTable(open_project.run, open_project.project.notation)
    yield blocks.paragraph(joined(conventions_of(open_project.run, table.formatter, step))).html
    yield from step_tables.html_table(table.columns, islice(table.rows(step), _MOST_ROWS))
    yield _more(table.length(step))


def rows_html(rows: list[dict[str, Any]]) -> Iterable[str]:
    from neurosim.export.number_tables import NumberTable
    from neurosim.export.paper import blocks

    def text(cell: Any) -> str:
        return "" if cell is None else cell if isinstance(cell, str) else show(cell)

    lines = [[str(k), *map(text, row.values())] for k, row in enumerate(rows[:_MOST_ROWS], 1)]
    yield from (
        blocks.as_html(blocks.tables(NumberTable("", ["", *rows[0]], lines), 30)) if rows else ()
    )
    yield _more(len(rows))


def tuning_html(tuning: Any) -> Iterable[str]:
    from neurosim.export.documents import report
    from neurosim.export.paper import blocks

    return blocks.as_html(report.tuning_table(tuning, _MOST_ROWS))


def _more(count: int) -> str:
    text = tr("The first {n} of {all} rows.", n=_MOST_ROWS, all=show_count(count))
    return f"<p>{text}</p>" * (count > _MOST_ROWS)
