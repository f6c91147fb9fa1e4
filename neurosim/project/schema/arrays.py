"""How a project's tables (`Rows`) and arrays (`Numbers`) are written to its file and read back.

A small one is written inline, as JSON lists that a person can read. A large one is stored once as a
member of the zip, and the document refers to it: {"array": "arrays/0.npy"}.
"""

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


# The most numbers that are written inline: of one array, of all the arrays together, and of an
# array that the project holds more than once.
_MOST_INLINE = 20_000
_MOST_INLINE_IN_ALL = 400_000
_MOST_INLINE_IF_REPEATED = 500


class _ArrayReference(msgspec.Struct, forbid_unknown_fields=True):
    """An array, and the words that a table's codes stand for. Each is inline or a member's name."""

    array: str | list[Any]
    words: str | list[list[str]] | None = None


def size_of(value: Numbers | Rows) -> int:
    """Return how many numbers a value holds, plus the letters of any words."""
    if isinstance(value, Numbers):
        return value.array.size
    return value.values.size + sum(len(word) for words in value.words for word in words)


def written_out(value: Numbers | Rows) -> object:
    """Return a value's inline form, made of lists and dictionaries."""
    if isinstance(value, Numbers):
        return value.array.tolist()
    # Plain cells lose the order of the classes, and any class that has no example.
    cells = value.cells()
    if Rows.of(cells) == value:
        return cells
    return {"array": value.values.tolist(), "words": value.words}


class Packer:
    """Decides, as a project is saved, which arrays go inline and which into the zip.

    `values` are all the arrays that the project holds, repeats included.
    """

    def __init__(self, values: Iterable[Numbers | Rows]) -> None:
        self._uses = Counter(values)
        self._inline_budget = _MOST_INLINE_IN_ALL
        self._names: dict[Numbers | Rows | Words, str] = {}
        # What is to be stored in the zip beside the document, by file name.
        self.members: dict[str, Array | bytes] = {}

    def pack(self, value: Numbers | Rows) -> object:
        """Return what the document holds for a value. This is msgspec's `enc_hook`."""
        size = size_of(value)
        limit = _MOST_INLINE_IF_REPEATED if self._uses[value] > 1 else _MOST_INLINE
        if size <= min(limit, self._inline_budget):
            self._inline_budget -= size
            return written_out(value)
        if isinstance(value, Numbers):
            return {"array": self._store(value)}
        return {"array": self._store(value), "words": self._store(value.words)}

    def _store(self, value: Numbers | Rows | Words) -> str:
        """Add a value to the zip's members, unless it is there already, and return its name."""
        suffix = "json" if isinstance(value, tuple) else "npy"
        name = self._names.setdefault(value, f"arrays/{len(self._names)}.{suffix}")
        if name in self.members:
            return name
        if isinstance(value, tuple):
            self.members[name] = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        elif isinstance(value, Numbers):
            self.members[name] = value.array
        else:
            self.members[name] = _compact_values(value)
        return name


def _compact_values(rows: Rows) -> Array:
    """Return a table's cells as bytes if that loses nothing, as with pixels, or else unchanged."""
    if rows.values.dtype != np.float32 or rows.values.size > MOST_CELLS:
        return rows.values
    with np.errstate(invalid="ignore"):
        small = rows.values.astype(np.uint8)
    return small if np.array_equal(small, rows.values) else rows.values


class Unpacker:
    """Reads arrays back as a project is opened. `archive` is None for a plain JSON file."""

    def __init__(self, archive: "ZipFile | None") -> None:
        self._archive = archive
        self._loaded: dict[str, Any] = {}

    def unpack(self, kind: type, value: Any) -> Numbers | Rows:
        """Return the `Rows` or `Numbers` that a JSON value holds. This is msgspec's `dec_hook`.

        A ValueError says what is wrong, and msgspec adds under which key.
        """
        if isinstance(value, dict):
            reference = msgspec.convert(value, _ArrayReference)
            if isinstance(reference.array, str):
                array = self._load(reference.array)
            else:
                array = _array_from_lists(reference.array)
            words = (
                self._load(reference.words) if isinstance(reference.words, str) else reference.words
            )
            if not isinstance(array, np.ndarray) or isinstance(words, np.ndarray):
                raise _damaged()
            return _checked_rows(array, words or []) if kind is Rows else Numbers(array)
        if kind is Rows:
            return Rows.of(msgspec.convert(value, list[list[Cell]]))
        return Numbers(_array_from_lists(value))

    def _load(self, name: str) -> Any:
        """Return the array or the words in a member of the zip, reading it only once."""
        if name in self._loaded:
            return self._loaded[name]
        if self._archive is None or name not in self._archive.namelist():
            raise ValueError(tr("The array “{name}” is not in the file.", name=name))
        faults = MemoryError, ValueError, msgspec.MsgspecError
        with self._archive.open(name) as member, contextlib.suppress(*faults):
            if name.endswith(".json"):
                self._loaded[name] = msgspec.json.decode(member.read(), type=Words)
            else:
                array = np.asarray(np.load(member, allow_pickle=False))
                # Floats, integers, or the texts of exact fractions.
                if array.dtype.kind in "fiuU":
                    self._loaded[name] = array
        if name not in self._loaded:
            raise _damaged()
        return self._loaded[name]


def _damaged() -> ValueError:
    return ValueError(tr("The project file is damaged or incomplete."))


def _array_from_lists(value: object) -> Array:
    """Return nested lists as an array. They hold numbers and nulls, or fractions such as "1/3"."""
    try:
        cells = np.array(value, dtype=object)
        if all(isinstance(cell, str) and re.fullmatch(r"-?\d+/\d+", cell) for cell in cells.flat):
            return cells.astype(str if cells.size else float)
        if all(cell is None or type(cell) in (int, float) for cell in cells.flat):
            return np.array(value, dtype=float)
    except (ValueError, OverflowError, RuntimeError):
        pass
    raise ValueError(tr("It must hold numbers only, in rows of one length."))


def _checked_rows(values: Array, words: list[list[str]]) -> Rows:
    """Return a table, or raise ValueError if its cells and its columns' words do not fit."""
    if values.dtype == np.uint8 and values.size <= MOST_CELLS:
        values = values.astype(np.float32)
    if values.ndim != 2 or values.dtype.kind != "f" or len(words) != values.shape[1]:
        raise _damaged()
    for column, names in zip(values.T, words, strict=True):
        # In a column that has words, each cell is missing or is the index of one of them.
        if names and not np.isin(column[~np.isnan(column)], range(len(names))).all():
            raise _damaged()
    return Rows(values, words)


def portable_bytes(values: Array) -> bytes:
    """Return bytes for a digest, which are the same for equal numbers on any processor."""
    # Adding 0.0 turns −0.0 into 0.0.
    return bytes(np.nan_to_num(values.astype("<f8") + 0.0, nan=np.inf).tobytes())
