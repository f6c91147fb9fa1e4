"""Finding the inputs that give a target away, since they hold its classes under other names.

A file may have "species_code" (0, 1, 2) beside the target "species". A network would only copy it,
and its perfect score would say nothing.
"""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.engine.arithmetic import Array

# In fewer rows, a column may agree with the classes by chance.
_FEWEST_ROWS = 20


def without_renamed_targets(data: Data, kept: Collection[str]) -> Data:
    """Ignore each input that only renames a target's classes, unless no other would be left.

    The `kept` columns stay, since the user has asked for them.
    """
    renaming = [name for name in renamed_targets(data) if name not in kept]
    values = data.rows.values
    places = {name: index for index, name in enumerate(data.columns)}
    others = (values[:, places[name]] for name in data.inputs if name not in renaming)
    # A constant column does not count as an input that is left.
    if not renaming or all(np.fmin.reduce(cells) == np.fmax.reduce(cells) for cells in others):
        return data
    return replace(data, ignored=(*data.ignored, *renaming))


def renamed_targets(data: Data) -> list[str]:
    """List the inputs that are a target's classes under other names, or one-hot encoded."""
    places = {name: index for index, name in enumerate(data.columns)}
    values = data.rows.values
    inputs = data.inputs
    # In a truth table or in made-up data, an input that gives the answer is what is to be found.
    is_truth_table = len(values) == 2 ** len(inputs) and not data.split[1]
    if data.autoencode or data.example_shape or data.recipe or is_truth_table:
        return []
    found = set()
    for target in (places[name] for name in data.targets if data.is_category(places[name])):
        class_count = len(np.unique(values[~np.isnan(values[:, target]), target]))
        # The inputs that mark out one class, by that class.
        one_hot: dict[float, list[str]] = {}
        for name in (name for name in inputs if name not in data.sentences):
            by_class = _value_of_each_class(values[:, places[name]], values[:, target])
            class_values = list(by_class.values())
            if len(set(class_values)) == len(class_values) > 1:
                found.add(name)
            elif sorted(class_values) == [0] * (class_count - 1) + [1]:
                one_hot.setdefault(max(by_class, key=by_class.__getitem__), []).append(name)
        if len(one_hot) >= max(class_count - 1, 2):
            found.update(*one_hot.values())
    return [name for name in inputs if name in found]


def _value_of_each_class(cells: Array, classes: Array) -> dict[float, float]:
    """Return the one value that a column has in each class, or nothing if it has several."""
    # The first rows rule out most columns quickly.
    if len(np.unique(cells[:200])) > len(np.unique(classes[:200])) + 1:
        return {}
    is_known = ~np.isnan(cells) & ~np.isnan(classes)
    seen, firsts, places = np.unique(classes[is_known], return_index=True, return_inverse=True)
    first_cells = cells[is_known][firsts]
    is_proved = is_known.sum() >= max(_FEWEST_ROWS, 3 * len(seen), len(cells) / 2)
    if not is_proved or (first_cells[places] != cells[is_known]).any():
        return {}
    return dict(zip(seen.tolist(), first_cells.tolist(), strict=True))
