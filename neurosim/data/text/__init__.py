"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.base import Data as Data
from neurosim.data.text.data import TextData as TextData, from_text as from_text
from neurosim.data.text.tokenizing import By as By, spaced as spaced, PIECE as PIECE, CLINGS as CLINGS, LEADS as LEADS
from neurosim.engine.arithmetic import Array
def _text(data: Data) -> TextData:
    assert isinstance(data, TextData)
    return data
def text_of(data: Data) -> str: return _text(data).body
def described(data: Data) -> str: return _text(data).described()
def in_order(data: Data, rows: Array | None = None) -> Array: return _text(data).token_numbers(rows)
def recut(data: Data, length: int | None = None, **changes: object) -> TextData: return _text(data).recut(length, **changes)
