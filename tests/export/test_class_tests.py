import math
import os
import re
from concurrent.futures import CancelledError
from fractions import Fraction

import pytest
from msgspec.structs import replace

from neurosim.export.homework.feedback import write_feedback
from neurosim.export.homework.forms import AssignmentForm
from neurosim.export.homework.handouts import HandoutOptions, hand_out
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.markbook_edits import with_award, with_names
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.lessons import course
from neurosim.ui.files.printing import typeset
from tests.classes import NAMES, WHY, answered, by_pencil, hand_in, original, start_of, student
from tests.export.test_files import pdf_text

pytestmark = pytest.mark.usefixtures("qapp")


def text_of(path):
    return pdf_text(path).replace("−", "-")


def numbers(text):
    return [Fraction(k) for k in re.findall(r"-?\d+(?:\.\d+)?", text)]


def test_a_class_of_25_gets_papers_whose_key_of_one_page_agrees_with_fractions(tmp_path):
    hand_out(typeset, original(), HandoutOptions(NAMES, projects=False, pages=False), str(tmp_path))
    papers = text_of(tmp_path / "Test/Test - to print.pdf").split("\f")[:-1]
    (key,) = text_of(tmp_path / "Test/Test - key.pdf").split("\f")[:-1]
    assert "2.1 → B" in key
    for name, paper in zip(NAMES, papers, strict=True):
        assert [other for other in NAMES if other in paper] == [name]
        start = [numbers(re.search(rf"{w} = (\S+)", paper)[1])[0] for w in ("v₁", "v₂", "b")]
        table = [*by_pencil(start)]
        wanted = [n for row in range(0, 36, 9) for n in (table[row], *table[row + 6 : row + 9])]
        assert numbers(re.search(f"{name}(.*)", key)[1]) == wanted


def grids(form):
    """The numbers of each table that is given, row by row."""
    tables = (b.html for b in form.blocks("") if b.is_small and "blank" not in b.html)
    rows = (re.findall("<tr>(.*?)</tr>", table.replace("−", "-")) for table in tables)
    found = ([[*map(float, re.findall(r"<td[^>]*>([^<]+)", k))] for k in each] for each in rows)
    return [[row for row in grid if row] for grid in found if grid]


def exercise(page):
    ready = course.exercises()
    return replace(ready, lesson=replace(ready.lesson, pages=ready.lesson.pages[page : page + 1]))


def right(form):
    (question,) = form.questions
    return [*map(question.value, question.all_blanks)]


@pytest.mark.parametrize("flipped", [False, True])
def test_a_filter_can_be_worked_from_what_is_printed(flipped):
    given = exercise(3)
    scene = replace(
        given.lesson.pages[0].scene, conventions=replace(given.conventions, flip_kernel=flipped)
    )
    given = replace(
        given, lesson=replace(given.lesson, pages=(replace(given.lesson.pages[0], scene=scene),))
    )
    picture, kernel, [[bias]] = grids(form := AssignmentForm(given, student("Ada")))
    kernel = [row[::-1] for row in kernel[::-1]] if flipped else kernel
    sums = [
        bias + sum(kernel[i][j] * picture[r + i][c + j] for i in range(3) for j in range(3))
        for r in range(2)
        for c in range(2)
    ]
    assert right(form) == [n for total in sums for n in (total, max(total, 0))]


@pytest.mark.parametrize("name", NAMES[::4])
def test_a_row_of_attention_can_be_worked_from_what_is_printed(name):
    *_, given = grids(form := AssignmentForm(exercise(5), student(name)))
    (q, k, v) = (
        [[given[2 * t + unit][part] for unit in (0, 1)] for t in range(3)] for part in range(3)
    )
    scores = [q[0][0] * key[0] + q[0][1] * key[1] for key in k]
    shares = [math.exp(s) / sum(map(math.exp, scores)) for s in scores]
    mixed = [sum(a * value[unit] for a, value in zip(shares, v, strict=True)) for unit in (0, 1)]
    assert any(scores)
    assert right(form) == pytest.approx([*scores, *shares, *mixed])


