"""What one cell may mean: a number under either decimal mark, a missing value, a date, a word."""

import math
import re

from neurosim.data.preparation.spelling import tidy

# A workbook knows which cells are numbers; all other cells are text.
Raw = str | float

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "n.d.", "n/d", "nan", "null", "<na>", "#n/a", "#n/d", "#null!"}
    | {"#div/0!", "#value!", "#valore!", "#ref!", "#rif!", "#num!", "#name?", "#nome?"}
)
# Among words these may well be categories, as in + and -.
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
_DRESSED = re.compile(
    rf"([-+]?) ?({_MONEY})? ?([-+]?)([0-9.,](?:[0-9.,' ]*[0-9.,])?)([eE][-+]?[0-9]{{1,3}})?"
    rf" ?({_MONEY}|{UNIT})?"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}([{group}' ])[0-9]{{3}}(?:\1[0-9]{{3}})*)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+"
    )
    for mark, group in (".,", ",.")
}
_NOT_DIGITS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_PLAIN = re.compile(r"-?[0-9]{1,30}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,30}))?")
_ASCII_FORMS = str.maketrans("−–’０１２３４５６７８９．，－", "--'0123456789.,-")
_NO_NUMBER = (math.nan, math.nan, "")


def parse_number(text: str) -> tuple[float, float, str]:
    """Return a cell's value with a decimal point, its value with a decimal comma, and its unit.

    A value is NaN if the cell cannot be read with that mark.
    """
    if plain := _PLAIN.fullmatch(text):
        value = float(text.replace(",", "."))
        return math.nan if plain[1] == "," else value, math.nan if plain[1] == "." else value, ""
    # Accountants write a loss as (5), and a spreadsheet marks text with an apostrophe.
    # 6- is not −6: in a school register it is a mark.
    text = re.sub(r"^\((.*)\)$", r"-\1", text.translate(_ASCII_FORMS).removeprefix("'"))
    match = _DRESSED.fullmatch(text) if len(text) < 100 else None
    if not match or (match[1] and match[3]) or (match[2] and match[6]):
        return _NO_NUMBER
    unit = usual_unit(match[2] or match[6] or "")
    exponent = int((match[5] or "e0")[1:]) - 2 * (unit == "%")
    point, comma = (
        float(f"{match[1]}{match[3]}{match[4].translate(_NOT_DIGITS[mark])}e{exponent}")
        if digits.fullmatch(match[4])
        else math.nan
        for mark, digits in _DIGITS.items()
    )
    return _NO_NUMBER if abs(point) > LARGEST or abs(comma) > LARGEST else (point, comma, unit)


def usual_unit(unit: str) -> str:
    """Spell a unit in one way: € for euro, and m² for m2."""
    return _CURRENCY_SIGNS.get(unit, unit).replace("m2", "m²").replace("m3", "m³")


def is_number(text: str) -> bool:
    """Say whether a cell is a number with either decimal mark."""
    point, comma, _ = parse_number(tidy(text))
    return not (math.isnan(point) and math.isnan(comma))
