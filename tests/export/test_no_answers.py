"""Nothing that is handed to a student holds an answer, or speaks of what it lacks."""

import re
from functools import cache
from html import unescape

import pytest
from msgspec.structs import replace

from neurosim.export import number_tables
from neurosim.export.homework.answer_page import AnswerPage
from neurosim.export.homework.forms import AssignmentForm
from neurosim.export.homework.handouts import HandoutOptions, hand_out
from neurosim.language import read_number, translation
from neurosim.project.files import project_file
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, Page, WrittenTask
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.homework import assignments, paper_questions
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.homework.preparing import with_short_texts_and_numbering
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.teaching.notation.markup import as_plain
from neurosim.teaching.notation.quantities import WEIGHT_KINDS
from neurosim.teaching.step_table import StepTable
from neurosim.ui.files.printing import typeset
from tests.classes import original
from tests.export.test_files import pdf_text
from tests.project.test_released_marks import released

NAMES = [*course.paths(), "exercises"]
ADA = StudentWork("Ada Rossi", draw=0)
SIMULATOR = re.compile(
    r"\b(press|click|drag|type|slider|screen|simulator|plot|tab|menu|window|gallery|drawing|watch"
    r"|premi|clic|trascina|cursor[ei]|schermo|simulatore|grafico|scheda|finestra|galleria|disegno"
    r"|osserva)\b|(?-i:\*\*(Train|Step|Addestra|Passo)\*\*)",
    re.I,
)
# The numbers that a text or a question may state although an answer equals them, and why.
COINCIDENCES = {
    "neuron": {0, 1},  # The step gives 0 or 1.
    "gates": {0},  # NOT turns 0 into 1.
    "perceptron": {0, 1, -1, 0.1},  # The inputs, the possible errors and the rate.
    "line": {2},  # The line's slope.
    "xor": {1},  # What a gate gives.
    "shortcuts": {0.5},  # The bias in the formula.
    "filters": {3},  # Filters are 3 × 3, and pooling keeps one of the numbers that it is given.
    "memory": {2},  # The first input, and its weight.
    "attention": {2},  # The query that is given.
    "reviews": {0, 1},  # The two classes.
}


@cache
def lesson(name):
    return with_short_texts_and_numbering(
        course.exercises() if name == "exercises" else project_file.load(course.paths()[name])
    )


def numbers_in(text):
    plain = re.sub(r"[_^](\{[^}]*\}|\d)|\[\w\]|[₀-₉]", "", text)
    return {read_number(k) for k in re.findall(r"(?<![\w.,])[−-]?\d+(?:[.,]\d+)?", plain)}


def project_pages(given):
    return assignments.handout(given, ADA).lesson.pages


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("name", NAMES)
def test_paper_and_pages_never_mention_the_simulator_and_have_no_gap(name, language):
    translation.use(language)
    for form in (AssignmentForm(lesson(name), ADA), AnswerPage(lesson(name), ADA)):
        html = "\n".join(b.html for b in form.blocks("") if not b.starts_part)
        assert not SIMULATOR.search(unescape(re.sub("<[^>]*>", " ", html)))
        parts = [b.html[4:].partition(".")[0] for b in form.blocks("") if b.starts_part]
        assert parts == [str(number + 1) for number in range(len(parts))]
        numbers = re.findall(r'class="ask"><b>(.*?)</b>', html)
        counts = [sum(number.startswith(f"{part}.") for number in numbers) for part in parts]
        assert numbers == [
            f"{part}.{k + 1}"
            for part, count in zip(parts, counts, strict=True)
            for k in range(count)
        ]
    for question in form.questions if name != "exercises" else ():
        assert getattr(question.lesson_page.short_text, language)


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("name", NAMES)
def test_no_text_of_any_form_states_an_answer(name, language):
    translation.use(language)
    given = lesson(name)
    questions = assignments.questions_for(given, ADA)
    on_paper = [page.short_text or "" for page in given.lesson.pages if page.on_paper]
    in_project = [page.text for page in project_pages(given)]
    for texts in (on_paper, in_project):
        texts = [lesson_pages.localized(text) for text in texts]
        stated = {number for text in texts for number in numbers_in(text)}
        for question in questions:
            task = question.task
            if isinstance(task, ChoiceTask):
                right = (
                    as_plain(lesson_pages.localized(task.options[task.right])).lower().rstrip(".")
                )
                assert " " not in right or right not in as_plain(" ".join(texts)).lower()
            answers = [round(question.value(blank), 4) for blank in question.all_blanks]
            answers += [task.answer] if isinstance(task, AnswerTask) else []
            assert not {*answers} & stated - COINCIDENCES.get(name, set()), question.number


def same_scene(table, other):
    """Tell whether two runs have the same examples and the same first layer."""
    one, two = (
        each.compiled.architecture.matrices(each.run.weights(0))[0] for each in (table, other)
    )
    inputs = (each.compiled.training_table.inputs.tolist() for each in (table, other))
    return one.tolist() == two.tolist() and next(inputs) == next(inputs)


