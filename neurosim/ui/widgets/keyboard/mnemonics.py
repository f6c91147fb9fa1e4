"""Choosing the underlined letter of each menu entry, in any language.

Qt underlines the letter after an &, as in "E&xamples", and shows && as one &.
"""

import re

from PySide6.QtWidgets import QMenu

_MARK = re.compile(r"&(&?)")


def unmarked(text: str) -> str:
    """Return an entry's text as the user reads it, without the & that marks a letter."""
    return _MARK.sub(r"\1", text)


def assign(menu: QMenu) -> None:
    """Underline a different letter in each entry of a menu, as far as there are letters."""
    waiting = {action: unmarked(action.text()) for action in menu.actions() if action.text()}
    taken: set[str] = set()
    # The best letter is the entry's first, then the first of any word, then any.
    for pattern in (r"^[A-Za-z0-9]", r"\b[A-Za-z0-9]", r"[A-Za-z0-9]"):
        # Short texts choose first, since they have the fewest letters to choose from.
        for action, text in sorted(waiting.items(), key=lambda entry: len(entry[1])):
            free = (match for match in re.finditer(pattern, text) if match[0].lower() not in taken)
            if letter := next(free, None):
                taken.add(letter[0].lower())
                before = text[: letter.start()].replace("&", "&&")
                after = text[letter.start() :].replace("&", "&&")
                action.setText(f"{before}&{after}")
                del waiting[action]
