"""Homework of format 1 is known by the digest of a lesson in which no page shares its numbers."""

from neurosim.project.schema.lesson import Lesson, NumberTask, Page, Scene
from neurosim.teaching.lessons.digests import digest
from neurosim.teaching.migrations.format_1 import without_same_numbers


def lesson_with(same_numbers):
    page = Page(scene=Scene(example="and"), tasks=(NumberTask(),), same_numbers=same_numbers)
    return Lesson((page,))


def test_shared_numbers_count_in_todays_digest_but_not_in_that_of_format_1():
    shared, separate = lesson_with(same_numbers=True), lesson_with(same_numbers=False)
    assert digest(shared) != digest(separate)
    assert digest(without_same_numbers(shared)) == digest(separate)
