"""Adding, removing and renaming a table's columns. No row moves to another set."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data.encoding import examples_of, pretty
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Augmentation, Data, Numbers, Rows
from neurosim.language import InputError, tr


def with_column(data: Data, name: str, is_target: bool) -> Data:
    """A column of zeros, after the last of the inputs or of the targets."""
    _check_no_picture(data)
    place = 1 + data.columns.index((data.targets if is_target else data.inputs)[-1])
    values, words = data.rows.values, data.rows.words
    rows = Rows(np.insert(values, place, 0, axis=1), (*words[:place], (), *words[place:]))
    targets = (*data.targets, name) if is_target or data.autoencode else data.targets
    columns = (*data.columns[:place], name, *data.columns[place:])
    return _changed(data, columns=columns, rows=rows, targets=targets)


def without_column(data: Data, name: str) -> Data:
    _check_no_picture(data)
    _check_not_in_use(data, name)
    if data.targets == (name,) or data.inputs == (name,):
        raise InputError(tr("A network needs at least one input and one output."))
    place, words = data.columns.index(name), data.rows.words
    rows = Rows(np.delete(data.rows.values, place, axis=1), words[:place] + words[place + 1 :])
    return _changed(data, rows=rows, **_lists(data, name, None))


def renamed(data: Data, old: str, typed: str) -> Data:
    new = tidy(typed)
    if new in (old, pretty(old)):
        return data
    if not new:
        raise InputError(tr("Give the column a name."))
    if any(fold(pretty(new)) == fold(pretty(name)) for name in data.columns if name != old):
        raise InputError(tr("There is a column “{name}” already.", name=new))
    _check_not_in_use(data, old)
    return replace(data, recipe=None, **_lists(data, old, new))


def autoencoding(data: Data) -> Data:
    """With the inputs as the targets. The old targets stay in the table, unused."""
    if data.sequence or data.series or data.sentences:
        raise InputError(tr("An autoencoder gives back plain columns, and no words or sequences."))
    if data.features:
        raise InputError(tr("Remove the features first: an autoencoder gives back plain columns."))
    old, inputs = data.targets, data.inputs
    data = _changed(
        data,
        autoencode=True,
        targets=inputs,
        ignored=(*data.ignored, *old),
        augmentation=Augmentation(),
    )
    for name in old:
        # A new project's targets, which nobody has filled in.
        if not data.image and not data.rows.values[:, data.columns.index(name)].any():
            data = without_column(data, name)
    return data


def are_shares(data: Data) -> bool:
    """The targets are numbers from 0 to 1, which the network sees as they are."""
    columns = [data.columns.index(name) for name in data.targets]
    cells = data.rows.values[:, columns]
    is_plain = not data.scale and not any(map(data.is_category, columns))
    return is_plain and not ((cells < 0) | (cells > 1)).any()


def _changed(data: Data, **values: Any) -> Data:
    """The split follows the targets and the copies, so it is pinned before they change."""
    sets = split(data)
    sets[sets == UNUSED] = TRAINING
    pinned = Numbers(sets.astype(np.uint8)) if sets.any() else None
    return replace(data, sets=pinned, recipe=None, **values)


def _lists(data: Data, old: str, new: str | None) -> dict[str, Any]:
    """Each part of the table that names columns, with one of them renamed or left out."""

    def named(name: str) -> str | None:
        return new if name == old else name

    def pairs(each: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        return tuple((name, value) for key, value in each if (name := named(key)))

    lists: dict[str, Any] = {
        key: tuple(filter(None, map(named, getattr(data, key))))
        for key in ("columns", "targets", "ignored", "categories")
    }
    if data.words:
        sentences = tuple(filter(None, map(named, data.words.columns)))
        lists["words"] = replace(data.words, columns=sentences) if sentences else None
    if read_as := data.read_as:
        words = (entry.partition("=") for entry in read_as.missing)
        missing = (f"{name}={w}" if is_own else k for k, is_own, w in words if (name := named(k)))
        lists["read_as"] = replace(read_as, units=pairs(read_as.units), missing=tuple(missing))
    return lists


def _check_no_picture(data: Data) -> None:
    if data.sequence or data.series:
        raise InputError(tr("A sequence needs the same columns at each of its positions."))
    if data.image:
        raise InputError(tr("A picture needs one input column for each pixel."))


def _check_not_in_use(data: Data, name: str) -> None:
    for text, formula in zip(data.features, examples_of(data).encoder.formulas, strict=True):
        if name in formula.names:
            raise InputError(tr("The feature “{text}” uses this column.", text=text))
