"""Keeping users' text as text where another program might run it."""

import re


def spreadsheet_text(text: str) -> str:
    """A cell that no spreadsheet takes for a formula: an apostrophe goes in front if need be."""
    risky = re.match(r"\s*[=+@-].", text, re.S) and not re.fullmatch(r"[-+][0-9.,eE+-]+", text)
    return "'" + text if risky else text
