"""Adding, removing and renaming a table's columns. No row moves to another set."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.columns import textbook_name
from neurosim.data.examples import examples_of
from neurosim.data.kinds.changing import with_sentence_columns
from neurosim.data.options import Augmentation
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.data.rows import Numbers, Rows
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.language import InputError, tr


def with_column(data: Data, name: str, is_target: bool) -> Data:
    """Add a column of zeros, after the last of the inputs or of the targets."""
    data.check_columns_may_change()
    place = 1 + data.columns.index((data.targets if is_target else data.inputs)[-1])
    values = data.rows.values
    words = data.rows.words
    rows = Rows(np.insert(values, place, 0, axis=1), (*words[:place], (), *words[place:]))
    targets = (*data.targets, name) if is_target or data.autoencode else data.targets
    columns = (*data.columns[:place], name, *data.columns[place:])
    return replace(_with_sets_fixed(data).with_cells(rows, columns), targets=targets)


def without_column(data: Data, name: str) -> Data:
    """Remove a column, or raise InputError if the network or a feature needs it."""
    data.check_columns_may_change()
    _check_not_in_use(data, name)
    if data.targets == (name,) or data.inputs == (name,):
        raise InputError(tr("A network needs at least one input and one output."))
    place = data.columns.index(name)
    words = data.rows.words
    rows = Rows(np.delete(data.rows.values, place, axis=1), words[:place] + words[place + 1 :])
    return _with_name_replaced(_with_sets_fixed(data), rows, name, None)


def renamed(data: Data, old: str, typed: str) -> Data:
    """Give a column the name that was typed, or raise InputError if that is empty or taken."""
    new = tidy(typed)
    if new in (old, textbook_name(old)):
        return data
    if not new:
        raise InputError(tr("Give the column a name."))
    if any(
        fold(textbook_name(new)) == fold(textbook_name(name))
        for name in data.columns
        if name != old
    ):
        raise InputError(tr("There is a column “{name}” already.", name=new))
    _check_not_in_use(data, old)
    return _with_name_replaced(data, data.rows, old, new)


def autoencoding(data: Data) -> Data:
    """Make the inputs the targets. The old targets stay in the table, unused."""
    if not data.can_autoencode:
        raise InputError(tr("An autoencoder gives back plain columns, and no words or sequences."))
    if data.features:
        raise InputError(tr("Remove the features first: an autoencoder gives back plain columns."))
    old_targets = data.targets
    inputs = data.inputs
    data = replace(
        _with_sets_fixed(data),
        autoencode=True,
        targets=inputs,
        ignored=(*data.ignored, *old_targets),
        augmentation=Augmentation(),
    )
    if data.rebuilds_pictures:
        return data
    for name in old_targets:
        # A new project's targets, which nobody has filled in, are of no use.
        if not data.rows.values[:, data.columns.index(name)].any():
            data = without_column(data, name)
    return data


def targets_are_fractions(data: Data) -> bool:
    """Return whether the targets are numbers from 0 to 1, which the network sees as they are."""
    columns = [data.columns.index(name) for name in data.targets]
    cells = data.rows.values[:, columns]
    is_plain = not data.scale and not any(map(data.is_category, columns))
    return is_plain and not ((cells < 0) | (cells > 1)).any()


def _with_sets_fixed(data: Data) -> Data:
    """Write down each row's set, since the split follows the targets and the copies."""
    sets = split(data)
    sets[sets == UNUSED] = TRAINING
    return replace(data, sets=Numbers(sets.astype(np.uint8)) if sets.any() else None, recipe=None)


def _with_name_replaced(data: Data, rows: Rows, old: str, new: str | None) -> Data:
    """Return the data with these rows, and with a column renamed wherever it is named.

    If `new` is None, the column is left out instead.
    """

    def new_name(name: str) -> str | None:
        return new if name == old else name

    def new_names(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, map(new_name, names)))

    read_as = data.read_as
    if read_as:
        units = [(name, unit) for column, unit in read_as.units if (name := new_name(column))]
        missing = []
        for entry in read_as.missing:
            column, equals, word = entry.partition("=")
            if name := new_name(column):
                missing.append(f"{name}={word}" if equals else column)
        read_as = replace(read_as, units=tuple(units), missing=tuple(missing))
    changed = replace(
        data.with_cells(rows, new_names(data.columns)),
        targets=new_names(data.targets),
        ignored=new_names(data.ignored),
        categories=new_names(data.categories),
        read_as=read_as,
        recipe=None,
    )
    return with_sentence_columns(changed, new_names(data.sentence_columns))


def _check_not_in_use(data: Data, name: str) -> None:
    """Raise InputError if the formula of a feature uses this column."""
    for text, formula in zip(data.features, examples_of(data).encoder.formulas, strict=True):
        if name in formula.names:
            raise InputError(tr("The feature “{text}” uses this column.", text=text))
