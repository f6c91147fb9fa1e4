import random
from fractions import Fraction
from statistics import mean

import pytest
from msgspec.structs import replace

from neurosim.language import InputError, translation
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import HandIn, Markbook, MarkScale, StudentWork
from neurosim.teaching.homework import class_lists
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.mark_scales import mark_for
from neurosim.teaching.homework.markbook_edits import with_award, with_names
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.homework.marking import mark_work
from neurosim.teaching.homework.register import difficulties
from neurosim.teaching.lessons import course
from tests.classes import (
    NAMES,
    WHY,
    answered,
    by_pencil,
    entries,
    hand_in,
    original,
    start_of,
    student,
)

ADA, BO, CY = map(student, ("Ada Rossi", "Bo Neri", "Cy Conti"))
MANY = [student(f"{name} {k}") for name in NAMES for k in range(4)]


def share(work, numbers):
    return mark_work(original(), answered(work, numbers))[0].share


def test_a_class_has_the_same_corrections_to_make_and_all_end_on_other_weights():
    tables = [[*by_pencil(start_of(work))] for work in class_lists.class_list(original(), NAMES)]
    (corrections,) = {sum(map(bool, table[2::9])) for table in tables}
    assert corrections > 1
    assert len({tuple(table[-3:]) for table in tables}) == 25


def test_a_name_gives_the_same_numbers_however_it_is_typed():
    assert start_of(ADA) == start_of(student("rossi  ADA")) != start_of(BO)


def test_a_name_twice_in_a_list_is_refused():
    with pytest.raises(InputError, match="twice"):
        class_lists.class_list(original(), ["Ada Rossi", "rossi ada"])


def test_a_slip_that_is_carried_through_costs_its_own_cell():
    for work in MANY[::5]:
        assert share(work, by_pencil(start_of(work))) == 1
        for row in range(4):
            assert share(work, by_pencil(start_of(work), [row])) >= 35 / 36


def test_a_first_row_alone_earns_its_quarter():
    assert share(ADA, [*by_pencil(start_of(ADA))][:9] + [None] * 27) == 9 / 36


def test_a_cell_left_blank_costs_itself_and_so_do_zeros_that_are_not_written():
    for work in MANY[::9]:
        numbers = [*by_pencil(start_of(work))]
        assert share(work, [None, *numbers[1:]]) == 35 / 36
        short = [None if 3 <= k % 9 < 6 and not n else n for k, n in enumerate(numbers)]
        assert share(work, short) == (36 - short.count(None)) / 36


def test_another_seed_or_another_assignment_gives_other_numbers():
    draws = [(original(), 0), (original(), 1), (original(goal=True), 0)]
    works = [class_lists.class_list(given, ["Ada"], seed)[0] for given, seed in draws]
    assert len({tuple(start_of(work)) for work in works}) == 3


def test_a_text_that_states_its_weights_keeps_them_but_not_in_old_homework():
    gates = project_file.load(course.paths()["gates"])
    assert start_of(ADA, gates) == [1, 1, -1.5] != start_of(StudentWork("Ada Rossi"), gates)
    pages = tuple(replace(page, same_numbers=False) for page in gates.lesson.pages)
    old = hand_in(
        StudentWork("Ada", (("0.0", "x"),)),
        replace(gates, lesson=replace(gates.lesson, pages=pages)),
    )
    assert entries(old, given=gates)["Ada"].mark == 0


def test_a_mended_name_keeps_its_points_for_paper_and_a_removed_one_is_asked_about():
    markbook = with_names(Markbook(), ["Cy Conti"])
    markbook = with_award(
        markbook, replace(entries(markbook=markbook)["Cy Conti"].scores[0].award, points=6), 6
    )
    assert entries(markbook=with_names(markbook, ["Bo Neri", "Cy Conte"]))["Cy Conte"].mark == 60
    with pytest.raises(InputError, match="Cy Conti has points"):
        with_names(markbook, ["Bo Neri"])


def test_a_third_slip_is_no_cliff():
    shares = [share(work, by_pencil(start_of(work), [1, 2, 3])) for work in MANY[::4]]
    assert min(shares) > 0.4


