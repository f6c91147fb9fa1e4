"""The lines with which a script reads the rows of a table, and prepares them for the network."""

from collections.abc import Iterator, Sequence

from neurosim.data.preparation.columns import CategoryColumn
from neurosim.engine.arithmetic import Array
from neurosim.export.code.input_writers import input_writer
from neurosim.export.code.literals import list_literal
from neurosim.export.code.script_inputs import call_source, cell_columns, table_lines
from neurosim.export.code.text_generation import write_function_source
from neurosim.lab.input_plane import varied_columns
from neurosim.lab.inspection.text_generation import can_write
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject

# A script holds so many examples, or only one if there are more than so many columns.
_MOST_EXAMPLES = 5
_MANY_COLUMNS = 20

_PREDICT = '''

def predict_all(examples):
    """{about_all}"""
    cells, unknown = examples.read(COLUMNS){reading}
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


class TableScript:
    """Writes the lines of a script that depend on its data being a table.

    The other kinds of data are subclasses, which replace some of the lines. `script.py` uses these
    for the script that predicts, and `pytorch/` for the one that trains.
    """

    # Whether the script has the function `answer`, which names the answer for each target.
    has_answer = True
    # The parameters of the script's function `inputs`.
    input_parameters = "cells"

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.data = compiled.project.data
        self.encoder = compiled.encoder
        self.input_writer = input_writer(compiled.architecture)

    # The preparation, which both sorts of script have

    def preparation_lines(self, columns: Sequence[int]) -> Iterator[str]:
        """Yield the constants and the function `inputs`, for cells that have these columns."""
        yield from self._token_lines()
        # The inputs before the first word are those that come from numbers and categories.
        if self.encoder.first_word:
            yield from table_lines(self.compiled, columns)
        about = self.input_writer.about()
        yield f'\n\ndef inputs({self.input_parameters}):\n    """{about}"""'
        yield from (f"    {line}" for line in self._inputs_body(columns))

    def _token_lines(self) -> Iterator[str]:
        """Yield the constants of the vocabulary, if there is one."""
        if self.encoder.tokens:
            yield f"TOKENS = {list_literal(self.encoder.tokens)}"

    def _inputs_body(self, columns: Sequence[int]) -> Iterator[str]:
        """Yield the statements of the script's function `inputs`."""
        if self.data.has_tokens:
            first = columns.index(self.data.columns.index(self.data.inputs[0]))
            stop = first + self.compiled.architecture.sequence_length
            tokens = f"cells[:, {first}:{stop}]"
            yield f"return token_sequences(np.nan_to_num({tokens}, nan=-1).astype(int))"
        else:
            yield from self.input_writer.table_body()

    # The script that predicts

    def about(self) -> str:
        """Return the script's docstring."""
        return tr(
            "A network from neurosim. Call predict(row) with a row such as those of EXAMPLES, "
            "or run this script with the name of a CSV file that has those columns."
        )

    def example_lines(self) -> Iterator[str]:
        """Yield EXAMPLES, which the script answers if it is given no file."""
        yield "EXAMPLES = ["
        yield from (f"    {example!r}," for example in self._examples())
        yield "]"

    def closing_lines(self, torch: bool) -> Iterator[str]:
        """Yield all that comes after the network: the preparation, and the ways to use it."""
        columns = cell_columns(self.compiled)
        yield from self.preparation_lines(columns)
        yield "\n\n# " + tr("How the table of examples was written.")
        yield "COLUMNS = ["
        yield from (f"    {self._column_source(column)}," for column in columns)
        yield "]"
        if can_write(self.compiled):
            yield write_function_source(self.compiled, torch)
        yield self._predict_source(reading="", arguments="cells[row : row + 1]")

    def _examples(self) -> list[dict[str, object]]:
        """Return the first few rows of the data, each as its cells by their columns' names."""
        data = self.data
        shown = sorted(varied_columns(self.compiled.examples))
        count = min(len(data.rows), 1 if len(shown) > _MANY_COLUMNS else _MOST_EXAMPLES)
        return [
            {data.columns[column]: data.rows.cell(row, column) for column in shown}
            for row in range(count)
        ]

    def _column_source(self, column: int) -> str:
        """Return the source of the object that reads one column's cells."""
        described = self.data.input_column(column)
        if self.data.tokens and isinstance(described, CategoryColumn):
            return f"CategoryColumn({described.name!r}, TOKENS)"
        return call_source(described)

    def _predict_source(self, reading: str, arguments: str) -> str:
        """Return `predict_all`, `predict` and the main program.

        `reading` is any further code that reads the examples, and `arguments` go to `inputs`.
        """
        input_lines = self.input_writer.one_example_lines(f"inputs({arguments})")
        return _PREDICT.format(
            about_all=tr("The answers for some examples, and why any of them has none."),
            about=tr("The answer for each target, in its own units or by the name of its class."),
            reading=reading,
            inputs="\n        ".join(input_lines),
            no_value=tr("A feature has no value for this example."),
            targets=list(self.data.targets),
        )

    # The script that trains

    def listed_inputs(self) -> dict[int, Sequence[str]]:
        """Return the input columns of the script's table, each with the words it may hold."""
        return {
            column: self.encoder.tokens or self.data.rows.words[column]
            for column in sorted(varied_columns(self.compiled.examples))
        }

    def array_lines(self, rows: Array) -> Iterator[str]:
        """Yield any inputs of these rows that stand apart from the script's table."""
        yield from ()

    def training_preparation_lines(self, columns: Sequence[int]) -> Iterator[str]:
        """Yield the definitions that `training_input_lines` use."""
        yield from self.preparation_lines(columns)
        yield "\n"

    def training_input_lines(self) -> Iterator[str]:
        """Yield the lines that make the array x from the script's table."""
        yield f"{self.input_writer.variables} = inputs({self.input_parameters})"

    def augmenting_lines(self) -> Iterator[str]:
        """Yield the lines that alter a batch x at random: for a table, by adding noise."""
        noise = self.data.augmentation.noise
        sizes = (noise * self.encoder.deviation / self.encoder.spread).round(6)
        sizes = self.input_writer.as_example(sizes)
        yield f"x = x + torch.randn_like(x) * x.new_tensor({sizes.tolist()})"
