"""An assignment as one offline web page, which saves a small hand-in. It holds no answers."""

import base64
import hashlib
from collections.abc import Iterator
from html import escape

from neurosim.export.homework.forms import AssignmentForm
from neurosim.export.paper.blocks import text_html
from neurosim.export.paper.web_page import blocks_html, page_resource, page_start
from neurosim.language import tr
from neurosim.project.files.folders import file_name
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.homework.marking import blank_name
from neurosim.teaching.lessons import digests
from neurosim.teaching.lessons.questions import Question

# A phone would otherwise complete, capitalise or correct a number as it is typed.
_NO_TYPING_AIDS = 'autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck="false"'


class AnswerPage(AssignmentForm):
    """A form with a field for each answer, whose script is `resources/page/answers.js`."""

    def number_cell(self, question: Question, blank: Blank, label: str) -> str:
        return self._field(question, question.blank_key(blank), blank_name(question, blank), label)

    def answer_cell(self, question: Question) -> str:
        return self._field(question, question.key, tr("Your answer"), "")

    def option_html(self, question: Question, option: int, words: str) -> str:
        field = f'<input type="radio" {_field_attributes(question, question.key)} value="{option}">'
        return f"<label>{field} <span>{words}</span></label>"

    def written_answer_html(self, question: Question) -> str:
        name = escape(f"{question.number}: {tr('Your answer')}")
        attributes = _field_attributes(question, question.key)
        return f'<textarea {attributes} rows="5" maxlength="20000" aria-label="{name}"></textarea>'

    @staticmethod
    def _field(question: Question, key: str, name: str, label: str) -> str:
        description = escape(f"{question.number}: {name}")
        attributes = _field_attributes(question, key)
        field = f'<input {attributes} maxlength="30" aria-label="{description}" {_NO_TYPING_AIDS}>'
        return f'<td class="blank" data-label="{escape(label)}">{field}</td>'

    def html(self) -> str:
        """Return the whole web page."""
        script = page_resource("answers.js")
        student = self.work.student
        script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'"
        for_script = {
            "assignment": digests.digest(self.lesson),
            "student": student,
            "draw": str(self.work.draw),
            "file": file_name(f"{student} - {self.title}"),
            "blank": tr("Still blank:"),
            "unread": tr("Not a number:"),
            "saved": tr("Saved among your downloads. Hand in that file, and not this page:"),
            "save-again": tr("Your answers have changed. Save again, and hand in the new file."),
            "unsaved": tr("You have unsaved changes."),
            "up-to-date": tr("All of your answers are saved."),
            "forgets": tr("This browser cannot keep your answers. Save them before you close it."),
        }
        data = " ".join(f'data-{key}="{escape(value)}"' for key, value in for_script.items())
        cannot_save = tr(
            "Answers cannot be saved here. Open this file in a browser such as Chrome, or print "
            "it and answer on paper. An iPhone or an iPad cannot save them in any browser: ask "
            "your teacher for the paper or the project."
        )
        how = tr(
            "To hand in: press “{button}”, and give your teacher the file that it downloads, not "
            "this page. If you change an answer, save again: the latest file counts.",
            button=tr("Save my answers"),
        )
        return "\n".join(
            [
                page_start(
                    self.title, page_resource("document.css") + page_resource("answers.css")
                ),
                f'<meta http-equiv="Content-Security-Policy" content="{policy}; '
                f"script-src 'sha256-{script_hash}'\">",
                '</head>\n<body>\n<input type="checkbox" id="large">',
                f'<label for="large">{text_html(tr("Large print"))}</label>',
                f'<main {data}>\n<p id="warning" role="alert">{text_html(cannot_save)}</p>',
                f'<p id="how" hidden>{text_html(how)}</p>',
                *self._sections(),
                f'<footer hidden><button id="save">{text_html(tr("Save my answers"))}</button>',
                '<p id="told" role="status"></p><p id="status" role="status"></p>',
                "</footer>\n</main>",
                f"<script>{script}</script>\n</body>\n</html>\n",
            ]
        )

    def _sections(self) -> Iterator[str]:
        """Yield the page's HTML with each part in a section, which a printer keeps whole."""
        yield "<section>"
        parts = 0
        for block in self.blocks(self.work.student):
            if block.starts_part:
                parts += 1
            # The first part stays with the title, so that it is never left alone on a page.
            if block.starts_part and parts > 1:
                yield "</section>\n<section>"
            yield from blocks_html([block])
        yield "</section>"


def _field_attributes(question: Question, key: str) -> str:
    """Return the attributes by which the page's script finds a field and its question."""
    return f'name="{escape(key)}" data-question="{question.number}"'
