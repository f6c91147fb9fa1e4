"""Writing a formula out on one line, in the spelling of a spreadsheet, a script or a worksheet."""

from collections.abc import Callable, Mapping

from neurosim.teaching.notation.formulas import FORMS, Term

# A form's first part, and then its others, need brackets if they bind less tightly than this.
_BINDING_NEEDED = {"add": (1, 2), "times": (2, 3), "minus": (2, 2), "over": (2, 3), "power": (4, 4)}


def one_line(
    term: Term, spellings: Mapping[str, str], leaf: Callable[[Term], str], needs: int = 0
) -> str:
    """Return a formula as one line of text, in brackets if it binds less tightly than `needs`.

    `leaf` writes a single number or name. Each form's spelling has {} for each of its parts, except
    that those of "add", "less" and "times" go between the parts.
    """
    if not term.form:
        text = leaf(term)
        return f"({text})" if needs > 1 and text[0] in "-−" else text
    write = _sum if term.form == "add" else _operation
    text = write(term, spellings, leaf)
    return f"({text})" if FORMS[term.form].precedence < needs else text


def _sum(term: Term, spellings: Mapping[str, str], leaf: Callable[[Term], str]) -> str:
    """Write a sum, with a − b in place of a + (−b)."""
    _, needs = _BINDING_NEEDED["add"]
    text = one_line(term.parts[0], spellings, leaf)
    for part in term.parts[1:]:
        if part.form == "minus":
            text += spellings["less"] + one_line(part.parts[0], spellings, leaf, needs)
        else:
            text += spellings["add"] + one_line(part, spellings, leaf, needs)
    return text


def _operation(term: Term, spellings: Mapping[str, str], leaf: Callable[[Term], str]) -> str:
    first_needs, others_need = _BINDING_NEEDED.get(term.form, (0, 0))
    if term.form == "minus" and term.parts[0].form == "power":
        # A spreadsheet reads −a^2 as (−a)^2.
        first_needs = 4
    parts = [
        one_line(part, spellings, leaf, first_needs if index == 0 else others_need)
        for index, part in enumerate(term.parts)
    ]
    spelling = spellings[term.form]
    if term.form == "times":
        return spelling.join(parts)
    if term.form == "max":
        # It takes any number of parts.
        opening, separator, closing = spelling.split("{}")
        spelling = opening + separator.join(["{}"] * len(parts)) + closing
    return spelling.format(*parts)