def guesses(work, chance):
    start, one = start_of(work), chance.randrange(36)
    yield [int(k == one) for k in range(36)]
    yield [chance.choice((0, 0, 1)) for _ in range(36)]
    yield [chance.choice((0, 0, 0, 1, -1, 0.1, -0.1)) for _ in range(36)]
    # Nothing is ever wrong, so the weights stay as they were given.
    yield [n for y in (0, 0, 0, 1) for n in (None, y, 0, 0, 0, 0, *start)]
    yield [n for y in (0, 0, 0, 1) for n in (y - 0.5, y, 0, 0, 0, 0, *start)]


def test_guessing_earns_next_to_nothing():
    chance = random.Random(0)
    shares = [[share(work, guess) for guess in guesses(work, chance)] for work in MANY[::2]]
    one_and_zeros, *others = zip(*shares, strict=True)
    assert max(one_and_zeros) == 0
    assert max(map(mean, others)) < 0.08


def test_copied_numbers_and_words_name_the_other_and_cost_nothing_more():
    copied = answered(BO, by_pencil(start_of(ADA)), words=WHY.upper() + "!")
    found = entries(answered(ADA, words=WHY), copied, answered(CY, words="It cannot"))
    assert found["Bo Neri"].notes[:-1] == (
        "The answers to 1.1 fit the numbers of Ada Rossi.",
        "2.2 is the same as that of Ada Rossi.",
    )
    assert found["Ada Rossi"].notes[:-1] == ("2.2 is the same as that of Bo Neri.",)
    assert found["Bo Neri"].total == entries(copied)["Bo Neri"].total


def test_copying_is_nearly_always_seen_even_from_a_student_who_hands_nothing_in():
    works, seen = class_lists.class_list(original(), NAMES), 0
    copies = [
        answered(a, by_pencil(start_of(b))) for a, b in zip(works[::2], works[1::2], strict=False)
    ]
    found = entries(*copies, markbook=Markbook(works))
    for copier, source in zip(NAMES[::2], NAMES[1::2], strict=False):
        seen += any(source in note for note in found[copier].notes)
    assert seen >= 11


def test_honest_slips_and_short_answers_are_not_pointed_out():
    chance, works = random.Random(1), []
    for work in MANY:
        numbers = [*by_pencil(start_of(work), chance.sample(range(4), chance.randrange(5)))]
        numbers[chance.randrange(36)] += Fraction(chance.choice((-1, 1)), 10)
        works.append(answered(work, numbers, words="It is not separable"))
    assert {entry.notes[:-1] for entry in entries(*works).values()} == {()}


@pytest.mark.parametrize(
    ("scale", "share", "mark"),
    [
        (MarkScale(10, 6, 0.25), 0.59, 6),
        (MarkScale(10, 6, 0.25), 0.5875, 6),
        (MarkScale(10, 6, 0.25), 0.58, 5.75),
        (MarkScale(10, 6, 0.5, 2), 0, 2),
        (MarkScale(10, 6, 0.5, 2), 0.3, 4),
        (MarkScale(10, 6, 0.5, 2, 50), 0.75, 8),
        (MarkScale(30, 18, 1), 1, 30),
    ],
)
def test_points_become_a_mark(scale, share, mark):
    assert mark_for(scale, share) == mark


def test_the_total_counts_words_that_are_still_unread_and_italian_marks_are_out_of_ten():
    translation.use("it")
    (entry,) = entries(answered(ADA, words=WHY)).values()
    assert (entry.total, entry.most, entry.mark, entry.unread) == (8, 10, 8, ["2.2"])


def test_the_teachers_points_outlive_late_work_and_a_class_list_but_not_another_answer():
    first = answered(ADA, words=WHY)
    award = replace(entries(first)["Ada Rossi"].scores[2].award, points=1.5)
    markbook = with_names(with_award(Markbook(), award, 2), ["Rossi, Ada Maria", "Bo Neri"])
    found = entries(first, answered(BO), markbook=markbook)
    assert [(e.name, e.mark, e.notes) for e in found.values()] == [
        ("Rossi, Ada Maria", 95, ()),
        ("Bo Neri", 80, ()),
    ]
    entry = entries(answered(ADA, words="Other words"), markbook=markbook)["Rossi, Ada Maria"]
    assert (entry.mark, entry.notes[1][:19]) == (80, "Your earlier points")
    with pytest.raises(InputError, match="from 0 to 2"):
        with_award(markbook, replace(award, points=3), 2)