@pytest.mark.parametrize("name", [name for name in NAMES if lesson(name).lesson.asks_run_numbers])
def test_no_table_on_paper_gives_a_number_that_is_asked_for(name, monkeypatch):
    printed, shown = [], number_tables.shown
    monkeypatch.setattr(
        number_tables, "shown", lambda *place: printed.append(place) or shown(*place)
    )
    form = AssignmentForm(lesson(name), ADA)
    assert [*form.blocks("")]
    assert printed
    for question in (question for question in form.questions if question.task.asks_run_numbers):
        asked = {
            (b.example, *b.quantity[1:3]) for b in question.all_blanks if b.quantity.kind == "sum"
        }
        for table, blank in printed:
            if blank.quantity.kind not in WEIGHT_KINDS and same_scene(table, question.table):
                assert blank not in question.all_blanks
                # A unit's output would give its sum away.
                place = blank.example, *blank.quantity[1:3]
                assert blank.quantity.kind != "output" or place not in asked


@pytest.mark.parametrize("name", NAMES)
def test_a_project_shows_no_other_page_with_the_numbers_asked_for_and_lacks_nothing(name):
    given = lesson(name)
    project = assignments.handout(given, ADA)
    asking = [q for q in assignments.questions_for(given, ADA) if q.task.asks_run_numbers]
    for number, page in enumerate(project.lesson.pages):
        assert page.short_text is None
        is_alone = page.panes == ("lesson",)
        if is_alone or (given.lesson.asks_numbers and not page.wants_simulator):
            # A page that asks for numbers has the network and the table to type into.
            spoken = {
                match[0].lower() for match in SIMULATOR.finditer(lesson_pages.localized(page.text))
            }
            allowed = {"press", "**train**"} if page.has_goal else set()
            assert spoken <= allowed | (
                {"type", "press", "window"} if page.asks_run_numbers else set()
            )
            assert page.has_goal or not re.search(
                r"\*\*(Train|Step)", lesson_pages.localized(page.text)
            )
        if asking and not is_alone and (page.wants_simulator or page.asks_run_numbers):
            table = StepTable(lesson_pages.scene_run(project, number)[0], project.notation)
            scene = lesson_pages.scene_page(given.lesson, number)
            for question in asking:
                is_own = (
                    page.asks_run_numbers
                    and lesson_pages.scene_page(given.lesson, question.page) == scene
                )
                is_earlier = page.asks_run_numbers and number < question.page
                assert is_own or is_earlier or not same_scene(table, question.table)


def test_a_copy_of_a_lesson_that_the_last_release_saved_is_handed_out_with_the_short_texts():
    html = AnswerPage(with_short_texts_and_numbering(released("attention")), ADA).html()
    assert ("0.7054" in html, "Train" in html, "Softmax" in html) == (False, False, True)


def test_a_teachers_own_page_has_its_text_until_it_is_given_a_short_one():
    def printed(**keys):
        given = original()
        page = replace(given.lesson.pages[0], text="Long words", **keys)
        given = replace(given, lesson=replace(given.lesson, pages=(page,)))
        html = AnswerPage(given, ADA).html()
        return re.findall("(?:Long|Few) words", html + project_pages(given)[0].text)

    assert printed() == ["Long words", "Long words"]
    assert printed(short_text="Few words") == ["Few words", "Long words"]
    assert printed(short_text="Few words", in_project="short") == ["Few words", "Few words"]


@pytest.mark.usefixtures("qapp")
def test_a_question_has_one_number_on_paper_in_the_key_in_the_project_and_in_the_register(tmp_path):
    path, saved = hand_out(typeset, lesson("attention"), HandoutOptions(["Ada"]), str(tmp_path))
    assert "4.1 So far the text" in pdf_text(tmp_path / "Attention/Attention - to print.pdf")
    assert "4.1 → C" in pdf_text(tmp_path / "Attention/Attention - key.pdf")
    numbers = ["1.1", "1.2", "2.1", "3.1", "3.2", "S1", "S2", "4.1"]
    (register,) = Marker(project_file.load(path)).registers(saved.marks)
    assert [question.number for question in register.questions] == numbers
    project = project_file.load(tmp_path / "Attention/For the students/Ada - Attention.neurosim")
    assert [name for _, name in assignments.still_blank(project)] == numbers
    assert paper_questions.handing_notes(saved)[0].startswith(
        "Questions S1 (page 4), S2 (page 5) need"
    )


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize("is_large", [False, True])
def test_no_exercise_that_fits_a_page_is_split_and_no_question_is(tmp_path, is_large):
    ready = course.exercises()
    asks = tuple(WrittenTask(f"Question {k}") for k in range(9))
    pages = (*ready.lesson.pages, Page("Words", tasks=asks))
    form = AssignmentForm(
        replace(ready, lesson=replace(ready.lesson, pages=pages)), ADA, is_large=is_large
    )
    (tmp_path / "a.pdf").write_bytes(typeset([form.sheet("Ada", "")]))
    sheets = pdf_text(tmp_path / "a.pdf").split("\f")
    (backward,) = (sheet for sheet in sheets if "3.1" in sheet)
    assert "New weights – Output" in " ".join(backward.split())
    for sheet in sheets if not is_large else ():
        assert re.findall(r"(?m)^(\d)\. \w", sheet) == re.findall(r"(?m)^(\d)\.1 [A-Z]", sheet)
