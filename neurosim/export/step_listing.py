"""The step table as it is exported: trained to its end, with its notes, and within a limit."""

from collections.abc import Callable, Iterator
from functools import cached_property

from neurosim.export.number_tables import MOST_PRINTED_WEIGHTS, layer_title
from neurosim.export.progress import Progress, range_with_progress
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.language import EpochsError, InputError, show_count, tr
from neurosim.teaching.layer_rows import rows_of
from neurosim.teaching.notation.conventions import conventions_of, joined
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.step_table import StepCell, StepColumn, StepRow, StepTable, source_column

_TRAINING_SECONDS = 0.1
_ROWS_BETWEEN_REPORTS = 50
_SAMPLED_EXAMPLES = 16


class StepListing:
    """The table that `neurosim steps` prints. Making one trains the project's run that far.

    `most_rows` returns how many rows the kind of file takes. A longer table raises InputError.
    """

    def __init__(
        self,
        open_project: OpenProject,
        most_rows: Callable[["StepListing"], int],
        progress: Progress,
    ):
        self.project = open_project.project
        self.run = open_project.run
        self.progress = progress
        self.compiled = self.run.compiled
        self.table = StepTable(self.run, self.project.notation)
        self.formatter = self.table.formatter
        self.title = self.project.title or tr("Step table")
        self.widest = self.compiled.architecture.widest
        self.step = self._train(most_rows(self))

    def rows(self) -> Iterator[StepRow]:
        length = self.table.length(self.step)
        return map(
            self.table.row, range_with_progress(length, self.progress, _ROWS_BETWEEN_REPORTS)
        )

    def sample(self) -> list[StepRow]:
        """Return a few rows to measure the columns by, so that a long table can be streamed."""
        examples = {*range(_SAMPLED_EXAMPLES), self.compiled.batch - 1, self.step - 1}
        firsts = [self.table.index(k) for k in sorted(examples) if 0 <= k < self.step]
        places = range(len(self.table.units))
        return [self.table.row(first + k) for first in firsts for k in {*places[:20], places[-1]}]

    @property
    def conventions(self) -> list[str]:
        return conventions_of(self.run, self.formatter, self.step)

    @property
    def preface(self) -> str:
        """The conventions in force, as one line of text."""
        return joined(self.conventions)

    @property
    def layers(self) -> str:
        """Each layer's kind and activation, with a note if the weights are too many to print."""
        architecture = self.compiled.architecture
        listed = (
            joined(layer_title(self.formatter, layer) for layer in range(architecture.depth)) + "."
        )
        if architecture.parameter_count <= MOST_PRINTED_WEIGHTS:
            return listed
        return (
            f"{listed} "
            f"{tr('The starting weights are too many to print: the PyTorch script has them.')}"
        )

    @property
    def ending(self) -> str:
        """Why training stopped, or "" if the table ends before that."""
        return verdict_text(self.run) if self.step == self.run.step else ""

    @cached_property
    def weight_columns(self) -> list[StepColumn]:
        """A column for each weight of the widest unit, and one for the bias."""
        return [source_column(self.formatter, "new", k) for k in range(self.widest + 1)]

    @cached_property
    def own_columns(self) -> list[StepColumn]:
        """The table's columns without a network's weights, since a file can list them all."""
        if self.table.has_row_per_example:
            return list(self.table.columns)
        return [c for c in self.table.columns if c.kind not in ("new", "more")]

    def unit_weights(self, example: int, place: int, kind: Kind) -> list[StepCell]:
        """Return a row's weights, one for each of `weight_columns`, with values but no text."""
        trace_view = self.table.trace_view(example)
        layer, unit = self.table.units[place]
        spec = self.compiled.architecture.specs[layer]
        column = rows_of(spec).weight_column_in(unit)
        if column is None:
            return [StepCell()] * (self.widest + 1)
        sources = range(spec.rows)
        cells = [
            StepCell("", (trace_view.value(Quantity(kind, layer, column, k)),)) for k in sources
        ]
        # The bias goes in the last column, however few weights come before it.
        return [
            *cells[: spec.bias_row],
            *[StepCell()] * (self.widest + 1 - len(cells)),
            *cells[spec.bias_row :],
        ]

    def new_weights(self, example: int, place: int, row: StepRow) -> list[StepCell]:
        """Return a row's weights after the example, or empty cells if no batch ends there."""
        weights = self.unit_weights(example, place, "new")
        is_renewed = any(cell.values for cell in row.cells[len(self.own_columns) :])
        return weights if is_renewed else [StepCell()] * len(weights)

    def _train(self, most_rows: int) -> int:
        """Train to the end of the table, and return how many examples it has."""
        run = self.run
        examples_per_epoch = self.compiled.training_count
        goal = self.project.training.epochs * examples_per_epoch
        epochs_that_fit = most_rows // self.table.length(examples_per_epoch)
        may_stop = run.verdict or run.training.rule == "perceptron" or run.training.patience
        if goal <= epochs_that_fit * examples_per_epoch or may_stop:
            stride = max(round(_TRAINING_SECONDS / run.seconds_per_update), 1)
            while run.step < min(goal, epochs_that_fit * examples_per_epoch) and not run.verdict:
                run.advance(
                    min(
                        self.compiled.step_at(run.updates + stride),
                        goal,
                        epochs_that_fit * examples_per_epoch,
                    )
                )
                if self.progress:
                    self.progress(0)
        step = min(run.step, goal) if run.verdict else goal
        if step <= epochs_that_fit * examples_per_epoch:
            return step
        if not epochs_that_fit:
            raise InputError(
                tr(
                    "Even one epoch is too long for this kind of file, which takes "
                    "{rows} rows of this table. Use fewer examples or a smaller network.",
                    rows=show_count(most_rows),
                )
            )
        text = tr(
            "The table is too long for this kind of file, which takes {rows} rows of it: "
            "that is, up to epoch {most}.",
            rows=show_count(most_rows),
            most=show_count(epochs_that_fit),
        )
        raise EpochsError(text, epochs_that_fit)
