"""Arithmetic on numbers as they are shown, with nothing of the engine's.

A number shown as 0.47 stands for all that round to it, from 0.465 to 0.475. Working with such
ranges gives the range in which a result must lie, so the tolerance follows from the digits.
"""

import math
import re

import numpy as np

NUMBER = r"≈0|−?∞|−?\d+(?:\.\d+)?(?:e−?\d+)?"


class Range:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def __repr__(self):
        return f"[{self.low:.6g}, {self.high:.6g}]"

    @property
    def is_known(self):
        return not math.isnan(self.low)

    def agrees_with(self, other):
        other = exact(other)
        return self.low <= other.high + 1e-9 and other.low <= self.high + 1e-9

    def __add__(self, other):
        if isinstance(other, np.ndarray):
            return NotImplemented
        other = exact(other)
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, other):
        if isinstance(other, np.ndarray):
            return NotImplemented
        other = exact(other)
        if not (self.is_known and other.is_known):
            return UNKNOWN
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Range(min(ends), max(ends))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return Range(-self.high, -self.low)

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        other = exact(other)
        if not other.is_known or other.low <= 0 <= other.high:
            return UNKNOWN
        return self * Range(1 / other.high, 1 / other.low)

    def __rtruediv__(self, other):
        return exact(other) / self

    def __abs__(self):
        return largest(self, -self, 0)

    def __pow__(self, power):
        power = round(exact(power).low)
        base = self if power % 2 else abs(self)
        return base.rising(lambda x: x**power)

    def rising(self, function):
        """Apply a function that never falls."""
        return Range(function(self.low), function(self.high)) if self.is_known else UNKNOWN

    def exp(self):
        return self.rising(math.exp)

    def log(self):
        return self.rising(lambda x: math.log(x) if x > 0 else -math.inf)

    def tanh(self):
        return self.rising(math.tanh)

    def sqrt(self):
        return self.rising(lambda x: math.sqrt(max(x, 0)))


UNKNOWN = Range(math.nan, math.nan)


def exact(value):
    return value if isinstance(value, Range) else Range(value, value)


def shown(text, decimals=4):
    """Read a number that was rounded to at least these decimals, and lost its final zeros."""
    if text == "?":
        return UNKNOWN
    assert re.fullmatch(NUMBER, text), text
    plain = text.replace("−", "-").replace("∞", "inf").replace("≈", "")
    digits, _, exponent = plain.partition("e")
    decimals = 1 - int(exponent) if exponent else max(len(digits.partition(".")[2]), decimals)
    return Range(float(plain) - 0.5 * 10**-decimals, float(plain) + 0.5 * 10**-decimals)


def largest(*values):
    values = [exact(value) for value in values]
    if not all(value.is_known for value in values):
        return UNKNOWN
    return Range(max(value.low for value in values), max(value.high for value in values))


def each(function):
    return np.frompyfunc(lambda value: exact(value).rising(function), 1, 1)


def softmax(sums):
    raised = np.exp(sums)
    return raised / raised.sum(axis=-1, keepdims=True)


ACTIVATIONS = {
    "identity": lambda sums: sums,
    "sigmoid": each(lambda z: 1 / (1 + math.exp(-z))),
    "tanh": each(math.tanh),
    "relu": each(lambda z: max(z, 0)),
    "softmax": softmax,
}


def windows(grid, size, stride):
    """Return the patches of a map, as [row, column, row in the patch, column in the patch]."""
    return np.lib.stride_tricks.sliding_window_view(grid, size)[:: stride[0], :: stride[1]]


def slide(grid, kernel, stride):
    return (windows(grid, kernel.shape, stride) * kernel).sum(axis=(2, 3))


def pool(grid, take, size, stride):
    patches = windows(grid, size, stride)
    if take == "mean":
        return patches.sum(axis=(2, 3)) / math.prod(size)
    return np.array([[largest(*patch.flat) for patch in row] for row in patches])


def compare(worked, written, what):
    """Assert that each known number agrees with its working, and return how many did."""
    worked, written = np.atleast_2d(worked), np.atleast_2d(written)
    assert worked.shape == written.shape, what
    pairs = [(exact(a), b) for a, b in zip(worked.flat, written.flat, strict=True)]
    known = [(a, b) for a, b in pairs if a.is_known and b.is_known]
    assert [(a, b) for a, b in known if not a.agrees_with(b)] == [], what
    return len(known)
