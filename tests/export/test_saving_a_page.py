"""The web page in a real browser: saving twice, two tabs, blanks and the ways to type a minus."""

import base64
import json
import os
import re
import time
from datetime import UTC, datetime

import pytest

from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.lessons import course
from tests.browser import phone
from tests.classes import KEYS, by_pencil, entries, original, start_of, student
from tests.export.test_answer_page import page
from tests.export.test_files import pdf_text

VALUES = "return [...document.querySelectorAll('td input')].slice(0, 3).map(k => k.value)"


@pytest.fixture
def browser(tmp_path):
    (tmp_path / "downloads").mkdir()
    with phone(tmp_path / "downloads") as browser:
        browser.open(page(tmp_path, original(), "Ada Rossi"))
        yield browser


def field(place):
    return f'input[name="{KEYS[place]}"]'


def saved(browser, tmp_path):
    """Press the button, and return the file that it downloads."""
    before = {*(tmp_path / "downloads").glob("*.json")}
    browser.click("#save")
    deadline = time.monotonic() + 20
    while not (new := {*(tmp_path / "downloads").glob("*.json")} - before):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return new.pop()


@pytest.mark.slow
def test_each_save_has_its_time_and_the_latest_counts(browser, tmp_path):
    assert browser.text("#how").startswith("To hand in: press “Save my answers”")
    browser.devtools("Emulation.setTimezoneOverride", timezoneId="America/St_Johns")
    browser.click('input[value="0"]')
    assert browser.text("#status") == "You have unsaved changes."
    first = saved(browser, tmp_path)
    assert browser.text("#status") == "All of your answers are saved."
    assert browser.text("#told").endswith(first.name)
    browser.click('input[value="1"]')
    browser.reload()
    assert browser.text("#status") == "You have unsaved changes."
    assert first.name not in browser.text("#told")
    time.sleep(1)
    second = saved(browser, tmp_path)
    assert browser.text("#told").endswith(second.name)
    for file in (first, second):
        when = datetime.fromisoformat(json.loads(file.read_text("utf-8"))["saved"])
        assert file.name == f"Ada Rossi - Test {when:%Y-%m-%d %H.%M.%S}.json"
        assert abs((datetime.now(UTC) - when).total_seconds()) < 120
    # Neither the files' names nor their dates decide.
    os.utime(second.rename(second.with_name("0.json")), (1e9, 1e9))
    (entry,) = entries(*read_hand_ins([str(first.parent)])).values()
    assert (entry.total, entry.notes[0][:38]) == (2, "2 hand-ins. The latest counts: 0.json,")


@pytest.mark.slow
def test_two_tabs_keep_each_others_answers(browser, tmp_path):
    older = browser.call("/window", "GET")
    newer = browser.call("/window/new", type="tab")["handle"]
    for tab, place, text in ((newer, 0, "1"), (older, 1, "2"), (newer, 2, "3")):
        browser.call("/window", handle=tab)
        if place == 0:
            browser.open(tmp_path / "page.html")
        browser.type(field(place), text)
    assert browser.run(VALUES) == ["1", "2", "3"]
    browser.call("/window", handle=older)
    answers = json.loads(saved(browser, tmp_path).read_text("utf-8"))["work"]["answers"]
    assert answers == [[key, text] for key, text in zip(KEYS, "123", strict=False)]
    browser.reload()
    assert browser.run(VALUES) == ["1", "2", "3"]


@pytest.mark.slow
def test_a_minus_may_be_typed_in_any_way_and_each_blank_cell_is_marked(browser, tmp_path):
    numbers = [*by_pencil(start_of(student("Ada Rossi")))][:34]
    forms = iter(["- {}", "(-{})", "—{}", "( − {} )"] * 9)
    texts = [next(forms).format(float(-n)) if n < 0 else f"{float(n):g}" for n in numbers]
    assert sum(number < 0 for number in numbers) >= 4
    browser.type("td input", "\ue007".join(texts))
    browser.type("textarea", "(because)")
    assert not browser.find(".missing")
    saved(browser, tmp_path)
    missing = browser.run("return [...document.querySelectorAll('.missing')].map(k => k.name)")
    assert (missing, browser.find('[aria-invalid="true"]')) == ([*KEYS[34:], "1.0", "1.0"], [])
    (entry,) = entries(*read_hand_ins([str(tmp_path / "downloads")])).values()
    assert (entry.scores[0].answer.share, entry.scores[2].answer.given) == (34 / 36, ("(because)",))
    browser.type(field(34), "1-\ue007")
    assert (len(browser.find(".missing")), len(browser.find('[aria-invalid="true"]'))) == (3, 1)


@pytest.mark.slow
def test_with_no_scripts_it_says_what_an_iphone_needs_and_prints_each_exercise_whole(tmp_path):
    with phone(tmp_path) as browser:
        browser.devtools("Emulation.setScriptExecutionDisabled", value=True)
        browser.open(page(tmp_path, course.exercises(), "Ada"))
        assert re.search("iPhone or an iPad.*the paper or the project", browser.text("#warning"))
        printed = browser.devtools("Page.printToPDF", preferCSSPageSize=True)["data"]
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(printed))
    pages = pdf_text(tmp_path / "page.pdf").split("\f")
    for sheet in pages:
        assert re.findall(r"(?m)^ *(\d)\. \w", sheet) == re.findall(r"(?m)^ *(\d)\.1 [A-Z]", sheet)
    assert len(re.findall(r"(?m)^ *\d\.1 [A-Z]", "\n".join(pages))) == 6
