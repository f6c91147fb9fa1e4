r"""The markup of lessons and worksheets, turned into HTML that Qt can show.

It has paragraphs, **bold**, and $formulas$ in a small part of LaTeX, such as $\frac{x_1}{2}$.
All else is escaped, and stays text.
"""

import re
import unicodedata
from collections import deque
from html import escape, unescape

# As in Pandoc, prices are no formula: no space just inside the dollars, and no digit after them.
_FORMULA = re.compile(r"\$(?=\S)([^$\n]*?\S)\$(?!\d)")
# A token is a command, a word, a number, or any other single character.
_TOKEN = re.compile(r"\\[a-zA-Z]+|[^\W\d_]+|\d+(?:[.,]\d+)?|.")
_SIGNS = {
    "-": "−",
    "*": "·",
    r"\cdot": "·",
    r"\times": "×",
    r"\sum": "Σ",
    r"\partial": "∂",
    r"\le": "≤",
    r"\ge": "≥",
    r"\ne": "≠",
    r"\approx": "≈",
    r"\to": "→",
    r"\gets": "←",
    r"\left": "",
    r"\right": "",
}
# The HTML for each command that takes arguments, with {} for each argument.
_TEMPLATES = {
    "_": "<sub>{}</sub>",
    "^": "<sup>{}</sup>",
    r"\sqrt": "√({})",
    r"\frac": "({}/{})",
    r"\bar": "{}\N{COMBINING MACRON}",
    r"\hat": "{}\N{COMBINING CIRCUMFLEX ACCENT}",
    r"\text": "{}",
}
_FUNCTION_NAMES = ("exp", "ln", "log", "max", "min", "sin", "cos", "tanh")
# Deeper braces and commands are shown as they were typed, so that no text exhausts the stack.
_MOST_NESTED = 20
# A formula with fewer characters than this is never broken across lines.
_SHORT_FORMULA = 24


def as_html(text: str) -> str:
    """Return HTML paragraphs, split at blank lines. One that is only a formula is centred."""
    html = ""
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        if _FORMULA.fullmatch(paragraph):
            html += f'<p align="center"><big>{inline(paragraph)}</big></p>'
        else:
            html += f"<p>{inline(paragraph)}</p>"
    return html


def inline(text: str) -> str:
    """Return markup as HTML that has no paragraph around it."""
    html = ""
    # Splitting gives text and formulas by turns.
    for index, part in enumerate(_FORMULA.split(text)):
        is_formula = index % 2 == 1
        html += _formula_html(part) if is_formula else escape(part)
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html).replace("\n", "<br>")


def as_plain(text: str) -> str:
    """Return markup as one line of plain text, for a place where nothing can be raised or bold."""
    return plain_html(inline(text).replace("<br>", " "))


def plain_html(html: str) -> str:
    """Return HTML as plain text, in which a subscript is x(1) and a superscript x^(2)."""
    html = re.sub("</su[bp]>", ")", html.replace("<sub>", "(").replace("<sup>", "^("))
    return unescape(re.sub("<[^>]*>", "", html))


def _formula_html(formula: str) -> str:
    """Return the HTML for what stands between two dollar signs."""
    if len(formula) < _SHORT_FORMULA:
        formula = formula.replace(" ", "\N{NO-BREAK SPACE}")
    tokens = deque(_TOKEN.findall(re.sub(r"\\hat(\{y\}|\sy)", "ŷ", formula)))
    html = ""
    while tokens:
        html += _take_item(tokens, depth=0)
    return html


def _take_item(tokens: deque[str], depth: int) -> str:
    """Remove the next symbol, {group} or command with its arguments, and return its HTML."""
    token = tokens.popleft() if tokens else ""
    if token == "{" and depth < _MOST_NESTED:
        html = ""
        while tokens and tokens[0] != "}":
            html += _take_item(tokens, depth + 1)
        if tokens:
            tokens.popleft()
        return html
    if token in _TEMPLATES and depth < _MOST_NESTED:
        argument_count = _TEMPLATES[token].count("{}")
        return _command_html(token, [_take_item(tokens, depth + 1) for _ in range(argument_count)])
    return _symbol_html(token)


def _command_html(command: str, arguments: list[str]) -> str:
    if command in ("_", "^"):
        arguments = [_on_one_level(argument) for argument in arguments]
    if command == r"\frac":
        if arguments == ["1", "2"]:
            return "½"
        arguments = [_bracketed_if_compound(argument) for argument in arguments]
    return _TEMPLATES[command].format(*arguments)


def _on_one_level(html: str) -> str:
    """Spell out subscripts and superscripts, since Qt cannot nest one inside another."""
    html = html.replace("<sup>", "^(").replace("</sup>", ")")
    return html.replace("<sub>", "_(").replace("</sub>", ")")


def _bracketed_if_compound(html: str) -> str:
    """Put brackets round a fraction's part, unless it is one number, letter, ∂x or root."""
    bare = re.sub("<su[bp]>.*?</su[bp]>|</?i>", "", html)
    is_single = re.fullmatch(r"[0-9.,]+|\w|∂\w+|√\([^()]*\)", bare)
    return html if is_single else f"({html})"


def _symbol_html(token: str) -> str:
    """Return one token's HTML. A single letter is in italics, and a word such as tanh upright."""
    if token in _SIGNS:
        return _SIGNS[token]
    if token.startswith("\\") and len(token) > 1:
        name = token[1:]
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        try:
            # Unicode spells lambda without its b.
            return unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}")
        except KeyError:
            # A command that is not known stays as it was typed, for its author to see.
            return name if name in _FUNCTION_NAMES else escape(token)
    return f"<i>{token}</i>" if len(token) == 1 and token.isalpha() else escape(token)
