"""Telling a plain text from a table, and taking from its file only what is worth learning."""

import csv
import re
from collections import Counter

from neurosim.data.sentences.detecting import mean_words
from neurosim.language import tr

_BOOK_START = re.compile(r"(?im)^\W*start of (the|this) project gutenberg.*$")
_BOOK_END = re.compile(r"(?im)^\W*end of (the |this )?project gutenberg")
# The line that says when a subtitle is shown, and the markup within a subtitle.
_TIMING = re.compile(r"(?m)^(\d+:)?\d\d:\d\d[.,]\d{3} *--> .*$")
_TAG = re.compile(r"</?[A-Za-z0-9][^<>\n]{0,80}>|\{\\[^{}\n]{0,80}\}")


def main_text(text: str) -> tuple[str, list[str]]:
    """Return a book without its licence, or subtitles without their timings; and a note on that."""
    text = text.replace("\r\n", "\n")
    if _is_subtitles(text):
        # A cue is a number, a timing, the spoken lines and an empty line.
        cues = [
            cue[timing.end() :]
            for cue in re.split(r"\n\s*\n", text)
            if (timing := _TIMING.search(cue))
        ]
        spoken = "\n".join(_TAG.sub("", cue).strip() for cue in cues)
        return spoken, [tr("These are subtitles: only the spoken lines are learned.")]
    start = _BOOK_START.search(text)
    end = _BOOK_END.search(text, start.end() if start else 0)
    if start or end:
        book = text[start.end() if start else 0 : end.start() if end else None]
        return book, [tr("Project Gutenberg's header and licence are left out.")]
    return text, []


def seems_prose(text: str) -> bool:
    """Say whether a text is to be learned as it is: it has few numbers, and no steady columns."""
    start = text[:100_000]
    if _is_subtitles(start) or _BOOK_START.search(start):
        return True
    lines = [line.strip() for line in start.splitlines() if line.strip()][:300]
    parts = " ".join(lines).split()
    with_digits = sum(bool(re.search(r"\d", part)) for part in parts)
    if 4 * with_digits >= len(parts):
        return False
    # These begin files of data, such as ARFF, XML and JSON.
    if lines[0].startswith(("@", "%", "<", "{", "[")):
        return False
    return not any(_has_columns(lines, separator) for separator in "\t;,| ")


def _is_subtitles(text: str) -> bool:
    return len(_TIMING.findall(text[:5000])) > 1


def _has_columns(lines: list[str], separator: str) -> bool:
    """Say whether this separator cuts the lines into a table. A comma in each verse does not."""
    rows = [
        next(csv.reader([line[:10_000].replace("\0", "")], delimiter=separator)) for line in lines
    ]
    ((width, times),) = Counter(map(len, rows)).most_common(1)
    if width < (3 if separator == " " else 2) or times <= max(0.8 * len(lines), 1):
        return False
    if separator == " ":
        punctuated = sum(bool(re.search(r"[^\W\d][,.;:!?]( |$)", line)) for line in lines)
        return 2 * punctuated < len(lines)
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return separator in "\t|" or any(mean_words(cells) < 2.5 for cells in columns)
