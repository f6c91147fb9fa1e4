"""One student's assignment as a form: blank on paper, with fields on a page, or filled in."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from neurosim.export import number_tables
from neurosim.export.figures.network_diagram import network_figure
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
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, NumberTask, Page
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.start_stacks import MOST_WEIGHTS
from neurosim.teaching.homework import assignments, paper_questions
from neurosim.teaching.homework.marking import blank_name
from neurosim.teaching.lessons import lesson_pages, measures
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.conventions import convention_notes, joined, rounding_rule
from neurosim.teaching.notation.markup import as_html, inline
from neurosim.teaching.step_table import StepTable

_MOST_COLUMNS = 12
_MOST_LARGE_COLUMNS = 7
_WRITTEN_LINES = 4
_MOST_UNITS_DRAWN = 6


def option_letter(option: int) -> str:
    return chr(ord("A") + option)


class AssignmentForm:
    """One student's assignment, with blank places to write the answers on paper.

    Subclasses override the methods that write those places: `AnswerPage` puts fields there,
    `WorkedForm` the right answers, and `FeedbackForm` what the student answered.
    """

    def __init__(
        self,
        original: Project,
        work: StudentWork,
        has_formulas: bool = True,
        is_large: bool = False,
        has_texts: bool = True,
    ) -> None:
        self.original = original
        self.work = work
        self.has_formulas = has_formulas
        self.is_large = is_large
        self.has_texts = has_texts
        self.lesson = assignments.lesson_of(original)
        self.title = assignments.title_of(original)
        self.questions = [*filter(self.includes, assignments.questions_for(original, work))]

    def includes(self, question: Question) -> bool:
        """Tell whether a question is on the form."""
        return not paper_questions.needs_simulator(question)

    def sheet(self, name: str, footer: str) -> Sheet:
        """Return the form to print, with a student's name in its box."""
        size = LARGE_PRINT_SIZE if self.is_large else 10
        return Sheet([*self.blocks(name)], footer, size, keeps_parts_whole=True)

    def blocks(self, name: str) -> Iterator[Block]:
        """Yield the title, the box for this student's name, and a part for each page in use."""
        yield blocks.title(self.title)
        yield self.name_box(name)
        # For each page that sets a scene, this is the number of the part that gave its numbers.
        part_by_scene: dict[int | None, str] = {}
        for page_index, page in enumerate(self.lesson.pages):
            questions = [question for question in self.questions if question.page == page_index]
            words = self._page_text(page_index)
            is_reading = self.has_texts and page.on_paper and not page.tasks
            if not questions and not (is_reading and (words or page.picture)):
                continue
            part = _part_number(questions)
            yield from _introduction(page, part, words)
            scene = lesson_pages.scene_page(self.lesson, page_index)
            if any(question.task.asks_run_numbers for question in questions):
                if scene not in part_by_scene:
                    part_by_scene[scene] = part
                    yield from self._givens(scene)
                elif earlier_part := part_by_scene[scene]:
                    yield paragraph(tr("Use the numbers of part {n}.", n=earlier_part), "faint")
            elif page.scene and questions and page.short_text is None:
                yield from self._network(questions[0])
            for question in questions:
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

    def number_cell(self, question: Question, blank: Blank, label: str) -> str:
        """Return the <td> for a number of the run, under a column with this label."""
        spaces = 9 if question.table.compiled.is_perceptron_or_adaline else 14
        return f'<td class="blank">{"&nbsp;" * spaces}</td>'

    def answer_cell(self, question: Question) -> str:
        """Return the <td> for a number whose right value the lesson's author typed."""
        return f'<td class="blank">{"&nbsp;" * 24}</td>'

    def option_html(self, question: Question, option: int, words: str) -> str:
        """Return one option of a multiple choice, whose words are already HTML."""
        return f"□ {words}"

    def written_answer_html(self, question: Question) -> str:
        """Return the place for an answer in words."""
        lines = '<tr><td class="line">&nbsp;</td></tr>' * _WRITTEN_LINES
        return f'<table class="lines" width="100%">{lines}</table>'

    def points_text(self, question: Question) -> str:
        points = question.task.points
        return tr("1 point") if points == 1 else tr("{n} points", n=show(points))

    def blocks_after(self, question: Question) -> Iterator[Block]:
        """Yield what follows a question's answer, which on a blank form is nothing."""
        yield from ()

    def question_block(self, question: Question) -> Block:
        """Return a question's number, its words and its points."""
        ask = inline(self._with_measures(lesson_pages.localized(question.task.ask), question.page))
        points = self.points_text(question).replace(" ", "\N{NO-BREAK SPACE}")
        points = f'<span class="faint">({text_html(points)})</span>'
        return Block(
            f'<p class="ask"><b>{question.number}</b> {ask} {points}</p>',
            keeps_with_next=True,
            starts_question=True,
        )

    def _page_text(self, page_index: int) -> str:
        page = self.lesson.pages[page_index]
        if not self.has_texts:
            return ""
        words = page.text if page.short_text is None else page.short_text
        return self._with_measures(lesson_pages.localized(words), page_index).strip()

    def _question(self, question: Question) -> Iterator[Block]:
        task = question.task
        yield self.question_block(question)
        if isinstance(task, ChoiceTask):
            yield self._options(question, task)
        elif isinstance(task, AnswerTask):
            yield Block(f"<table><tr>{self.answer_cell(question)}</tr></table>")
        elif isinstance(task, NumberTask):
            yield self._single_number(question)
        elif task.asks_run_numbers:
            yield from self._table(question)
        else:
            yield Block(self.written_answer_html(question))
        yield from self.blocks_after(question)

    def _options(self, question: Question, task: ChoiceTask) -> Block:
        html = ""
        for index, option in enumerate(task.options):
            if words := lesson_pages.localized(option):
                lettered = f"<b>{option_letter(index)}</b> {inline(words)}"
                html += f'<p class="option">{self.option_html(question, index, lettered)}</p>'
        return Block(html)

    def _single_number(self, question: Question) -> Block:
        """Return a cell for one number, whose name gives its example if that is unclear."""
        (blank,) = question.all_blanks
        name = blank_name(question, blank)
        examples_of_run = {
            example
            for other in self.questions
            if other.task.asks_run_numbers and other.table is question.table
            for example in other.examples
        }
        if len(examples_of_run) > 1 or blank.example:
            name = tr("{name} (example {n})", n=blank.example + 1, name=name)
        cell = self.number_cell(question, blank, "")
        return Block(f"<table><tr><th>{text_html(name)}</th>{cell}</tr></table>")

    def _table(self, question: Question) -> Iterator[Block]:
        """Yield the tables of a calculation, with a place for each number that is asked for."""
        asked = set(question.all_blanks)
        table = question.table
        has_targets = any(blank.quantity.stage.phase != "predict" for blank in asked)

        def content(blank: Blank) -> Place:
            if blank in asked:
                return blank
            if has_targets and blank.quantity.kind == "target":
                return number_tables.shown(table, blank)
            return ""

        def cell(place: Place, label: str) -> str:
            if isinstance(place, Blank):
                return self.number_cell(question, place, label)
            return _given_cell(place, label)

        for grid in number_tables.working_grids(table, question.examples, content):
            yield from blocks.tables(grid, self._most_columns, cell)

    def _givens(self, scene: int | None) -> Iterator[Block]:
        """Yield the examples, the weights, the rules and the formulas of a scene's questions."""
        questions = [
            q
            for q in self.questions
            if q.task.asks_run_numbers and lesson_pages.scene_page(self.lesson, q.page) == scene
        ]
        givens = Givens(questions)
        table = givens.table
        step = givens.step

        def weight(blank: Blank) -> Place:
            return number_tables.shown(table, blank) if blank.quantity.layer < givens.depth else ""

        def known(blank: Blank) -> Place:
            return number_tables.shown(table, blank) if givens.has(blank) else ""

        yield from self._figure(table, step)
        grids: list[NumberTable] = [
            *number_tables.example_grids(table, givens.examples, givens.learns)
        ]
        grids += number_tables.weight_grids(table, step, "weight", weight)
        for grid in number_tables.working_grids(table, range(step, step + 1), known):
            grids.append(grid._replace(title=" – ".join(filter(None, (tr("Given"), grid.title)))))
        for grid in grids:
            yield from blocks.tables(grid, self._most_columns, _given_cell)
        if rules := _rules(givens, questions):
            yield blocks.labelled_paragraph(tr("Rules"), joined(rules))
        if self.has_formulas:
            yield blocks.formula_list(givens.formulas(), tr("Formulas"), one_column=self.is_large)

    def _network(self, question: Question) -> Iterator[Block]:
        """Yield the network and its weights, for questions that ask for no number of the run."""
        table = question.table
        step = question.scene_step
        if table.compiled.architecture.parameter_count <= MOST_WEIGHTS:
            yield from self._figure(table, step)
            for grid in number_tables.weight_grids(
                table, step, "weight", partial(number_tables.shown, table)
            ):
                yield from blocks.tables(grid, self._most_columns)

    def _figure(self, table: StepTable, step: int) -> Iterator[Block]:
        architecture = table.compiled.architecture
        if not architecture.has_maps_or_sequence and max(architecture.sizes) <= _MOST_UNITS_DRAWN:
            figure = network_figure(table.formatter, table.run.weights(step), SvgFigure)
            yield SvgBlock(figure.svg(tr("Network"), scale=1.35 if self.is_large else 1))

    @property
    def _most_columns(self) -> int:
        return _MOST_LARGE_COLUMNS if self.is_large else _MOST_COLUMNS

    def _with_measures(self, words: str, page: int) -> str:
        """Return a text with this student's values in place of each {measure} that it names."""
        if not any(f"{{{key}}}" in words for key in measures.MEASURES):
            return words
        project = replace(self.original, lesson=replace(self.lesson, homework=True), work=self.work)
        run, step = lesson_pages.scene_run(project, page)
        project = run.compiled.project
        snapshot = Snapshot(run, Position(step), None, False, project.threshold)
        return measures.fill_in_measures(
            words, snapshot, project, self.lesson.pages[page].asks_run_numbers
        )


