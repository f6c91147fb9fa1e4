"""The part of a script that takes new examples, or the dates of a series, and prints answers."""

from collections.abc import Iterator

import numpy as np

from neurosim.data import series
from neurosim.data.new_cells import number_column
from neurosim.data.options import ReadAs
from neurosim.data.preparation.columns import CategoryColumn
from neurosim.data.preparation.new_rows import SeriesColumns
from neurosim.data.preparation.series import carried_forward
from neurosim.export.code.literals import list_literal
from neurosim.export.code.script_inputs import (
    call_source,
    cell_columns,
    preparation_lines,
    vector_source,
)
from neurosim.lab.input_plane import varied_columns
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject

_EXAMPLES = 5

_PREDICT = '''

def predict_all(examples):
    """{about_all}"""
    cells, unknown = examples.read(COLUMNS){sentences}
    answers = []
    for row in range(len(cells)):
        {inputs}
        if not np.isfinite(x).all():
            unknown.setdefault(row, Unknown({no_value!r}))
        answers.append({{}} if row in unknown else answer(x))
    return answers, unknown


def predict(row):
    """{about}"""
    answers, unknown = predict_all(examples_from([row]))
    if unknown:
        raise unknown[0]
    return answers[0]


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        examples = read_csv(sys.argv[1]) if sys.argv[1:] else examples_from(EXAMPLES)
        answers, unknown = predict_all(examples)
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(str(error))
    for row, error in sorted(unknown.items()):
        print(f"{{row + 1}}: {{error}}", file=sys.stderr)
    table = csv.DictWriter(sys.stdout, {targets!r}, lineterminator="\\n")
    table.writeheader()
    table.writerows(answers)'''

_FORECAST = '''

def outputs_for(windows):
    """{about_outputs}"""
    outputs = [float(network({given})[1][0]) for x in inputs(windows){first}]
    return np.array(outputs) * {spread!r} + {mean!r}


def forecast(values, count):
    """{about_forecast}"""
    return WINDOWS.forecast(np.array(values, dtype=float), count, outputs_for).tolist()


def predict(values):
    """{about}"""
    return forecast(values, 1)[0]


def predict_all(examples):
    """{about_all}"""
    rows = NAMES.find(HISTORY, examples.header, examples.texts())
    values = np.full(len(rows.times), np.nan)
    if rows.value_column is not None:
        cells, _ = examples.read([VALUE._replace(name=examples.header[rows.value_column])])
        values = np.where(rows.left_out, np.nan, cells[:, 0])
    known, places = HISTORY.joined(rows.times, values)
    return np.where(rows.left_out, np.nan, WINDOWS.predict_at(known, places, outputs_for))


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        answers = predict_all(read_csv(sys.argv[1]) if sys.argv[1:] else examples_from(EXAMPLES))
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(str(error))
    lines = [[None if np.isnan(value) else value] for value in answers.tolist()]
    csv.writer(sys.stdout, lineterminator="\\n").writerows([[VALUE.name], *lines])'''


def example_lines(compiled: CompiledProject) -> Iterator[str]:
    """Yield EXAMPLES: the first rows of a table, or a series' last values and a place for more."""
    data, shown = compiled.project.data, sorted(varied_columns(compiled.examples))
    if data.series:
        latest = carried_forward(data.rows.values[:, series.VALUE])[-data.series.past :]
        examples = [{data.columns[series.VALUE]: value} for value in [*latest.tolist(), None]]
    else:
        rows = range(min(len(data.rows), 1 if len(shown) > 20 else _EXAMPLES))
        examples = [{data.columns[k]: data.rows.cell(row, k) for k in shown} for row in rows]
    yield "EXAMPLES = ["
    yield from (f"    {example!r}," for example in examples)
    yield "]"


def predicting_lines(compiled: CompiledProject) -> Iterator[str]:
    """Yield the preparation and `predict`, which hands each example's inputs to `answer`."""
    data, columns = compiled.project.data, cell_columns(compiled)
    yield from preparation_lines(compiled, columns)
    yield "\n\n# " + tr("How the table of examples was written.")
    yield "COLUMNS = ["
    for column in columns:
        described = data.input_column(column)
        if data.tokens and isinstance(described, CategoryColumn):
            yield f"    CategoryColumn({described.name!r}, TOKENS),"
        else:
            yield f"    {call_source(described)},"
    yield "]"
    given = "cells[row : row + 1]" + (", [sentences[row]]" if data.sentences else "")
    inputs = f"(x,) = inputs({given})"
    if compiled.architecture.sequence_length:
        inputs = f"(x,), (length,) = inputs({given})\n        x = x[:length]"
    yield _PREDICT.format(
        about_all=tr("The answers for some examples, and why any of them has none."),
        about=tr("The answer for each target, in its own units or by the name of its class."),
        sentences="\n    sentences = examples.sentences(SENTENCES)" if data.sentences else "",
        inputs=inputs,
        no_value=tr("A feature has no value for this example."),
        targets=list(data.targets),
    )


def forecasting_lines(compiled: CompiledProject, torch: bool) -> Iterator[str]:
    """Yield a series' own dates and values, and the functions that go on from them."""
    data, target = compiled.project.data, compiled.targets[0]
    history = series.history_of(data)
    labels = [data.rows.cell(row, series.DATE) for row in range(len(data.rows))]
    names = SeriesColumns(data.columns[0], data.columns[1], (data.read_as or ReadAs()).where)
    yield f"NAMES = {call_source(names)}"
    yield f"VALUE = {call_source(number_column(data, series.VALUE))}"
    yield f"WINDOWS = {call_source(series.windows_of(data))}"
    yield f"HISTORY = History(\n    times=exact_times({list_literal(labels, most=300)}),"
    yield f"    values={vector_source(np.asarray(history.values, float))},"
    yield from (f"    {key}={getattr(history, key)!r}," for key in history._field_defaults)
    yield ")"
    yield from preparation_lines(compiled, cell_columns(compiled))
    yield _FORECAST.format(
        about_outputs=tr("The network's output for each window of values, in the series' units."),
        about_forecast=tr("So many more values, each predicted from the ones before it."),
        about=tr("The next value of the series, from a list of those before it."),
        about_all=tr("The value that is predicted for each row, or NaN if there is none."),
        given="torch.tensor(x)" if torch else "x",
        first="[0]" if data.sequence else "",
        spread=float(target.spread),
        mean=float(target.mean),
    )
