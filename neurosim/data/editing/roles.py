"""A project's table described column by column, as a file's reading is; and changes to that."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.editing.cells import with_copies_together
from neurosim.data.importing import ColumnSummary, Kind, Role
from neurosim.data.importing.columns.renamed_targets import without_renamed_targets
from neurosim.data.importing.columns.roles import is_class_code
from neurosim.data.kinds.changing import with_sentences, without_lost_pictures


def columns_of(data: Data) -> tuple[ColumnSummary, ...]:
    """Describe each column: its kind, its role, its missing cells and its mean."""
    columns = []
    for index, name in enumerate(data.columns):
        cells = data.rows.values[:, index]
        known = cells[~np.isnan(cells)]
        role: Role = (
            "target" if name in data.targets else "ignored" if name in data.ignored else "input"
        )
        mean = float(known.mean(dtype=float)) if len(known) and not data.rows.words[index] else None
        missing = len(cells) - len(known)
        kind: Kind = "category" if data.is_category(index) else "number"
        is_sentences = name in data.sentence_columns and role != "target"
        columns.append(ColumnSummary(name, "words" if is_sentences else kind, role, missing, mean))
    return tuple(columns)


def with_columns(data: Data, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> Data:
    """Give columns other roles and kinds.

    As in a file, a new target of a few whole numbers is a category unless `kinds` says not.
    """
    every = (
        dict.fromkeys(data.ignored, "ignored") | dict.fromkeys(data.targets, "target") | {**roles}
    )
    targets = tuple(name for name, role in every.items() if role == "target")
    # An autoencoder ends with the first column that is an input alone.
    autoencode = data.autoencode and "input" not in every.values()
    targets = tuple(name for name in data.columns if name in targets) if autoencode else targets
    numbers = {name: i for i, name in enumerate(data.columns) if not data.rows.words[i]}
    new = [name for name in targets if name in numbers and name not in data.targets]
    coded = [name for name in new if is_class_code(data.rows.values[:, numbers[name]])]
    kinded = dict.fromkeys((*data.categories, *coded), "category") | {**kinds}
    changed = replace(
        data,
        targets=targets,
        autoencode=autoencode,
        ignored=tuple(name for name, role in every.items() if role == "ignored"),
        categories=tuple(name for name, kind in kinded.items() if kind == "category"),
        recipe=data.recipe if targets == data.targets else None,
    )
    changed = with_sentences(without_lost_pictures(changed), kinds)
    # A single pixel is never taken for a target under another name.
    if targets != data.targets and not data.example_shape:
        # A former target becomes an input without the user having asked for it.
        changed = without_renamed_targets(changed, kept=roles.keys() - set(data.targets))
    if changed.inputs != data.inputs and targets:
        # Without a column, such as a serial number, rows may turn out to be copies.
        changed = with_copies_together(changed)
    return changed