def _part_number(questions: list[Question]) -> str:
    """Return the number that a page's questions begin with, if they have one."""
    return next((q.number.partition(".")[0] for q in questions if "." in q.number), "")


def _introduction(page: Page, part: str, words: str) -> Iterator[Block]:
    """Yield a part's heading, a block for each paragraph of its text, and its picture."""
    yield heading(". ".join(filter(None, (part, lesson_pages.localized(page.title)))))
    if words:
        yield from map(Block, re.findall("<p[ >].*?</p>", as_html(words), re.S))
    if page.picture:
        caption = lesson_pages.localized(page.caption)
        yield blocks.picture(page.picture, caption)
        if caption:
            yield paragraph(caption, "faint")


def _rules(givens: Givens, questions: list[Question]) -> list[str]:
    """Return the conventions, the batch size and the rounding that these questions need."""
    compiled = givens.table.compiled
    rules = convention_notes(compiled.project, only_forward=not givens.learns)
    if compiled.batch > 1 and givens.learns:
        rules.append(tr("batches of {n} examples", n=compiled.batch))
    answers = (question.value(blank) for question in questions for blank in question.all_blanks)
    return rules + rounding_rule(answers, givens.table.formatter.notation.digits)


def _given_cell(place: Place, label: str) -> str:
    """Return the <td> of a number that is given, or a shaded one if the cell is unused."""
    if place:
        return blocks.plain_cell(place, label)
    # A map's cell has no label above it to give it a width.
    return f'<td class="unused">{"" if label else "&nbsp;" * 2}</td>'
