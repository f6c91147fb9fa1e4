"""The step table as a file holds it: trained to its end, with its notes, and within a limit."""

from collections.abc import Callable, Iterator
from functools import cached_property

from neurosim.export.number_tables import MOST_PRINTED_WEIGHTS, layer_title
from neurosim.export.progress import Progress, range_with_progress
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.language import EpochsError, InputError, show_count, tr
from neurosim.teaching.layer_rows import weight_column_in
from neurosim.teaching.notation.conventions import conventions_of, joined
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.step_table import StepCell, StepColumn, StepRow, StepTable, source_column

_TRAINING_SECONDS = 0.1
_ROWS_BETWEEN_REPORTS = 50
_SAMPLED_EXAMPLES = 16


class StepListing:
    """The table that `neurosim steps` prints. Making one trains the bench's run that far."""

    def __init__(
        self,
        open_project: OpenProject,
        most_rows: Callable[["StepListing"], int],
        progress: Progress,
    ):
        self.project, self.run, self.progress = open_project.project, open_project.run, progress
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
        """Rows to measure the columns by, so that a long table can be streamed."""
        examples = {*range(_SAMPLED_EXAMPLES), self.compiled.batch - 1, self.step - 1}
        firsts = [self.table.index(k) for k in sorted(examples) if 0 <= k < self.step]
        places = range(len(self.table.units))
        return [self.table.row(first + k) for first in firsts for k in {*places[:20], places[-1]}]

    @property
    def conventions(self) -> list[str]:
        return conventions_of(self.run, self.formatter, self.step)

    @property
    def preface(self) -> str:
        return joined(self.conventions)

    @property
    def layers(self) -> str:
        """Each one's kind and activation; and where its weights are, if they are not printed."""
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
        return verdict_text(self.run) if self.step == self.run.step else ""

    @cached_property
    def weight_columns(self) -> list[StepColumn]:
        return [source_column(self.formatter, "new", k) for k in range(self.widest + 1)]

    @cached_property
    def own_columns(self) -> list[StepColumn]:
        """The table's, without a network's weights: a file may have room for all of those."""
        is_whole = self.table.has_row_per_example
        return [c for c in self.table.columns if is_whole or c.kind not in ("new", "more")]

    def unit_weights(self, example: int, place: int, kind: Kind) -> list[StepCell]:
        """A unit's weights, one in each of `weight_columns`. They have values, and no text."""
        trace_view, (layer, unit) = self.table.trace_view(example), self.table.units[place]
        spec = self.compiled.architecture.specs[layer]
        column = weight_column_in(spec, unit)
        sources = range(0 if column is None else spec.rows)
        cells = [
            StepCell("", (trace_view.value(Quantity(kind, layer, column or 0, k)),))
            for k in sources
        ]
        return [
            *cells[: spec.bias_row],
            *[StepCell()] * (self.widest + 1 - len(cells)),
            *cells[spec.bias_row :],
        ]

    def new_weights(self, example: int, place: int, row: StepRow) -> list[StepCell]:
        """The same after the example, in the row of the table that ends a batch; else blanks."""
        weights = self.unit_weights(example, place, "new")
        is_renewed = any(cell.values for cell in row.cells[len(self.own_columns) :])
        return weights if is_renewed else [StepCell()] * len(weights)

    def _train(self, most_rows: int) -> int:
        run, count = self.run, self.compiled.training_count
        goal = self.project.training.epochs * count
        fitting = most_rows // self.table.length(count)
        may_stop = run.verdict or run.training.rule == "perceptron" or run.training.patience
        if goal <= fitting * count or may_stop:
            stride = max(round(_TRAINING_SECONDS / run.seconds_per_update), 1)
            while run.step < min(goal, fitting * count) and not run.verdict:
                run.advance(min(self.compiled.step_at(run.updates + stride), goal, fitting * count))
                if self.progress:
                    self.progress(0)
        step = min(run.step, goal) if run.verdict else goal
        if step <= fitting * count:
            return step
        if not fitting:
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
            most=show_count(fitting),
        )
        raise EpochsError(text, fitting)
