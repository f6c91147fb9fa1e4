"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.base import Data as Data
from neurosim.data.series.data import DATE as DATE, VALUE as VALUE, SeriesData as SeriesData
from neurosim.engine.arithmetic import Array
from neurosim.data.preparation.series import History, Windows
def _series(data: Data) -> SeriesData:
    assert isinstance(data, SeriesData)
    return data
def with_past(data: Data, past: int, relative: bool) -> Data: return _series(data).with_past(past, relative)
def restored(data: Data, cells: Array, targets: Array) -> Array: return _series(data).restored(cells, targets)
def is_dated(data: Data) -> bool: return _series(data).is_dated
def times(data: Data) -> Array: return _series(data).times()
def windows_of(data: Data) -> Windows: return _series(data).windows
def history_of(data: Data) -> History: return _series(data).history()
