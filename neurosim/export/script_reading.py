"""The part of an exported script that reads an example: as neurosim does, or not at all."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neurosim.data import series
from neurosim.data.reading.cells import MISSING, MISSING_NUMBER, SAME_UNITS
from neurosim.data.reading.lists import option_name, options_of
from neurosim.data.reading.trained import Missing, Trained
from neurosim.data.spelling import fold
from neurosim.data.table import Data, ReadAs, whole
from neurosim.lab.plane import varied_columns
from neurosim.language import tr
from neurosim.project.problem import Problem

_CELLS = r'''

class Unknown(ValueError):
    """{unknown_class}"""


def plain(text):
    """{plain}"""
    text = unicodedata.normalize("NFD", " ".join(text.split()).casefold().replace("’", "'"))
    return re.sub(r"[\u0300-\u036f]|(?<=\w[aeiou])'$", "", text)


def readings(text):
    """{readings}"""
    found = {{}}
    for mark, group in (".,", ",."):
        whole = rf"[0-9]*|[1-9][0-9]{{{{0,2}}}}([{{group}}' ][0-9]{{{{3}}}})+"
        rest = rf"([{{mark}}][0-9]*)?([eE][-+]?[0-9][0-9]?)?"
        if re.fullmatch(rf"[-+]?(?=\D?[0-9])({{whole}}){{rest}}", text):
            found[mark] = float(re.sub(f"[{{group}}' ]", "", text).replace(",", "."))
    return found


def number(text, name, mark):
    """{number}"""
    units = UNITS.get(name, [])
    unit = next((unit for unit in units if unit in (text[: len(unit)], text[-len(unit) :])), "")
    found = readings(text.replace(unit, "", 1).strip().replace("−", "-"))
    if len(set(found.values())) > 1:
        value = found.get(mark)
        if name not in LARGE and mark not in text:
            value = None
    else:
        value = next(iter(found.values()), None)
    if value is None or (units == ["%"] and value and not unit):
        raise ValueError({unreadable!r}.format(text=text, column=name))
    return value / 100 if unit == "%" else value


def value(row, name, mark):
    """{value}"""
    cell, known, also = row[name], CATEGORIES.get(name, []), ALSO_MISSING.get(name, [])
    if cell is None or cell != cell:
        return FILL[name]
    if isinstance(FILL[name], str):
        text = " ".join(str(cell).split())
        if text not in known and plain(text) in MISSING + also:
            return FILL[name]
        cell = text if text in known else next((k for k in known if plain(k) == plain(text)), text)
    elif isinstance(cell, str):
        text = " ".join(cell.split())
        if plain(text) in MISSING + NO_NUMBER + also:
            return FILL[name]
        cell = SPELLINGS[text] if text in SPELLINGS else number(text, name, mark)
    if cell in also:
        return FILL[name]
    if known and cell not in known:
        raise Unknown({unknown!r}.format(text=cell, column=name))
    return cell if isinstance(cell, str) else np.float64(cell)


def values(row, mark):
    """{values}"""
    names = {{plain(str(name)): name for name in row}}
    found = [name for name in [*FILL, *LISTS] if plain(name) in names]
    row = {{name: row[names[plain(name)]] for name in found}} | dict(row)'''
_LISTS = r"""    for name, (separator, options) in LISTS.items():
        if name in row:
            ticked = {{plain(option) for option in str(row[name] or "").split(separator)}}
            for option in ticked - {{*options, *MISSING, *NO_NUMBER}}:
                raise Unknown({unknown!r}.format(text=option, column=name))
            row |= {{column: int(option in ticked) for option, column in options.items()}}"""
_VALUES = r"""    for name in FILL.keys() - row.keys():
        raise ValueError({absent!r}.format(column=name))
    return {{name: value(row, name, mark) for name in FILL}}"""
_FILE = r'''

def read(path):
    """{read}"""
    with open(path, newline="", encoding="utf-8-sig") as file:
        separator = max("\t;,", key=file.readline().count)
        file.seek(0)
        lines = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        header, *lines = [line for line in lines if "".join(line).strip()]
    for line in lines:
        if len(line) != len(header) or any("\n" in cell and separator in cell for cell in line):
            raise ValueError({uneven!r})
    # {twins}
    return [dict(zip(header[::-1], line[::-1])) for line in lines]


def decimal_mark(rows):
    """{mark}"""
    cells = (re.sub(r"^[^\w.,]+|[^0-9.,]+$", "", str(c)) for row in rows for c in row.values())
    marks = {{mark for found in map(readings, cells) if len(found) == 1 for mark in found}}
    marks |= {{DECIMAL}} - {{None}}
    return marks.pop() if len(marks) == 1 else "?" if marks else "."'''

_MAIN = r"""

