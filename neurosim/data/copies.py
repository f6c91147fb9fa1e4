"""Copies that would flatter a score: rows that repeat others, and inputs that repeat the target."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from neurosim.data import likeness
from neurosim.data.preparation.sentences import Vocabulary
from neurosim.data.table import Data, Rows
from neurosim.data.words import left_out_words, sentences_of
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

_FEW = 12
_MOST_SEARCHED = 50
_CACHED_CELLS = 50_000
_FEWEST_RENAMED = 20
_FEWEST_TELLING_WORDS = 3


def originals(data: Data) -> Array:
    """For each row, return the first row that the network could not tell it from, or itself."""
    alone = np.arange(len(data.rows))
    # Each made-up row is drawn afresh, and rows in order are held out by their time.
    if data.recipe or data.is_in_order:
        return alone
    if data.sentences:
        return _same_words(data)
    if data.photos and data.image and data.fits_image():
        return likeness.first_alike(data)
    return same_cells(data if data.sequence or data.image else _as_seen(data))


def same_cells(data: Data) -> Array:
    """For each row, return the first row that has the same inputs, but for a serial number.

    One or two inputs are often the same by chance, so there the targets must agree too. Where the
    inputs have so few values that rows must repeat, a repeat is one more observation.
    """
    values, alone = data.rows.values, np.arange(len(data.rows))
    if data.text:
        # A long item of a list takes several rows, and only its first begins with a new line.
        items = np.maximum.accumulate(np.where(values[:, 0] == 0, alone, 0))
        return np.asarray(_first_alike(values, [*range(len(data.columns))])[items])
    places = {name: index for index, name in enumerate(data.columns)}
    inputs = [places[name] for name in data.inputs]
    if data.sentences or data.sequence:
        return _first_alike(values, inputs)
    if 3 < len(inputs) <= _MOST_SEARCHED:
        others = [column for column in inputs if not _is_serial(values[:, column])]
        inputs = others if len(others) > 2 else inputs
    firsts = _first_alike(values, inputs)
    different = firsts == alone
    if different.all() or _must_repeat(data, inputs, different):
        return alone
    if len(inputs) > 2:
        return firsts
    return _first_alike(values, inputs + [places[name] for name in data.targets])


def without_renamed_targets(data: Data, kept: Collection[str]) -> Data:
    """Ignore each input that only renames a target's classes, unless no other would be left.

    The `kept` columns stay, since the user has asked for them.
    """
    renaming = [name for name in renamed_targets(data) if name not in kept]
    values, places = data.rows.values, {name: index for index, name in enumerate(data.columns)}
    others = (values[:, places[name]] for name in data.inputs if name not in renaming)
    if not renaming or all(np.fmin.reduce(cells) == np.fmax.reduce(cells) for cells in others):
        return data
    return replace(data, ignored=(*data.ignored, *renaming))


def renamed_targets(data: Data) -> list[str]:
    """List the inputs that are a target's classes under other names, or one-hot encoded."""
    places = {name: index for index, name in enumerate(data.columns)}
    values, inputs = data.rows.values, data.inputs
    # In a truth table or in made-up data, an input that gives the answer is what is to be found.
    is_complete = len(values) == 2 ** len(inputs) and not data.split[1]
    if data.autoencode or data.image or data.sequence or data.recipe or is_complete:
        return []
    found = set()
    for target in (places[name] for name in data.targets if data.is_category(places[name])):
        count = len(np.unique(values[~np.isnan(values[:, target]), target]))
        # The inputs that mark out one class, by that class.
        one_hot: dict[float, list[str]] = {}
        for name in (name for name in inputs if name not in data.sentences):
            by_class = _value_of_each_class(values[:, places[name]], values[:, target])
            cells = list(by_class.values())
            if len(set(cells)) == len(cells) > 1:
                found.add(name)
            elif sorted(cells) == [0] * (count - 1) + [1]:
                one_hot.setdefault(max(by_class, key=by_class.__getitem__), []).append(name)
        if len(one_hot) >= max(count - 1, 2):
            found.update(*one_hot.values())
    return [name for name in inputs if name in found]