def test_a_class_list_shows_who_is_missing_and_takes_points_for_paper():
    given, markbook = original(goal=True), with_names(Markbook(), ["Ada Rossi", "Bo Neri"])
    missing = entries(markbook=markbook, given=given)["Bo Neri"]
    assert (missing.mark, missing.notes) == (None, ("Nothing handed in.",))
    for score, points in zip(missing.scores, (3, 2, 1), strict=False):
        markbook = with_award(markbook, replace(score.award, points=points), 6)
    page = hand_in(answered(ADA), given, is_page=True)
    found = entries(page, answered(CY), markbook=markbook, given=given)
    assert [(e.name, e.mark, e.notes) for e in found.values()] == [
        ("Ada Rossi", 80, ("Marked without 3.1.",)),
        ("Bo Neri", 60, ("Marked without 3.1.",)),
        ("Cy Conti", 40, ("Not in the class list.",)),
    ]


def test_a_draft_gives_way_and_of_two_different_hand_ins_one_counts():
    draft, full, other = (hand_in(answered(ADA, words=text)) for text in ("", "one", "two"))
    (kept,) = with_hand_ins(Markbook(), [draft, full, full, draft]).hand_ins
    assert kept.work == full.work
    (register,) = Marker(original()).registers(with_hand_ins(Markbook(), [full, other]))
    (entry,) = register.entries
    assert (entry.work, [each.work for each in entry.versions]) == (
        other.work,
        [full.work, other.work],
    )


def test_a_file_passed_on_whole_and_a_broken_one_are_told_by_their_senders():
    sent = [
        hand_in(answered(ADA), file=f"{n}_7_assignsubmission_file/a.json")
        for n in ("Ada Rossi", "Bo Neri")
    ]
    broken = HandIn(file="cy conti.json", trouble="Damaged.")
    markbook = with_hand_ins(with_names(Markbook(), ["Ada Rossi", "Cy Conti"]), [*sent, broken])
    (register,) = Marker(original()).registers(markbook)
    assert register.entries[1].notes[-1] == "The file came from Bo Neri."
    assert (register.entries[2].name, register.entries[2].notes) == (
        "Cy Conti",
        ("cy conti.json: Damaged.",),
    )


def test_wording_and_points_may_be_mended_but_not_the_scene():
    given = original()
    first, second = given.lesson.pages
    reworded = replace(first, text="New", tasks=(replace(first.tasks[0], ask="Do", points=16),))
    moved = replace(first, scene=replace(first.scene, step=4))
    for page, marks in ((reworded, [90]), (moved, [None])):
        mended = replace(given, lesson=replace(given.lesson, pages=(page, second)))
        assert [e.mark for e in entries(hand_in(answered(ADA)), given=mended).values()] == marks


def test_each_edition_of_a_lesson_has_its_own_register():
    editions = [*course.editions(project_file.load(course.paths()["gates"]))]
    new = [
        hand_in(StudentWork(name, (("0.0", "x"),)), each)
        for name, each in zip(("Cy", "Ada"), editions, strict=True)
    ]
    markbook = with_hand_ins(Markbook(), [*new, HandIn(file="broken", trouble="?")])
    listed = [[e.name for e in each.entries] for each in Marker(editions[0]).registers(markbook)]
    assert listed == [["Cy", "broken"], ["Ada"]]


def test_the_commonest_mistakes_are_counted():
    works = [answered(work, by_pencil(start_of(work), [0]), choice="0") for work in (ADA, BO)]
    markbook = with_hand_ins(Markbook(), [*map(hand_in, (*works, answered(CY)))])
    found = difficulties(Marker(original()).registers(markbook)[0])
    assert [(each.question.number, each.mistakes) for each in found] == [
        ("2.2", [("Left blank", 3)]),
        ("2.1", [("Answered “this”", 2)]),
        ("1.1", [("Have you counted the bias?", 2)]),
    ]
