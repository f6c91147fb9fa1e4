"""Completing a teacher's copy of a shipped lesson that 0.2 saved, before pages had short texts.

Without them, the handout would print text that speaks of the simulator or gives an answer away.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from neurosim.project.schema.lesson import Lesson, Page


def with_shipped_short_texts(
    lesson: Lesson, shipped: Iterable[Lesson], digest_of_page: Callable[[Page], str]
) -> Lesson:
    """Give each page that is an unchanged copy of a shipped page that page's handout settings."""
    shipped_by_text = {page.text: page for other in shipped for page in other.pages if page.text}

    def completed(page: Page) -> Page:
        has_settings = (
            page.short_text is not None or not page.on_paper or page.in_project != "whole"
        )
        model = shipped_by_text.get(page.text)
        if has_settings or model is None or digest_of_page(page) != digest_of_page(model):
            return page
        return replace(
            page, short_text=model.short_text, on_paper=model.on_paper, in_project=model.in_project
        )

    return replace(lesson, pages=tuple(completed(page) for page in lesson.pages))
