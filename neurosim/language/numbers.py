"""Numbers as a textbook prints them, and as people type them."""

import contextlib
import math
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import SupportsFloat

from neurosim.language.translation import InputError, current, tr

MINUS = "\N{MINUS SIGN}"
# A float smaller than this is shown as 0: it is the rounding error of a sum that cancels on paper.
# An exact fraction has no such error.
DUST = 1e-13

_HALF_UP = Context(prec=60, rounding=ROUND_HALF_UP)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TYPED_TO_ASCII = str.maketrans(
    {MINUS: "-", "\N{EN DASH}": "-", ",": ".", "\N{FRACTION SLASH}": "/"}
)
_DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
# The same mark must stand between all the thousands, so 1.000,000 is not a million.
_GROUPED = r"[1-9][0-9]{0,2}([.,\s])[0-9]{3}(?:\1[0-9]{3}){0,4}"
_NUMBER = rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?"


def show(value: SupportsFloat, digits: int = 4, least: int = 0) -> str:
    """Round to `digits` decimals, halves away from zero. `least` keeps zeros, to align a column."""
    number = float(value)
    if math.isnan(number):
        return "—"
    if math.isinf(number):
        return _localised("∞" if number > 0 else "-∞")
    if abs(number) < DUST and not isinstance(value, Fraction):
        number = 0.0
    if abs(number) >= 1e9 or 0 < abs(number) < 0.5 * 10**-digits:
        scientific = f"{number:.3e}" if abs(number) > 1 else f"{number:.1e}"
        mantissa, exponent = scientific.split("e")
        return _localised(f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}")
    # 0.00125 is a little less in binary, and must still round up.
    rounded = _HALF_UP.quantize(Decimal(f"{number:.14g}"), Decimal(1).scaleb(-digits))
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(least, "0")
    return _localised(f"{whole}.{decimals}" if decimals else whole)


def show_full(value: SupportsFloat) -> str:
    """Return all the digits that mean something, in a form that a spreadsheet reads as a number."""
    # Adding 0 turns −0 into 0.
    number = float(value) + 0.0
    return f"{number:.15g}".replace(".", current().decimal_mark) if math.isfinite(number) else ""


def show_count(count: int) -> str:
    """Return a whole number with marks between the thousands."""
    return f"{count:,}".replace(",", current().group_mark)


def show_percent(share: float) -> str:
    """Return a share as a percentage. Only 1 is shown as 100%, and only 0 as 0%."""
    percent = 100 * share
    if 0 < share < 1:
        percent = min(max(percent, 0.1), 99.9)
    return show(percent, 1) + "%"


def show_list(texts: Iterable[str]) -> str:
    """Join texts with the language's mark, which in Italian is not the decimal comma."""
    return current().list_mark.join(texts)


def show_shape(shape: Iterable[int]) -> str:
    """Return an array's shape as text, such as "6 × 28 × 28"."""
    return " × ".join(map(show_count, shape))


def subscript(number: int) -> str:
    """Return a number in subscript digits, such as ₁₂."""
    return str(number).translate(_SUBSCRIPTS)


def read_number(text: str) -> float:
    """Read 0.5, 0,5, 1/2 or 5e-1, in any language."""
    if len(text) < 200 and (number := _number(text)) is not None:
        return number
    raise InputError(
        tr("“{text}” is not a number. Type one such as 0.5, −2 or 1/3.", text=text[:40])
    )


@lru_cache(maxsize=4096)
def _number(text: str) -> float | None:
    """Return the value of a typed decimal or fraction, or None if it is neither."""
    if match := re.fullmatch(_NUMBER, text.strip().translate(_TYPED_TO_ASCII)):
        with contextlib.suppress(ZeroDivisionError, OverflowError):
            return float(Fraction(match[1]) / Fraction(match[2] or 1))
    return None


def read_whole(text: str) -> int:
    """Read a count, with or without marks between the thousands."""
    if re.fullmatch(_GROUPED, text.strip()):
        return int(re.sub(r"\D", "", text))
    try:
        number = read_number(text)
    except InputError:
        number = math.nan
    if not number.is_integer():
        raise InputError(tr("“{text}” is not a whole number.", text=text[:40]))
    return int(number)


def _localised(text: str) -> str:
    """Return a number's text with the language's decimal mark and a true minus sign."""
    return text.replace(".", current().decimal_mark).replace("-", MINUS)


def round_step(least: float) -> float:
    """Return the smallest step for an axis that is at least `least`: 1, 2 or 5 times 10ⁿ."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10, 20) if power * digit >= least)
