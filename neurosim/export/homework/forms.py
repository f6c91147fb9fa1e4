"""One student's assignment as a form: blank on paper, with fields on a page, or filled in."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from neurosim.export import number_tables
from neurosim.export.figures.layer_shapes import network_figure
from neurosim.export.figures.vector_figure import SvgFigure
from neurosim.export.homework.givens import Givens
from neurosim.export.number_tables import NumberTable, Place
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block, HeaderField, SvgBlock, heading, paragraph, text_html
from neurosim.export.paper.sheet import LARGE_PRINT_SIZE, Sheet
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position
from neurosim.language import show, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, NumberTask
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.variants import MOST_WEIGHTS
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.marking import blank_name
from neurosim.teaching.lessons import lesson_pages, measures
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.conventions import in_force, joined, rounding_rule
from neurosim.teaching.notation.markup import as_html, inline
from neurosim.teaching.step_table import StepTable

_MOST_COLUMNS, _MOST_LARGE_COLUMNS = 12, 7
_WRITTEN_LINES = 4
_MOST_DRAWN = 6


def letter(option: int) -> str:
    return chr(ord("A") + option)


class AssignmentForm:
    """The paper form. Others change how an answer's place is written."""

    def __init__(
        self,
        original: Project,
        work: StudentWork,
        has_formulas: bool = True,
        is_large: bool = False,
        has_texts: bool = True,
    ) -> None:
        self.original, self.work = original, work
        self.has_formulas, self.is_large, self.has_texts = has_formulas, is_large, has_texts
        self.lesson = assignments.lesson_of(original)
        self.title = assignments.title_of(original)
        self.questions = [*filter(self.includes, assignments.questions_for(original, work))]

    def includes(self, question: Question) -> bool:
        return not assignments.needs_simulator(question)

    def sheet(self, name: str, footer: str) -> Sheet:
        size = LARGE_PRINT_SIZE if self.is_large else 10
        return Sheet([*self.blocks(name)], footer, size, keeps_parts_whole=True)

    def blocks(self, name: str) -> Iterator[Block]:
        yield blocks.title(self.title)
        yield self.name_box(name)
        # For each page that sets a scene, the part that gave its numbers.
        given: dict[int | None, str] = {}
        for number, page in enumerate(self.lesson.pages):
            own = [question for question in self.questions if question.page == number]
            words = self._words(number)
            is_reading = self.has_texts and page.on_paper and not page.tasks
            if not own and not (is_reading and (words or page.picture)):
                continue
            part = self._part(own)
            yield heading(". ".join(filter(None, (part, lesson_pages.worded(page.title)))))
            if words:
                yield from map(Block, re.findall("<p[ >].*?</p>", as_html(words), re.S))
            if page.picture:
                yield blocks.picture(page.picture, caption := lesson_pages.worded(page.caption))
                yield from [paragraph(caption, "faint")] * bool(caption)
            scene = lesson_pages.scene_page(self.lesson, number)
            if any(question.task.is_sums for question in own):
                if scene not in given:
                    yield from self._givens(scene)
                elif given[scene]:
                    yield paragraph(tr("Use the numbers of part {n}.", n=given[scene]), "faint")
                given.setdefault(scene, part)
            elif page.scene and own and page.short_text is None:
                yield from self._network(own[0])
            for question in own:
                yield from self._question(question)

    def name_box(self, name: str) -> Block:
        most = show(sum(question.task.points for question in self.questions))
        cells = [
            HeaderField(tr("Name"), text_html(name), 40),
            HeaderField(tr("Class"), "", 13),
            HeaderField(tr("Date"), "", 16),
            HeaderField(tr("Points"), f"{'&nbsp;' * 8}/ {most}", 17),
            HeaderField(tr("Mark"), "", 14),
        ]
        return blocks.header_fields(cells)

    def number_place(self, question: Question, blank: Blank, label: str) -> str:
        """A whole <td>."""
        spaces = 9 if question.table.compiled.has_step_rule else 14
        return f'<td class="blank">{"&nbsp;" * spaces}</td>'

    def answer_place(self, question: Question) -> str:
        """For the author's own number: a whole <td>."""
        return f'<td class="blank">{"&nbsp;" * 24}</td>'

    def option_place(self, question: Question, option: int, words: str) -> str:
        return f"□ {words}"

    def written_place(self, question: Question) -> str:
        lines = '<tr><td class="line">&nbsp;</td></tr>' * _WRITTEN_LINES
        return f'<table class="lines" width="100%">{lines}</table>'

    def points(self, question: Question) -> str:
        points = question.task.points
        return tr("1 point") if points == 1 else tr("{n} points", n=show(points))

    def after(self, question: Question) -> Iterator[Block]:
        yield from ()

    def asking(self, question: Question) -> Block:
        ask = inline(self._filled(lesson_pages.worded(question.task.ask), question.page))
        points = self.points(question).replace(" ", "\N{NO-BREAK SPACE}")
        points = f'<span class="faint">({text_html(points)})</span>'
        return Block(
            f'<p class="ask"><b>{question.number}</b> {ask} {points}</p>',
            keeps_with_next=True,
            starts_question=True,
        )

    def _words(self, number: int) -> str:
        page = self.lesson.pages[number]
        if not self.has_texts:
            return ""
        words = page.text if page.short_text is None else page.short_text
        return self._filled(lesson_pages.worded(words), number).strip()

    @staticmethod
    def _part(questions: list[Question]) -> str:
        """Return the number that a page's questions begin with, if they have one."""
        return next((q.number.partition(".")[0] for q in questions if "." in q.number), "")

    def _question(self, question: Question) -> Iterator[Block]:
        task = question.task
        yield self.asking(question)
        if isinstance(task, ChoiceTask):
            options = [
                self.option_place(question, k, f"<b>{letter(k)}</b> {inline(words)}")
                for k, words in enumerate(map(lesson_pages.worded, task.options))
                if words
            ]
            yield Block("".join(f'<p class="option">{option}</p>' for option in options))
        elif isinstance(task, AnswerTask):
            yield Block(f"<table><tr>{self.answer_place(question)}</tr></table>")
        elif isinstance(task, NumberTask):
            (blank,) = question.all_blanks
            name = blank_name(question, blank)
            if len({k for q in self._kin(question) for k in q.examples}) > 1 or blank.example:
                name = tr("{name} (example {n})", n=blank.example + 1, name=name)
            place = self.number_place(question, blank, "")
            yield Block(f"<table><tr><th>{text_html(name)}</th>{place}</tr></table>")
        elif task.is_sums:
            yield from self._table(question)
        else:
            yield Block(self.written_place(question))
        yield from self.after(question)

    def _table(self, question: Question) -> Iterator[Block]:
        asked, table = {*question.all_blanks}, question.table
        has_targets = any(blank.quantity.stage.phase != "predict" for blank in asked)

        def tell(blank: Blank) -> Place:
            is_given = has_targets and blank.quantity.kind == "target"
            return (
                blank if blank in asked else number_tables.shown(table, blank) if is_given else ""
            )

        def cell(place: Place, label: str) -> str:
            if isinstance(place, Blank):
                return self.number_place(question, place, label)
            return _given_cell(place, label)

        for grid in number_tables.working_grids(table, question.examples, tell):
            yield from blocks.tables(grid, self._most_columns, cell)

    def _givens(self, scene: int | None) -> Iterator[Block]:
        """Yield the examples, the weights, the rules and the formulas of a scene's questions."""
        asking = [
            q
            for q in self.questions
            if q.task.is_sums and lesson_pages.scene_page(self.lesson, q.page) == scene
        ]
        givens = Givens(asking)
        table, step, learns = givens.table, givens.step, givens.learns
        compiled, formatter = table.compiled, table.formatter

        def weight(blank: Blank) -> Place:
            return number_tables.shown(table, blank) if blank.quantity.layer < givens.depth else ""

        def known(blank: Blank) -> Place:
            return number_tables.shown(table, blank) if givens.has(blank) else ""

        yield from self._figure(table, step, self.is_large)
        found: list[NumberTable] = [*number_tables.example_grids(table, givens.examples, learns)]
        found += number_tables.weight_grids(table, step, "weight", weight)
        for grid in number_tables.working_grids(table, range(step, step + 1), known):
            found.append(grid._replace(title=" – ".join(filter(None, (tr("Given"), grid.title)))))
        for grid in found:
            yield from blocks.tables(grid, self._most_columns, _given_cell)
        rules = in_force(compiled.project, only_forward=not learns)
        if compiled.batch > 1 and learns:
            rules.append(tr("batches of {n} examples", n=compiled.batch))
        answers = (q.value(blank) for q in asking for blank in q.all_blanks)
        rules += rounding_rule(answers, formatter.notation.digits)
        if rules:
            yield blocks.labelled_paragraph(tr("Rules"), joined(rules))
        if self.has_formulas:
            yield blocks.formula_list(givens.formulas(), tr("Formulas"), one_column=self.is_large)

    def _network(self, question: Question) -> Iterator[Block]:
        """What the window would show beside questions that ask for no number of the run."""
        table, step = question.table, question.first
        if table.compiled.architecture.parameter_count <= MOST_WEIGHTS:
            yield from self._figure(table, step, self.is_large)
            for grid in number_tables.weight_grids(
                table, step, "weight", partial(number_tables.shown, table)
            ):
                yield from blocks.tables(grid, self._most_columns)

    @staticmethod
    def _figure(table: StepTable, step: int, is_large: bool) -> Iterator[Block]:
        architecture = table.compiled.architecture
        if not architecture.has_positions and max(architecture.sizes) <= _MOST_DRAWN:
            figure = network_figure(table.formatter, table.run.weights(step), SvgFigure)
            yield SvgBlock(figure.svg(tr("Network"), scale=1.35 if is_large else 1))

    @property
    def _most_columns(self) -> int:
        return _MOST_LARGE_COLUMNS if self.is_large else _MOST_COLUMNS

    def _kin(self, question: Question) -> list[Question]:
        return [q for q in self.questions if q.task.is_sums and q.table is question.table]

    def _filled(self, words: str, page: int) -> str:
        if not any(f"{{{key}}}" in words for key in measures.MEASURES):
            return words
        own = replace(self.original, lesson=replace(self.lesson, homework=True), work=self.work)
        run, step = lesson_pages.scene_run(own, page)
        project = run.compiled.project
        snapshot = Snapshot(run, Position(step), None, False, project.threshold)
        return measures.filled(words, snapshot, project, self.lesson.pages[page].has_sums)


def _given_cell(place: Place, label: str) -> str:
    if place:
        return blocks.plain_cell(place, label)
    # A map's cell has no label above it to give it a width.
    return f'<td class="unused">{"" if label else "&nbsp;" * 2}</td>'
