"""One student's worksheet and its key: the same page, blank or filled in."""

import itertools
from collections.abc import Iterator

import numpy as np

from neurosim.engine.arithmetic import floats
from neurosim.engine.evaluation import true_classes
from neurosim.engine.network import threshold
from neurosim.export.documents.ruled_table import (
    HEADER_HEIGHT,
    HEADING_HEIGHT,
    Ruling,
    draw_table,
    natural_widths,
    part_of,
    parts_of,
)
from neurosim.export.figures.diagrams import (
    Axes,
    FigureFrame,
    draw_legend,
    draw_mark,
    draw_network,
    ticks,
)
from neurosim.export.figures.layer_shapes import draw_grids, draw_maps
from neurosim.export.figures.svg_page import GREY, MARGIN, WIDTH, SvgPage, measure, wrapped
from neurosim.export.homework.needed_formulas import recipe
from neurosim.export.step_listing import StepListing
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.language import tr, tr_noop, trn
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import StepCell, StepColumn, StepRow

_ROOM = WIDTH - 2 * MARGIN
_PICTURES_HEIGHT = 165
_GIVEN = ("step", "inputs", "unit", "target")
_TASKS = {
    "perceptron": tr_noop(
        "Train this perceptron by hand, taking the examples in the table's order. "
        "Write OK in each row of an epoch that has no errors."
    ),
    "adaline": tr_noop("Train this ADALINE by hand, taking the examples in the table's order."),
    "backprop": tr_noop(
        "Train this network by hand with backpropagation. For each example, work out the sums "
        "and outputs, then each δ from the output back, and only then the new weights."
    ),
}


def _blanked_cell(column: StepColumn, cell: StepCell) -> StepCell:
    """A cell to fill in has values and no text. Every check is one, to hide the last epoch."""
    if column.kind in _GIVEN:
        return cell
    return StepCell("", (0,) if column.kind == "check" else cell.values)


