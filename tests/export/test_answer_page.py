import base64
import re
import time
from fractions import Fraction

import pytest
from msgspec.structs import replace

from neurosim.export.homework.answer_page import AnswerPage
from neurosim.language import translation
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.lessons import course
from tests.browser import phone
from tests.classes import by_pencil, entries, original, student
from tests.export.test_files import pdf_text

NAME = 'Zoë "<script>alert(1)</script>'
WIDTH = "return document.documentElement.scrollWidth"


def page(folder, given, name=NAME):
    (path := folder / "page.html").write_text(AnswerPage(given, student(name)).html(), "utf-8")
    return path


@pytest.mark.slow
def test_on_a_phone_it_keeps_what_is_typed_and_saves_a_hand_in(tmp_path):
    translation.use("it")
    (downloads := tmp_path / "downloads").mkdir()
    given = original(goal=True)
    with phone(downloads) as browser:
        browser.open(path := page(tmp_path, given))
        shown = re.search(r"v₁ v₂ b\s+(\S+) (\S+) (\S+)\s+Regole", browser.text("main"))
        start = [Fraction(k.replace("−", "-").replace(",", ".")) for k in shown.groups()]
        typed = (f"{float(n):g}".replace(".", ",") for n in by_pencil(start))
        browser.type("td input", "\ue007".join(typed))
        browser.click('input[value="1"]')
        browser.open(path)
        browser.click("#save")
        assert browser.text("#told").startswith("Ancora in bianco: 2.2.\nSalvato")
        assert (browser.text("#warning"), browser.run(WIDTH)) == ("", 375)
        assert NAME in browser.text("main")
        deadline = time.monotonic() + 20
        while not list(downloads.glob("*.json")) and time.monotonic() < deadline:
            time.sleep(0.05)
    (entry,) = entries(*read_hand_ins([str(downloads)]), given=given).values()
    assert (entry.name, entry.total, entry.most, entry.mark) == (NAME, 8, 10, 8)


@pytest.mark.slow
def test_with_no_scripts_it_reads_and_prints_as_the_paper(tmp_path):
    with phone(tmp_path) as browser:
        browser.devtools("Emulation.setScriptExecutionDisabled", value=True)
        browser.open(page(tmp_path, course.exercises(), "Ada"))
        assert "print it and answer on paper" in browser.text("#warning")
        assert "Save my answers" not in browser.text("main")
        assert browser.run(WIDTH) == 375
        printed = browser.devtools("Page.printToPDF", preferCSSPageSize=True)["data"]
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(printed))
    text = pdf_text(tmp_path / "page.pdf")
    assert re.search(r"Name +Class +Date +Points +Mark", text)
    assert re.search(r"Step +Input +Sum +Output y .* v₂ +b", text)
    assert "cannot be saved" not in text


def test_it_holds_no_answer():
    ready = course.exercises()
    pages = (*original().lesson.pages, *ready.lesson.pages)
    form = AnswerPage(
        replace(ready, lesson=replace(ready.lesson, pages=pages, note="secret")), student("Ada")
    )
    html, values = form.html(), [q.value(b) for q in form.questions for b in q.all_blanks]
    long = [text for value in values if not (text := f"{abs(value):.4f}").endswith("00")]
    assert len(long) > 20
    assert not [text for text in ("secret", *long) if text.rstrip("0") in html]
