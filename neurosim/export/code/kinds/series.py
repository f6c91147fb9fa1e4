"""The lines with which a script takes the dates of a series, and forecasts their values."""

from collections.abc import Iterator

import numpy as np

from neurosim.data.new_cells import number_column
from neurosim.data.options import ReadAs
from neurosim.data.preparation.new_rows import SeriesColumns
from neurosim.data.preparation.series import carried_forward
from neurosim.data.series.data import DATE, VALUE, SeriesData
from neurosim.export.code.kinds.table import TableScript
from neurosim.export.code.literals import list_literal
from neurosim.export.code.script_inputs import call_source, cell_columns, vector_source
from neurosim.language import tr

_OUTPUTS = """\
    outputs = [float(network({inputs})[1][0]) for x in {examples}]
    return np.array(outputs) * {spread!r} + {mean!r}"""

_FORECAST = '''

def outputs_for(windows):
    """{about_outputs}"""
{outputs_body}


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


class SeriesScript(TableScript):
    """Writes a script that holds the series' own dates and values, and forecasts from them."""

    data: SeriesData
    has_answer = False

    def about(self) -> str:
        return tr(
            "A network from neurosim. Call predict(values) or forecast(values, count), or run this "
            "script with the name of a CSV file that has the dates to forecast."
        )

    def closing_lines(self, torch: bool) -> Iterator[str]:
        yield from self._history_lines()
        yield from self.preparation_lines(cell_columns(self.compiled))
        yield _FORECAST.format(
            about_outputs=tr(
                "The network's output for each window of values, in the series' units."
            ),
            about_forecast=tr("So many more values, each predicted from the ones before it."),
            about=tr("The next value of the series, from a list of those before it."),
            about_all=tr("The value that is predicted for each row, or NaN if there is none."),
            outputs_body=self._outputs_body(torch),
        )

    def _outputs_body(self, torch: bool) -> str:
        """Return the body of the script's `outputs_for`, which may only say why it cannot work."""
        if refusal := self.data.forecast_refusal():
            return f"    raise ValueError({refusal!r})"
        target = self.compiled.targets[0]
        return _OUTPUTS.format(
            inputs="torch.tensor(x)" if torch else "x",
            examples=self.input_writer.examples_in("inputs(windows)"),
            spread=float(target.spread),
            mean=float(target.mean),
        )

    def _examples(self) -> list[dict[str, object]]:
        """Return the last values, and a place for one more."""
        latest = carried_forward(self.data.rows.values[:, VALUE])[-self.data.series.past :]
        return [{self.data.columns[VALUE]: value} for value in [*latest.tolist(), None]]

    def _history_lines(self) -> Iterator[str]:
        """Yield the constants that name the series' columns, and hold its dates and values."""
        data = self.data
        history = data.history()
        dates = [data.rows.cell(row, DATE) for row in range(len(data.rows))]
        where = (data.read_as or ReadAs()).where
        names = SeriesColumns(data.columns[DATE], data.columns[VALUE], where)
        yield f"NAMES = {call_source(names)}"
        yield f"VALUE = {call_source(number_column(data, VALUE))}"
        yield f"WINDOWS = {call_source(data.windows)}"
        yield f"HISTORY = History(\n    times=exact_times({list_literal(dates, most_cells=300)}),"
        yield f"    values={vector_source(np.asarray(history.values, float))},"
        yield from (f"    {key}={getattr(history, key)!r}," for key in history._field_defaults)
        yield ")"
