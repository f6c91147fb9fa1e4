"""The step table as a LaTeX document that a basic pdflatex compiles."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

from neurosim.export.documents.printed_steps import MOST_PRINTED_ROWS, natural_widths, title_lines
from neurosim.export.number_tables import split, starting_grids
from neurosim.export.paper.page import PAGE_HEIGHT, PAGE_WIDTH
from neurosim.export.progress import Progress
from neurosim.export.step_listing import StepListing
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.step_table import StepRow

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_MATHS = {
    **{chr(ord("α") + k): f"\\{name}" for k, name in enumerate(_GREEK.split()) if name != "-"},
    **{chr(ord("₀") + digit): f"{{}}_{digit}" for digit in range(10)},
    **{sign: sign for sign in "<>|"},
    **{sign: f"\\{sign}" for sign in "${}"},
    **{sign: f"\\{name}" for sign, name in zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITALS.split(), strict=True)},
    "∂": r"\partial",
    "∞": r"\infty",
    "−": "-",
    "·": r"\cdot",
    "×": r"\times",
    "½": r"\frac12",
    "√": r"\surd",
    "→": r"\to",
    "≥": r"\geq",
    "≤": r"\leq",
    "≠": r"\neq",
    "\\": r"\backslash",
    "~": r"\sim",
    "′": "{}'",
    "²": "{}^2",
    "³": "{}^3",
    "°": r"{}^\circ",
}
_TEXT = {
    **{sign: f"\\{sign}" for sign in "#%&_"},
    # After the \\ that ends a row, these two would be read as its options.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    "^": r"\^{}",
    "…": r"\dots{}",
    "—": "---",
    "–": "--",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "“": "``",
    "”": "''",
    "«": "``",
    "»": "''",
    '"': "''",
    "‘": "`",
    "’": "'",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))


def write_latex(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    write_lines(path, _lines(StepListing(open_project, lambda _: MOST_PRINTED_ROWS, progress)))


def _lines(listing: StepListing) -> Iterator[str]:
    sample = listing.sample()
    table_width = sum(natural_widths(listing.table.columns, sample, 9))
    landscape = ",landscape" if table_width > PAGE_WIDTH - 110 else ""
    font_size = r"\scriptsize" if table_width > PAGE_HEIGHT - 170 else r"\small"
    yield r"\documentclass{article}"
    yield rf"\usepackage[a4paper,margin=12mm,includefoot{landscape}]{{geometry}}"
    yield "\\usepackage{longtable}\n\\begin{document}"
    yield rf"\section*{{{escaped(listing.title[:400])}}}"
    for text in (listing.preface, listing.layers):
        yield rf"\noindent {escaped(text)}" + "\n"
    yield from _starting_weights(listing)
    yield font_size + r"\setlength{\tabcolsep}{4pt}"
    yield from _long_table(listing, sample)
    yield escaped(listing.ending)
    yield r"\end{document}"


def _long_table(listing: StepListing, sample: list[StepRow]) -> Iterator[str]:
    columns = listing.table.columns
    yield rf"\begin{{longtable}}[l]{{{'r' * len(columns)}}}"
    # Without this unseen row, the titles fit their columns only after a second run of LaTeX.
    by_column = zip(*(row.cells for row in sample if row.cells), strict=True)
    widest = [max((cell.text for cell in cells), key=len) for cells in by_column]
    yield " & ".join(escaped(re.sub("[0-9]", "8", text)) for text in widest) + r" \kill"
    for titles in zip(*map(title_lines, columns), strict=True):
        yield " & ".join(rf"\textbf{{{escaped(title)}}}" for title in titles) + r" \\"
    yield r"\hline\endhead"
    for row in listing.rows():
        if row.cells:
            yield _table_row(cell.text for cell in row.cells)
        else:
            heading = rf"{_caption(row.title)}\quad {escaped(row.detail)}"
            yield rf"\multicolumn{{{len(columns)}}}{{l}}{{{heading}}} \\*"
    yield "\\hline\n\\end{longtable}"


def _table_row(texts: Iterable[str]) -> str:
    return " & ".join(map(escaped, texts)) + r" \\"


def _caption(text: str) -> str:
    """Return a text in bold, with some space above it."""
    return rf"\rule{{0pt}}{{3ex}}\textbf{{{escaped(text)}}}"


def _starting_weights(listing: StepListing) -> Iterator[str]:
    if not (grids := starting_grids(listing.table)):
        return
    yield rf"\subsection*{{{escaped(tr('Starting weights'))}}}\begin{{flushleft}}\small"
    for title, titles, rows in (part for grid in grids for part in split(grid, 8, 30)):
        yield rf"\begin{{tabular}}[t]{{@{{}}l}}{_caption(title)} \\"
        yield rf"\begin{{tabular}}{{{'r' * len(rows[0])}}}"
        if titles:
            yield _table_row(titles)
        yield r"\hline"
        yield from (_table_row(map(str, row)) for row in rows)
        yield r"\end{tabular}\end{tabular}\hspace{1em}"
    yield r"\end{flushleft}"


def escaped(text: str) -> str:
    """Return LaTeX that shows a text. A character that basic LaTeX lacks becomes a "?" sign."""
    return "".join(map(_character, text))


@cache
def _character(character: str) -> str:
    if character in _MATHS:
        return rf"\({_MATHS[character]}\)"
    if character in _TEXT or " " <= character <= "~":
        return _TEXT.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha():
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}" if marks and marks[0] in _ACCENTS else letter
    return " " if character.isspace() else "?"
