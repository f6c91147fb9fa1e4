"""Files that declare their columns: Weka's ARFF, and Orange's headers."""

import re
from collections.abc import Iterator

from neurosim.data.choices import Kind, Role
from neurosim.data.importing.formats.cell_grid import (
    CellGrid,
    Declared,
    Progress,
    check_size,
    gather,
    no_table,
)
from neurosim.language import InputError, tr

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|[,\t])\s*({_QUOTED}|[^,\t%]*)")
_PAIR = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,}}]*)\s*,?")
_WEIGHT = re.compile(r",?\s*(?<=[,\s])\{\s*[0-9.eE+-]+\s*\}$")
_ARFF_KINDS: dict[str, Kind] = {"{": "category", "string": "text", "date": "text"}

_ORANGE_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "text"),
    **dict.fromkeys(("c", "continuous", "numeric", ""), None),
}
_ORANGE_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "ignored"),
}


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@(relation|attribute)\s", text[:100_000]))


def read_arff(text: str, progress: Progress) -> CellGrid:
    lines = [line.strip() for line in text.split("\n")]
    start = next((i for i, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    found = [match for line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    if not found:
        raise no_table()
    check_size(len(lines) - start, len(found))
    columns = [_attribute(*match.groups()) for match in found]
    # A sparse row leaves out zeros, and the first value of each list.
    zeros = [column.words[0] if column.words else "0" for column in columns]
    weighted: list[int] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(lines[start:], start + 1):
            if not line or line[0] == "%":
                continue
            if weight := _WEIGHT.search(line[-40:]):
                line = line[: -len(weight[0])]
                weighted.append(number)
            row = _sparse(line, zeros, number) if line[:1] == "{" else _values(line)
            if len(row) != len(found):
                raise uneven(number, len(row), len(found))
            yield number, row

    grid = gather(rows(), len(lines), progress)
    grid.separator = ","
    grid.declared = columns
    if weighted:
        note = tr(
            "The rows' weights are not used: every row counts once. See line {line}.",
            line=weighted[0],
        )
        grid.notes.append(note)
    return grid


def _attribute(name: str, kind: str, rest: str) -> Declared:
    listed = _values(rest.rpartition("}")[0] or rest) if kind == "{" else ()
    words = tuple(word for word in listed if word != "?")
    return Declared(_unquote(name), _ARFF_KINDS.get(kind.lower()), words=words)


def _sparse(line: str, zeros: list[str], number: int) -> list[str]:
    """The row that {1 4.5, 2 yes} stands for."""
    cells = {str(index): zero for index, zero in enumerate(zeros)}
    at = 1
    while pair := _PAIR.match(line, at):
        cells[pair[1]] = _unquote(pair[2])
        at = pair.end()
    if not line[at:].lstrip().startswith("}"):
        raise InputError(tr("Line {line} should be like {{0 4.5, 2 yes}}.", line=number))
    return list(cells.values())


def uneven(line: int, cells: int, columns: int) -> InputError:
    return InputError(
        tr(
            "Line {line} has {cells} cells, but the table has {columns} columns. Look for a "
            "missing separator, or for a decimal comma or a text that needs quotation marks.",
            line=line,
            cells=cells,
            columns=columns,
        )
    )


def _values(line: str) -> list[str]:
    return [_unquote(value) for value in _VALUE.findall(line)]


def _unquote(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value.strip()


def orange_rows(names: list[str], kinds: list[str], roles: list[str]) -> list[Declared] | None:
    """The columns, if these are Orange's three header rows. A list of values is a kind too."""
    flags = [[flag for flag in cell.split() if "=" not in flag] for cell in roles]
    if not (
        all(kind in _ORANGE_KINDS or " " in kind for kind in kinds)
        and all(flag in _ORANGE_ROLES for cell in flags for flag in cell)
        and any(kinds)
    ):
        return None
    return [
        Declared(name, _ORANGE_KINDS.get(kind, "category"), _ORANGE_ROLES[f[0]] if f else None)
        for name, kind, f in zip(names, kinds, flags, strict=True)
    ]


def orange_name(name: str) -> Declared:
    """Orange's one-row header puts the role and the kind before a name, as in cD#species."""
    match = re.fullmatch(r"([cmi]?)([CDST]?)#(\S.*)", name)
    if not match or not (match[1] or match[2]):
        return Declared(name)
    return Declared(match[3], _ORANGE_KINDS[match[2].lower()], _ORANGE_ROLES.get(match[1]))
