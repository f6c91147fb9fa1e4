"""A lesson's words as HTML: paragraphs, **bold** and $formulas$. All else stays text."""

import re
import unicodedata
from html import escape, unescape

# As in Pandoc, prices are no formula: no space just inside the dollars, and no digit after them.
_FORMULA = re.compile(r"\$(?=\S)([^$\n]*?\S)\$(?!\d)")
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
# What takes the next group, or the next two, and how it is written.
_FORMS = {
    "_": "<sub>{}</sub>",
    "^": "<sup>{}</sup>",
    r"\sqrt": "√({})",
    r"\frac": "({}/{})",
    r"\bar": "{}\N{COMBINING MACRON}",
    r"\hat": "{}\N{COMBINING CIRCUMFLEX ACCENT}",
    r"\text": "{}",
}
_WORDS = ("exp", "ln", "log", "max", "min", "sin", "cos", "tanh")
_DEEPEST, _SHORT = 20, 24


def as_html(text: str) -> str:
    """A blank line parts paragraphs. One that is a formula alone is centred."""
    paragraphs = re.split(r"\n\s*\n", text.strip())
    return "".join(
        f'<p align="center"><big>{inline(p)}</big></p>'
        if _FORMULA.fullmatch(p)
        else f"<p>{inline(p)}</p>"
        for p in paragraphs
    )


def inline(text: str) -> str:
    parts = _FORMULA.split(text)
    html = "".join(_unbroken(part) if k % 2 else escape(part) for k, part in enumerate(parts))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html).replace("\n", "<br>")


def as_plain(text: str) -> str:
    """For a cell or a list, where nothing can be raised or bold."""
    return plain_html(inline(text).replace("<br>", " "))


def plain_html(html: str) -> str:
    html = re.sub("</su[bp]>", ")", html.replace("<sub>", "(").replace("<sup>", "^("))
    return unescape(re.sub("<[^>]*>", "", html))


def _unbroken(text: str) -> str:
    """A short formula stays on one line."""
    return _formula(text.replace(" ", "\N{NO-BREAK SPACE}") if len(text) < _SHORT else text)


def _formula(text: str) -> str:
    tokens = _TOKEN.findall(re.sub(r"\\hat(\{y\}|\sy)", "ŷ", text))[::-1]

    def item(depth: int) -> str:
        token = tokens.pop() if tokens else ""
        if token == "{" and depth < _DEEPEST:
            inside = ""
            while tokens and tokens[-1] != "}":
                inside += item(depth + 1)
            del tokens[-1:]
            return inside
        if token in _FORMS and depth < _DEEPEST:
            return _formed(token, [item(depth + 1) for _ in range(_FORMS[token].count("{}"))])
        return _symbol(token)

    written = ""
    while tokens:
        written += item(0)
    return written


def _formed(token: str, parts: list[str]) -> str:
    if token in "_^":
        # Qt has one level above the line, and one below it.
        for tag, sign in (("sup", "^"), ("sub", "_")):
            parts = [k.replace(f"<{tag}>", f"{sign}(").replace(f"</{tag}>", ")") for k in parts]
    if token == r"\frac":
        if parts == ["1", "2"]:
            return "½"
        plain = (re.sub("<su[bp]>.*?</su[bp]>|</?i>", "", part) for part in parts)
        is_one = (re.fullmatch(r"[0-9.,]+|\w|∂\w+|√\([^()]*\)", text) for text in plain)
        parts = [part if one else f"({part})" for part, one in zip(parts, is_one, strict=True)]
    return _FORMS[token].format(*parts)


def _symbol(token: str) -> str:
    """One letter is a variable, in italics. A longer word, such as tanh, stands upright."""
    if token in _SIGNS:
        return _SIGNS[token]
    if name := token[1:] if token.startswith("\\") else "":
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        try:
            return unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}")
        except KeyError:
            # A command that is not known stays as it was typed, for its author to see.
            return name if name in _WORDS else escape(token)
    return f"<i>{token}</i>" if len(token) == 1 and token.isalpha() else escape(token)