if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        rows, answers = read(sys.argv[1]) if sys.argv[1:] else EXAMPLES, []
        mark = decimal_mark(rows)
        for count, row in enumerate(rows, 1):
            try:
                answers.append(predict(row, mark))
            except Unknown as error:
                answers.append({{}})
                print(f"{{count}}: {{error}}", file=sys.stderr)
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(str(error))
    table = csv.DictWriter(sys.stdout, {targets!r}, lineterminator="\n")
    table.writeheader()
    table.writerows(answers)"""


def cell_of(data: Data, column: int, code: float) -> Any:
    """A code as the table of data has it."""
    if words := data.rows.words[column]:
        return words[int(code)]
    return whole(code)


def constants(problem: Problem) -> Iterator[str]:
    data = problem.project.data
    read_as, used = data.read_as or ReadAs(), plain_columns(problem)
    numbers = [Trained(data, column) for column in used if not data.rows.words[column]]
    missing = {data.columns[c]: Missing(read_as.missing, data.columns, c) for c in used}
    categories = {data.columns[c]: _categories(data, c) for c in used if data.is_category(c)}
    also = {name: [*sorted(m.words), *m.numbers] for name, m in missing.items() if m.words}
    units = {each.name: _spellings(each.unit) for each in numbers if each.unit}
    large = [each.name for each in numbers if each.may_group and not data.image]
    lists = {
        name: (separator, {fold(option): option_name(name, option) for option in options})
        for name, separator in read_as.lists
        if (options := options_of(name, data.columns))
        and any(option_name(name, option) in missing for option in options)
    }
    yield "# " + tr("How the table of examples was written.")
    yield f"DECIMAL = {read_as.decimal!r}"
    yield f"CATEGORIES = {categories!r}\nUNITS = {units!r}\nLARGE = {large!r}"
    yield f"SPELLINGS = {dict(read_as.spellings)!r}\nLISTS = {lists!r}"
    yield f"MISSING = {sorted(MISSING)!r}\nNO_NUMBER = {sorted(MISSING_NUMBER - MISSING)!r}"
    yield f"ALSO_MISSING = {also!r}"


def cell_functions(data: Data) -> Iterator[str]:
    unknown = tr("The network has never seen “{text}” in “{column}”.")
    yield _CELLS.format(
        unknown_class=tr("A category that the network has never seen."),
        plain=tr("Without case, accents and stray spaces."),
        readings=tr("A number's value under each decimal mark that fits it."),
        number=tr("A cell's number, in its column's unit. Only a LARGE column has thousands."),
        value=tr("A cell as a number or a category, filled in if it is missing."),
        values=tr("Each input's value. The names may be in any case."),
        unreadable=tr("“{text}” in “{column}” is not written as the examples' numbers were."),
        unknown=unknown,
    )
    if data.read_as and data.read_as.lists:
        yield _LISTS.format(unknown=unknown)
    yield _VALUES.format(absent=tr("The column “{column}” is absent."))


def file_functions() -> str:
    return _FILE.format(
        read=tr("The rows of a CSV file."),
        twins=tr("Of two columns with one name, the first counts."),
        uneven=tr(
            "The file must have a header, and then a line for each example, with all its cells."
        ),
        mark=tr("What 1.234 means: in doubt if these rows disagree with the examples."),
    )


def main(data: Data) -> str:
    return _MAIN.format(targets=list(data.targets))


def plain_columns(problem: Problem) -> list[int]:
    """Those that the script reads as a number or a category."""
    data = problem.project.data
    if data.series:
        return [series.VALUE]
    worded = {*(data.inputs if data.tokens else data.sentences)}
    return sorted(k for k in varied_columns(problem.examples) if data.columns[k] not in worded)


def _categories(data: Data, column: int) -> list[Any]:
    cells = data.rows.values[:, column]
    codes = np.unique(cells[~np.isnan(cells)]).tolist()
    return [*data.rows.words[column]] or [cell_of(data, column, code) for code in codes]


def _spellings(unit: str) -> list[str]:
    if unit.startswith("/"):
        return [f"/ {unit[1:]}", unit]
    return [unit, *(word for word, usual in SAME_UNITS.items() if usual == unit)]
