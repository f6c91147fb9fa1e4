"""Reading a cell as a number, and the patterns for missing values, dates and units.

A file may write 1.5 or 1,5, and only the whole column shows which. So `parse_number` gives both
readings of a cell, and its caller chooses.
"""

import math
import re

from neurosim.data.preparation.spelling import tidy

# A workbook knows which cells are numbers; all other cells are text.
Raw = str | float

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "n.d.", "n/d", "nan", "null", "<na>", "#n/a", "#n/d", "#null!"}
    | {"#div/0!", "#value!", "#valore!", "#ref!", "#rif!", "#num!", "#name?", "#nome?"}
)
# These also mean "missing" among numbers. Among words they may be categories, as in + and -.
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", "−", ".", "..", "...", "/", "nd", "n.d", "none"}
# A network cannot square anything much larger.
LARGEST = 1e100

DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{2,4}|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4})"
    r"([ T]\d\d?[:.]\d\d.*)?|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?"
)
UNIT = r"%|°[CF]?|[kmc]?m[²³23]?|[kmh]?g|[mcd]?l|km/h|m/s|ms|s|min|h|kcal|kWh?|anni|years"
MONEY = ("€", "$", "£", "¥", "CHF")
_MONEY = r"[€$£¥]|EUR|USD|GBP|CHF|[Ee]uro"
_CURRENCY_SIGNS = {"EUR": "€", "Euro": "€", "euro": "€", "USD": "$", "GBP": "£"}
_NUMBER_WITH_UNIT = re.compile(
    rf"(?P<first_sign>[-+]?) ?(?P<currency>{_MONEY})? ?(?P<second_sign>[-+]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?:[eE](?P<exponent>[-+]?[0-9]{1,3}))?"
    rf" ?(?P<unit>{_MONEY}|{UNIT})?"
)
# For each decimal mark: the digits of a number, perhaps in groups of three, as in 1,234.5.
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}([{group}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+"
    )
    for mark, group in ((".", ","), (",", "."))
}
# For each decimal mark: the table that drops the separators of thousands and makes it a point.
_TO_PYTHON_DIGITS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
# The common case, which is read quickly. It excludes three decimals, as 1.234 may be thousands.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,30}))?")
_ASCII_FORMS = str.maketrans("−–’０１２３４５６７８９．，－", "--'0123456789.,-")
_NO_NUMBER = (math.nan, math.nan, "")


def parse_number(text: str) -> tuple[float, float, str]:
    """Return a cell's value with a decimal point, its value with a decimal comma, and its unit.

    A value is NaN if the cell cannot be read with that mark.
    """
    if plain := _PLAIN_NUMBER.fullmatch(text):
        value = float(text.replace(",", "."))
        point = math.nan if plain[1] == "," else value
        comma = math.nan if plain[1] == "." else value
        return point, comma, ""
    # Accountants write a loss as (5), and a spreadsheet marks text with an apostrophe.
    # 6- is not −6: in a school register it is a mark.
    text = re.sub(r"^\((.*)\)$", r"-\1", text.translate(_ASCII_FORMS).removeprefix("'"))
    match = _NUMBER_WITH_UNIT.fullmatch(text) if len(text) < 100 else None
    if not match:
        return _NO_NUMBER
    first_sign, currency, second_sign, digits, written_exponent, unit = match.groups("")
    if (first_sign and second_sign) or (currency and unit):
        return _NO_NUMBER
    unit = usual_unit(currency or unit)
    exponent = int(written_exponent or 0)
    if unit == "%":
        exponent -= 2
    point = _number_with_mark(".", first_sign + second_sign, digits, exponent)
    comma = _number_with_mark(",", first_sign + second_sign, digits, exponent)
    if abs(point) > LARGEST or abs(comma) > LARGEST:
        return _NO_NUMBER
    return point, comma, unit


def _number_with_mark(mark: str, sign: str, digits: str, exponent: int) -> float:
    """Return the number that these digits make with this decimal mark, or NaN if they make none."""
    if not _DIGITS[mark].fullmatch(digits):
        return math.nan
    return float(f"{sign}{digits.translate(_TO_PYTHON_DIGITS[mark])}e{exponent}")


def usual_unit(unit: str) -> str:
    """Spell a unit in one way: € for euro, and m² for m2."""
    return _CURRENCY_SIGNS.get(unit, unit).replace("m2", "m²").replace("m3", "m³")


def is_number(text: str) -> bool:
    """Say whether a cell is a number with either decimal mark."""
    point, comma, _ = parse_number(tidy(text))
    return not (math.isnan(point) and math.isnan(comma))
