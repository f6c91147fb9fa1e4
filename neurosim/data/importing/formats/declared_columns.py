"""Files that declare their own columns: Weka's ARFF, and the headers of Orange's tables.

ARFF                          Orange (names, kinds, roles)
@attribute age numeric        age         pet
@attribute pet {cat,dog}      continuous  discrete
@data                                     class
7,cat                         7           cat
"""

import re
from collections.abc import Iterator

from neurosim.data.choices import Kind, Role
from neurosim.data.importing.formats.cell_grid import (
    CellGrid,
    ColumnHeading,
    Progress,
    check_size,
    grid_from_rows,
    no_table,
)
from neurosim.language import InputError, tr

# A text in single or double quotes, in which a backslash escapes the next character.
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# The groups are the name, the kind (or the brace that opens a list) and the rest of the line.
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
# One value of a row, after the start or a separator. An unquoted one ends at a %.
_VALUE = re.compile(rf"(?:^|[,\t])\s*({_QUOTED}|[^,\t%]*)")
# A column's index and its value, in a sparse row.
_PAIR = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,}}]*)\s*,?")
# A row may end with its weight, as in 7,cat,{0.5}.
_WEIGHT = re.compile(r",?\s*(?<=[,\s])\{\s*[0-9.eE+-]+\s*\}$")
# A comment ends a row, as in 7,cat % a note. Quoted texts are matched only to pass over them.
_COMMENT = re.compile(rf"({_QUOTED})|\s+%(?![,\t]).*")
# Numbers have no entry here, and None below: their cells decide what they are.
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
    """Return the rows of an ARFF file, in a grid that has its columns as `declared`."""
    lines = [line.strip() for line in text.split("\n")]
    start = next(
        (number for number, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0
    )
    attributes = [match for line in lines[:start] if (match := _ATTRIBUTE.match(line))]
    if not attributes:
        raise no_table()
    check_size(len(lines) - start, len(attributes))
    columns = [_attribute(*match.groups()) for match in attributes]
    # A sparse row leaves out zeros, and the first value of each list.
    zeros = [column.words[0] if column.words else "0" for column in columns]
    weighted_lines: list[int] = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(lines[start:], start + 1):
            if not line or line[0] == "%":
                continue
            if "%" in line:
                line = _COMMENT.sub(r"\1", line)
            if weight := _WEIGHT.search(line[-40:]):
                line = line[: -len(weight[0])]
                weighted_lines.append(number)
            row = _sparse_row(line, zeros, number) if line[:1] == "{" else _split_values(line)
            if len(row) != len(attributes):
                raise wrong_cell_count(number, len(row), len(attributes))
            yield number, row

    grid = grid_from_rows(rows(), len(lines), progress)
    grid.separator = ","
    grid.declared = columns
    if weighted_lines:
        note = tr(
            "The rows' weights are not used: every row counts once. See line {line}.",
            line=weighted_lines[0],
        )
        grid.notes.append(note)
    return grid


def _attribute(name: str, kind: str, rest: str) -> ColumnHeading:
    """Return the column that an @attribute line declares. `kind` is "{" before a list."""
    listed = _split_values(rest.rpartition("}")[0] or rest) if kind == "{" else ()
    words = tuple(word for word in listed if word != "?")
    return ColumnHeading(_unquote(name), _ARFF_KINDS.get(kind.lower()), words=words)


def _sparse_row(line: str, zeros: list[str], number: int) -> list[str]:
    """Return all the cells of a sparse row such as {1 4.5, 2 yes}, on line `number`."""
    # An index past the last column adds a cell, so the caller refuses the row as too long.
    cells = {str(index): zero for index, zero in enumerate(zeros)}
    offset = 1
    while pair := _PAIR.match(line, offset):
        cells[pair[1]] = _unquote(pair[2])
        offset = pair.end()
    if not line[offset:].lstrip().startswith("}"):
        raise InputError(tr("Line {line} should be like {{0 4.5, 2 yes}}.", line=number))
    return list(cells.values())


def wrong_cell_count(line: int, cells: int, columns: int) -> InputError:
    """Return the error for a line that has more or fewer cells than the table has columns."""
    return InputError(
        tr(
            "Line {line} has {cells} cells, but the table has {columns} columns. Look for a "
            "missing separator, or for a decimal comma or a text that needs quotation marks.",
            line=line,
            cells=cells,
            columns=columns,
        )
    )


def _split_values(line: str) -> list[str]:
    return [_unquote(value) for value in _VALUE.findall(line)]


def _unquote(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value.strip()


def orange_columns(
    names: list[str], kinds: list[str], roles: list[str]
) -> list[ColumnHeading] | None:
    """Return the columns that Orange's three header rows declare, or None if they are not such."""
    flags_by_column = [[flag for flag in cell.split() if "=" not in flag] for cell in roles]
    # A list of values, such as "cat dog", is a kind too.
    are_kinds = any(kinds) and all(kind in _ORANGE_KINDS or " " in kind for kind in kinds)
    are_roles = all(flag in _ORANGE_ROLES for flags in flags_by_column for flag in flags)
    if not (are_kinds and are_roles):
        return None
    columns = []
    for name, kind, flags in zip(names, kinds, flags_by_column, strict=True):
        role = _ORANGE_ROLES[flags[0]] if flags else None
        columns.append(ColumnHeading(name, _ORANGE_KINDS.get(kind, "category"), role))
    return columns


def orange_name(name: str) -> ColumnHeading:
    """Return the column for a header cell, reading any prefix of Orange's one-row header.

    The prefix gives the role and the kind: cD#species is a class (c) that is discrete (D).
    """
    match = re.fullmatch(r"([cmi]?)([CDST]?)#(\S.*)", name)
    if not match or not (match[1] or match[2]):
        return ColumnHeading(name)
    return ColumnHeading(match[3], _ORANGE_KINDS[match[2].lower()], _ORANGE_ROLES.get(match[1]))