def _value_of_each_class(cells: Array, classes: Array) -> dict[float, float]:
    """Return the one value that a column has in each class, or nothing if it has several."""
    if len(np.unique(cells[:200])) > len(np.unique(classes[:200])) + 1:
        return {}
    is_known = ~np.isnan(cells) & ~np.isnan(classes)
    seen, firsts, places = np.unique(classes[is_known], return_index=True, return_inverse=True)
    own = cells[is_known][firsts]
    # In a few rows, a column may agree with the classes by chance.
    is_proved = is_known.sum() >= max(_FEWEST_RENAMED, 3 * len(seen), len(cells) / 2)
    if not is_proved or (own[places] != cells[is_known]).any():
        return {}
    return dict(zip(seen.tolist(), own.tolist(), strict=True))


def _same_words(data: Data) -> Array:
    """Group the rows that have the same words, whatever their case, punctuation and order."""
    assert data.words
    splitter, values = Vocabulary((), left_out_words(data.words)), data.rows.values
    others = [data.columns.index(name) for name in data.inputs if name not in data.sentences]
    same_others = _first_alike(values, others).tolist() if others else [0] * len(values)
    firsts: dict[tuple[str, int], int] = {}
    found = []
    for row, sentences in enumerate(sentences_of(data, values)):
        words = sorted(splitter.terms(sentences)[: data.sequence])
        # Two people may both write "very good". Then the other inputs must agree too.
        rest = same_others[row] if len(words) < _FEWEST_TELLING_WORDS else -1
        found.append(firsts.setdefault((" ".join(words), rest), row))
    return np.array(found)


def _as_seen(data: Data) -> Data:
    """Fill each missing category as training will, and drop the digits that only rounding made."""
    values = data.rows.values
    inputs = set(data.inputs)
    if len(inputs) > _MOST_SEARCHED:
        return data
    seen = values.astype(float)
    for column, name in enumerate(data.columns):
        cells = seen[:, column]
        known = cells[~np.isnan(cells)]
        if name not in inputs or not len(known):
            continue
        if not data.is_category(column):
            largest = abs(known).max() or 1
            cells[:] = cells.round(int(np.clip(11 - np.log10(largest), 0, 300)))
        elif len(known) < len(cells):
            codes, counts = np.unique(known, return_counts=True)
            cells[np.isnan(cells)] = codes[counts.argmax()]
    return replace(data, rows=Rows(seen, data.rows.words))


def _is_serial(cells: Array) -> bool:
    return bool((cells % 1 == 0).all() and (np.diff(np.sort(cells)) > 0).all())


def _first_alike(values: Array, columns: list[int]) -> Array:
    """Rows are told apart by 64 bits each, which needs no second copy of a large table."""
    factors = SeededRandom(0).words(RandomStream.SPLIT, 1, len(columns)) | np.uint64(1)
    marks = np.empty(len(values), np.uint64)
    step = _CACHED_CELLS // (len(columns) + 1)
    for first in range(0, len(values), step):
        # Adding 0 turns −0 into 0.
        cells = np.add(values[first : first + step].take(columns, axis=1), 0.0, dtype=float)
        cells[np.isnan(cells)] = np.inf
        bits = cells.view(np.uint64)
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= factors
        marks[first : first + step] = bits.sum(axis=1)
    _, firsts, groups = np.unique(marks, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups])


def _must_repeat(data: Data, inputs: list[int], different: Array) -> bool:
    """Whether the table has more rows than its inputs have combinations, and has many of them."""
    count = int(different.sum())
    enough = min(len(data.rows), 2 * count)
    # The rows that the columns so far do not tell apart share a group.
    groups, combinations, varied = np.zeros(count, int), 1.0, 0
    for column in inputs:
        seen, levels = np.unique(data.rows.values[different, column], return_inverse=True)
        before = int(groups.max()) + 1
        pairs, groups = np.unique(groups * len(seen) + levels, return_inverse=True)
        seen, most = seen[~np.isnan(seen)], np.bincount(pairs // len(seen)).max()
        if len(seen) > _FEW and not data.is_category(column):
            # Numbers that go in steps of 0.01 could have taken any such step within their range.
            steps = float(np.ptp(seen)) / float(np.diff(seen).min()) + 1
            combinations *= int(most) * steps / len(seen)
        elif len(pairs) == before + 1:
            # It marks out one more kind, as each column of a one-hot category does.
            combinations += 1
        else:
            # A region adds nothing to its town.
            combinations *= int(most)
        varied += len(seen) > max(count / 2, 4) and not data.is_category(column)
        # A few doses repeat, whatever lies between them.
        if (combinations >= enough and count > _FEW) or (varied > 1 and count <= _FEW):
            return False
    return True