class Worksheet:
    def __init__(self, run: Run, number: int, seed: int, student: str = "") -> None:
        project = run.compiled.project
        self.listing = StepListing(OpenProject(project, run), lambda _: 10**6, None)
        self.number, self.seed, self.student = number, seed, student
        self.table, self.compiled, self.formatter = (
            self.listing.table,
            run.compiled,
            self.listing.formatter,
        )
        self.title = project.title or tr("Worksheet")
        self.has_line = self.compiled.has_step_rule and self.compiled.architecture.sizes == (2, 1)
        self.columns = list(self.listing.own_columns)
        self.columns += [] if self.table.has_row_per_example else self.listing.weight_columns
        specs = enumerate(self.compiled.architecture.specs)
        self._holders = [
            (k, column) for k, spec in specs if spec.rows for column in range(spec.columns)
        ]
        self.rows = list(self._rows())
        self.blanked = list(self._blanked())
        self.formulas = recipe(self.table.trace_view(0))

    def pages(self, is_key: bool) -> Iterator[str]:
        numbers = itertools.count(1)

        def turn() -> tuple[SvgPage, float]:
            page = SvgPage()
            label = (
                tr("Key to sheet {n}", n=self.number) if is_key else tr("Sheet {n}", n=self.number)
            )
            page.text(MARGIN, page.bottom + 16, f"{tr('Seed')} {self.seed}", 7, colour=GREY)
            page.text(MARGIN, MARGIN + 14, self.title, 16, bold=True, room=_ROOM - 160)
            page.text(page.right, MARGIN + 14, label, 11, "end", True, room=155)
            page.lines([[(MARGIN, MARGIN + 21), (page.right, MARGIN + 21)]], 1)
            page.text(page.right, page.bottom + 16, str(next(numbers)), 8, "end", colour=GREY)
            return page, MARGIN + 28

        page, y = turn()
        y = self._draw_task(page, y) + 10
        start = self.table.trace_view(0).trace.before
        if self.compiled.architecture.has_positions:
            draw_grids(page, FigureFrame(MARGIN, y, 170, _PICTURES_HEIGHT), self.formatter, start)
            draw_maps(page, FigureFrame(MARGIN + 170, y, 172, _PICTURES_HEIGHT), self.formatter)
        elif self.compiled.encoder.vocabulary and self.table.has_row_per_example:
            self._draw_examples(page, FigureFrame(MARGIN, y, 336, _PICTURES_HEIGHT))
        else:
            self._draw_examples(page, FigureFrame(MARGIN, y, 96, _PICTURES_HEIGHT))
            draw_network(
                page, FigureFrame(MARGIN + 104, y, 232, _PICTURES_HEIGHT), self.formatter, start
            )
        plot = FigureFrame(page.right - 176, y, 182, _PICTURES_HEIGHT + 10)
        (self._draw_plane if self.has_line else self._draw_losses)(page, plot, is_key)
        y = self._draw_formulas(page, y + _PICTURES_HEIGHT + 12) + 8
        rows = self.rows if is_key else self.blanked
        widths = self._widths()
        parts = parts_of(self.columns, widths, _ROOM)
        tables = [(part, rows) for part in parts]
        if parts[1:]:
            # The starting weights come first, under the last part's titles.
            given = 1 + len(self._holders)
            tables = [(parts[-1], rows[:given]), *((part, rows[given:]) for part in parts)]
        for part, own in tables:
            ruling = self._ruling(part, [widths[k] for k in part], page.bottom - y)
            page, y = yield from draw_table(page, y, ruling, part_of(own, part), turn)
            y += 10
        yield page.svg()

    def _rows(self) -> Iterator[StepRow]:
        table, listing = self.table, self.listing

        def shown(cells: list[StepCell], least: int = 0) -> list[StepCell]:
            return [
                c._replace(text=self.formatter.show(c.values[0], least)) if c.values else c
                for c in cells
            ]

        if not table.has_row_per_example:
            yield StepRow(title=tr("Starting weights"))
            for layer, column in self._holders:
                name, place = (
                    self.formatter.holder_name(layer, column),
                    table.place_of(layer, column, True),
                )
                named = [StepCell(name if c.kind == "unit" else "") for c in listing.own_columns]
                yield StepRow((*named, *shown(listing.unit_weights(0, place, "weight"))))
        for index, row in enumerate(listing.rows()):
            example, within = table.locate(index)
            if within is None or table.has_row_per_example:
                yield row
                continue
            weights = shown(listing.new_weights(example, within, row), table.least("new"))
            yield StepRow((*row.cells[: len(listing.own_columns)], *weights))

    def _blanked(self) -> Iterator[StepRow]:
        """What a student is given: the start, and each example's inputs and target."""
        given = 0 if self.table.has_row_per_example else 1 + len(self._holders)
        yield from self.rows[:given]
        epoch = 0
        for row in self.rows[given:]:
            if row.cells:
                yield StepRow(tuple(map(_blanked_cell, self.columns, row.cells)))
            else:
                epoch += 1
                yield StepRow(
                    title=tr("Epoch {n}", n=epoch), detail=row.detail if epoch == 1 else ""
                )

    def _widths(self) -> list[float]:
        """They give no answer away."""
        needed = natural_widths(self.columns, self.blanked, 8.5)
        digits = 30 if self.compiled.project.training.rule == "perceptron" else 42
        return [
            width if column.kind in _GIVEN else max(width, digits)
            for column, width in zip(self.columns, needed, strict=True)
        ]

    def _ruling(self, part: list[int], widths: list[float], room: float) -> Ruling:
        """Rows as tall as the first page allows."""
        filled = sum(bool(row.cells) for row in self.rows)
        fitting = (room - HEADER_HEIGHT - HEADING_HEIGHT * (len(self.rows) - filled) - 1) / filled
        height = min(fitting, 26) if fitting >= 15 and len(part) == len(self.columns) else 20
        columns = [self.columns[k] for k in part]
        return Ruling(columns, widths, height, 8.5 * min(_ROOM / sum(widths), 1))

    def _draw_task(self, page: SvgPage, y: float) -> float:
        y += 16
        fields = {tr("Name"): (0, 290), tr("Class"): (302, 400), tr("Date"): (412, _ROOM)}
        for label, (left, right) in fields.items():
            start = MARGIN + left + measure(label, 9) + 5
            page.text(MARGIN + left, y, label, colour=GREY)
            page.lines([[(start, y + 2), (MARGIN + right, y + 2)]], 0.4, GREY)
            if not left:
                page.text(start + 3, y - 1, self.student, 11, room=240)
        rule = self.compiled.project.training.rule
        task = [tr(_TASKS[rule])]
        if self.compiled.batch > 1:
            task.append(
                tr("The weights change after each batch of {n} examples.", n=self.compiled.batch)
            )
        if rule != "perceptron":
            digits = self.formatter.notation.digits
            task.append(trn("Give {n} decimal.", "Give {n} decimals.", digits))
        if self.has_line:
            task.append(tr("On the grid, draw the line that the last weights give."))
        else:
            task.append(tr("On the grid, plot each example's loss."))
        return page.paragraph(MARGIN, y + 8, " ".join(task), _ROOM, 9.5)

    def _draw_examples(self, page: SvgPage, frame: FigureFrame) -> None:
        compiled = self.compiled
        outputs = range(compiled.architecture.sizes[-1])
        aims = [str(self.formatter.symbol(Quantity("target", unit=unit))) for unit in outputs]
        values = np.hstack(
            [compiled.training_table.inputs[:][:, :-1], compiled.training_table.targets]
        )
        lines = [
            [*compiled.encoder.names, *aims],
            *([*map(self.formatter.show, row)] for row in values),
        ]
        wide, tall = frame.width / len(lines[0]), min(17, frame.height / len(lines))
        top = frame.y + max((frame.height - 22 - tall * len(lines)) / 2, 0)
        for number, line in enumerate(lines):
            for k, text in enumerate(line):
                x, y = frame.x + wide * (k + 0.5), top + tall * (number + 0.72)
                page.text(x, y, text, 9, "middle", not number, room=wide - 2)
        divide = frame.x + wide * len(compiled.encoder.names)
        across = [(frame.x, top + tall), (frame.x + frame.width, top + tall)]
        page.lines([across, [(divide, top), (divide, top + tall * len(lines))]])

    def _draw_plane(self, page: SvgPage, frame: FigureFrame, is_key: bool) -> None:
        compiled, head = self.compiled, self.compiled.architecture.heads[0]
        points = floats(compiled.training_table.inputs)[:, :2]
        spans = [(min(axis.min(), 0), max(axis.max(), 0)) for axis in points.T]
        around = [(high - low) / 3 or 1 for low, high in spans]
        across, up = (ticks(a - more, b + more) for (a, b), more in zip(spans, around, strict=True))
        axes = Axes(page, frame, across, up)
        axes.rule(compiled.encoder.names, 2)
        if is_key:
            a, b, c = floats(self.listing.run.weights(self.listing.step)).tolist()
            axes.boundary(a, b, c - threshold(head))
        for point, kind in zip(
            points, true_classes(head, compiled.training_table.targets.T), strict=True
        ):
            draw_mark(page, axes.at(*point), int(kind), 3.2)
        classes = [
            f"{self.formatter.target} = {self.formatter.show(level)}" for level in head.levels or ()
        ]
        draw_legend(page, axes.area.x, frame.y + frame.height - 3, classes, 120)

    def _draw_losses(self, page: SvgPage, frame: FigureFrame, is_key: bool) -> None:
        compiled, steps = self.compiled, range(self.listing.step)
        losses = [
            float(self.table.trace_view(k).trace.loss(k % compiled.training_count % compiled.batch))
            for k in steps
        ]
        axes = Axes(page, frame, ticks(0, len(losses), 8, True), ticks(0, max([*losses, 0.5]), 5))
        axes.rule([tr("examples seen"), self.formatter.loss], 2)
        if is_key:
            axes.curve([k + 1 for k in steps], losses)
            for k, loss in enumerate(losses, 1):
                draw_mark(page, axes.at(k, loss), 1, 1.6)

    def _draw_formulas(self, page: SvgPage, y: float) -> float:
        page.text(MARGIN, y + 9, tr("Rules"), bold=True)
        conventions = self.listing.preface
        y = page.paragraph(MARGIN + 44, y - 3.6, conventions, _ROOM - 44) + 3
        wide = (_ROOM - 44) / 2
        lines = [
            part for text in self.formulas for part in enumerate(wrapped(text, 8.5, wide - 14))
        ]
        # The second column begins with a whole formula.
        starts = (k for k, (runs_on, _) in enumerate(lines) if not runs_on and 2 * k >= len(lines))
        half = next(starts, len(lines))
        for k, (runs_on, line) in enumerate(lines):
            x = MARGIN + 44 + wide * (k // half) + 12 * bool(runs_on)
            page.text(x, y + 12 * (k % half + 1), line, 8.5, room=wide)
        return y + 12 * half
