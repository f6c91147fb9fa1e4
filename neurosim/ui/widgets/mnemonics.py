"""Underlined letters for a menu's entries, in whatever language they are."""

import re

from PySide6.QtWidgets import QMenu

_MARK = re.compile(r"&(&?)")


def unmarked(text: str) -> str:
    """As it is read."""
    return _MARK.sub(r"\1", text)


def give(menu: QMenu) -> None:
    """Each entry gets a letter of its own while there is one: a word's first, if that is free."""
    texts = {action: unmarked(action.text()) for action in menu.actions() if action.text()}
    taken: set[str] = set()
    for pattern in (r"^[A-Za-z0-9]", r"\b[A-Za-z0-9]", r"[A-Za-z0-9]"):
        # A short text has the fewest letters to choose from.
        for action, text in sorted(texts.items(), key=lambda entry: len(entry[1])):
            free = (m for m in re.finditer(pattern, text) if m[0].lower() not in taken)
            if letter := next(free, None):
                taken.add(letter[0].lower())
                parts = text[: letter.start()], text[letter.start() :]
                action.setText("&".join(part.replace("&", "&&") for part in parts))
                del texts[action]