def test_backpropagation_can_be_worked_from_what_is_printed():
    [[*x, y]], hidden, top = grids(form := AssignmentForm(exercise(2), student("Ada")))
    x, top = [*x, 1], [w for (w,) in top]
    h = [1 / (1 + math.exp(-sum(w[j] * v for w, v in zip(hidden, x, strict=True)))) for j in (0, 1)]
    delta = 1 / (1 + math.exp(-(top[0] * h[0] + top[1] * h[1] + top[2]))) - y
    new = [w - 0.5 * delta * value for w, value in zip(top, [*h, 1], strict=True)]
    for j in (0, 1):
        new += [hidden[k][j] - 0.5 * delta * top[j] * h[j] * (1 - h[j]) * x[k] for k in range(3)]
    assert right(form)[-9:] == pytest.approx(new)


@pytest.mark.parametrize("name", course.paths())
def test_each_lesson_has_a_paper_with_a_place_for_each_of_its_numbers(name):
    given = project_file.load(course.paths()[name])
    assignments.handout(given)
    form = AssignmentForm(given, student("Ada"))
    html = "".join(block.html for block in form.blocks("Ada"))
    places = sum(len(q.all_blanks) or type(q.task).__name__ == "AnswerTask" for q in form.questions)
    assert html.count('class="blank"') == places
    assert not re.search(r"\{\w+\}", html)


def test_formulas_may_be_left_out_and_large_print_is_a_file_for_each(tmp_path):
    wanted = HandoutOptions(["Ada/Rossi", "con"], formulas=False, large=True)
    hand_out(typeset, original(), wanted, str(tmp_path))
    hand_out(typeset, original(), HandoutOptions(copies=2), str(tmp_path))
    assert sorted(os.listdir(tmp_path / "Test/Large print")) == ["Ada Rossi.pdf", "_con.pdf"]
    assert "Formulas" not in text_of(tmp_path / "Test/Large print/_con.pdf")
    assert re.search(
        "(?s)Formulas.*Sheet 1.*Formulas.*Sheet 2", text_of(tmp_path / "Test 2/Test - to print.pdf")
    )


def test_cancelling_leaves_no_half_of_a_folder(tmp_path):
    def progress(share):
        if share > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        hand_out(typeset, original(), HandoutOptions(NAMES[:2]), str(tmp_path), progress)
    assert not os.listdir(tmp_path)


def test_feedback_shows_the_first_slip_and_its_working_and_names_nobody_else(tmp_path):
    ada, bo = student("Ada Rossi"), student("Bo Neri")
    start = start_of(ada)
    works = (
        answered(ada, by_pencil(start, [0]), "0", f"<b>{WHY}"),
        answered(bo, by_pencil(start), words=f"<b>{WHY}"),
    )
    marker, markbook = Marker(original()), with_hand_ins(Markbook(), [*map(hand_in, works)])
    award = marker.registers(markbook)[0].entries[0].scores[2].award
    (register,) = marker.registers(
        with_award(markbook, replace(award, points=1, comment="Say more"), 2)
    )
    assert write_feedback(typeset, register, str(tmp_path)) == 2
    own, other = (
        " ".join(text_of(tmp_path / f"{n} - feedback.pdf").split())
        for n in ("Ada Rossi", "Bo Neri")
    )
    assert "First slip: sum (example 1). Have you counted the bias?" in own
    worked = re.search(r"sum = .*? = (.*?) = (\S+)", own)
    assert numbers(worked[2]) == [start[2]]
    assert all(part in own for part in ("68 / 100", f"<b>{WHY}", "Say more", "secret"))
    assert "not final yet" in other
    assert ("Bo" in own, "Ada" in other) == (False, False)


def test_feedback_on_a_numbered_paper_invents_no_numbers(tmp_path):
    marker, markbook = Marker(original()), with_names(Markbook(), ["Ada"])
    award = marker.registers(markbook)[0].entries[0].scores[0].award
    (register,) = marker.registers(with_award(markbook, replace(award, points=4), 6))
    write_feedback(typeset, register, str(tmp_path))
    text = " ".join(text_of(tmp_path / "Ada - feedback.pdf").split())
    assert ("1.1 Fill (4 of 6)" in text, "v₁" in text) == (True, False)
