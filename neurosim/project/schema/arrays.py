"""A project's tables and arrays: written out in the document, or stored once beside it."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from neurosim.data.rows import MOST_CELLS, Cell, Numbers, Rows, Words
from neurosim.engine.arithmetic import Array
from neurosim.language import tr

if TYPE_CHECKING:
    from zipfile import ZipFile


# Smaller arrays are written out where a person can read them, up to so many numbers in all.
_BULKY, _MOST_WRITTEN = 20_000, 400_000
# A larger table is not written out twice.
_SLIGHT = 500


class _Reference(msgspec.Struct, forbid_unknown_fields=True):
    """An array, and the words that a table's codes stand for: each in full, or by its name."""

    array: str | list[Any]
    words: str | list[list[str]] | None = None


def size_of(value: Numbers | Rows) -> int:
    """Its numbers, and the letters of its words."""
    if isinstance(value, Numbers):
        return value.array.size
    return value.values.size + sum(len(word) for words in value.words for word in words)


def written_out(value: Numbers | Rows) -> object:
    if isinstance(value, Numbers):
        return value.array.tolist()
    # Plain cells lose the order of the classes, and any class that has no example.
    cells = value.cells()
    if Rows.of(cells) == value:
        return cells
    return {"array": value.values.tolist(), "words": value.words}


class Packer:
    """Decides what goes into the zip. `values` are all that a project holds, repeats included."""

    def __init__(self, values: Iterable[Numbers | Rows]) -> None:
        self._uses = Counter(values)
        self._room = _MOST_WRITTEN
        self._names: dict[Numbers | Rows | Words, str] = {}
        self.members: dict[str, Array | bytes] = {}

    def pack(self, value: Numbers | Rows) -> object:
        size = size_of(value)
        if size <= min(_SLIGHT if self._uses[value] > 1 else _BULKY, self._room):
            self._room -= size
            return written_out(value)
        if isinstance(value, Numbers):
            return {"array": self._stored(value)}
        return {"array": self._stored(value), "words": self._stored(value.words)}

    def _stored(self, value: Numbers | Rows | Words) -> str:
        suffix = "json" if isinstance(value, tuple) else "npy"
        name = self._names.setdefault(value, f"arrays/{len(self._names)}.{suffix}")
        if name in self.members:
            return name
        if isinstance(value, tuple):
            self.members[name] = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        else:
            self.members[name] = value.array if isinstance(value, Numbers) else _compact(value)
        return name


def _compact(rows: Rows) -> Array:
    """Pixels take a byte each."""
    if rows.values.dtype != np.float32 or rows.values.size > MOST_CELLS:
        return rows.values
    with np.errstate(invalid="ignore"):
        small = rows.values.astype(np.uint8)
    return small if np.array_equal(small, rows.values) else rows.values


class Unpacker:
    """Its ValueError says what is wrong, and the validator adds under which key."""

    def __init__(self, archive: "ZipFile | None") -> None:
        self._archive = archive
        self._loaded: dict[str, Any] = {}

    def unpack(self, kind: type, value: Any) -> Numbers | Rows:
        if isinstance(value, dict):
            reference = msgspec.convert(value, _Reference)
            held, words = reference.array, reference.words
            array = self._stored(held) if isinstance(held, str) else _listed(held)
            words = self._stored(words) if isinstance(words, str) else words
            if not isinstance(array, np.ndarray) or isinstance(words, np.ndarray):
                raise _damaged()
            return _rows(array, words or []) if kind is Rows else Numbers(array)
        if kind is Rows:
            return Rows.of(msgspec.convert(value, list[list[Cell]]))
        return Numbers(_listed(value))

    def _stored(self, name: str) -> Any:
        if name in self._loaded:
            return self._loaded[name]
        if self._archive is None or name not in self._archive.namelist():
            raise ValueError(tr("The array “{name}” is not in the file.", name=name))
        faults = MemoryError, ValueError, msgspec.MsgspecError
        with self._archive.open(name) as member, contextlib.suppress(*faults):
            if name.endswith(".json"):
                self._loaded[name] = msgspec.json.decode(member.read(), type=Words)
            elif (array := np.asarray(np.load(member, allow_pickle=False))).dtype.kind in "fiuU":
                self._loaded[name] = array
        if name not in self._loaded:
            raise _damaged()
        return self._loaded[name]


def _damaged() -> ValueError:
    return ValueError(tr("The project file is damaged or incomplete."))


def _listed(value: object) -> Array:
    """Nested lists of numbers and nulls, or of the fractions that an exact run saves."""
    try:
        cells = np.array(value, dtype=object)
        if all(isinstance(cell, str) and re.fullmatch(r"-?\d+/\d+", cell) for cell in cells.flat):
            return cells.astype(str if cells.size else float)
        if all(cell is None or type(cell) in (int, float) for cell in cells.flat):
            return np.array(value, dtype=float)
    except (ValueError, OverflowError, RuntimeError):
        pass
    raise ValueError(tr("It must hold numbers only, in rows of one length."))


def _rows(values: Array, words: list[list[str]]) -> Rows:
    if values.dtype == np.uint8 and values.size <= MOST_CELLS:
        values = values.astype(np.float32)
    sound = values.ndim == 2 and values.dtype.kind == "f" and len(words) == values.shape[1]
    if not sound or not all(
        np.isin(column[~np.isnan(column)], range(len(names))).all()
        for column, names in zip(values.T, words, strict=True)
        if names
    ):
        raise _damaged()
    return Rows(values, words)


def portable_bytes(values: Array) -> bytes:
    """Return bytes for a digest, which are the same for equal numbers on any processor."""
    # Adding 0.0 turns −0.0 into 0.0.
    return bytes(np.nan_to_num(values.astype("<f8") + 0.0, nan=np.inf).tobytes())
