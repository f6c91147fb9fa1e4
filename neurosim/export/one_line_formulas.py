"""Writing a formula out on one line, in the spelling of a spreadsheet, a script or a worksheet."""

from collections.abc import Callable, Mapping

from neurosim.teaching.notation.formulas import FORMS, Term

# How tightly the parts of a form must bind to need no brackets: the first, then the others.
_NEEDS = {"add": (1, 2), "times": (2, 3), "minus": (2, 2), "over": (2, 3), "power": (4, 4)}


def one_line(
    term: Term, spellings: Mapping[str, str], leaf: Callable[[Term], str], needs: int = 0
) -> str:
    """A form's spelling has {} for each part; that of "add" or "times" goes between the parts."""
    if not term.form:
        text = leaf(term)
        return f"({text})" if needs > 1 and text[0] in "-−" else text
    first, other = _NEEDS.get(term.form, (0, 0))
    spelling = spellings[term.form]
    if term.form == "add":
        text = one_line(term.parts[0], spellings, leaf)
        for part in term.parts[1:]:
            taken = part.form == "minus"
            text += spellings["less"] if taken else spelling
            text += one_line(part.parts[0] if taken else part, spellings, leaf, other)
    else:
        # A spreadsheet reads −a^2 as (−a)^2.
        first = 4 if term.form == "minus" and term.parts[0].form == "power" else first
        parts = [
            one_line(p, spellings, leaf, other if k else first) for k, p in enumerate(term.parts)
        ]
        if term.form == "max":
            # It takes any number of parts.
            opening, mark, closing = spelling.split("{}")
            spelling = opening + mark.join(["{}"] * len(parts)) + closing
        text = spelling.join(parts) if term.form == "times" else spelling.format(*parts)
    return f"({text})" if FORMS[term.form].binds < needs else text
