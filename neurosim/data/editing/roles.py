"""Listing and changing the role (input, target, ignored) and the kind of each column.

A column's kind is number, category or words. The terms are those of importing a file, so one editor
serves both for a file and for a project's table.
"""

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
        role = _role_of(data, name)
        kind: Kind = "category" if data.is_category(index) else "number"
        if name in data.sentence_columns and role != "target":
            kind = "words"
        has_mean = len(known) > 0 and not data.rows.words[index]
        mean = float(known.mean(dtype=float)) if has_mean else None
        columns.append(ColumnSummary(name, kind, role, len(cells) - len(known), mean))
    return tuple(columns)


def with_columns(data: Data, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> Data:
    """Give columns other roles and kinds.

    As in a file, a new target of a few whole numbers is a category unless `kinds` says not.
    """
    all_roles = dict.fromkeys(data.ignored, "ignored") | dict.fromkeys(data.targets, "target")
    all_roles.update(roles)
    targets = tuple(name for name, role in all_roles.items() if role == "target")
    # The data stops being an autoencoder's as soon as one column is only an input.
    autoencode = data.autoencode and "input" not in all_roles.values()
    if autoencode:
        targets = tuple(name for name in data.columns if name in targets)
    all_kinds = dict.fromkeys((*data.categories, *_new_class_codes(data, targets)), "category")
    all_kinds.update(kinds)
    changed = replace(
        data,
        targets=targets,
        autoencode=autoencode,
        ignored=tuple(name for name, role in all_roles.items() if role == "ignored"),
        categories=tuple(name for name, kind in all_kinds.items() if kind == "category"),
        recipe=data.recipe if targets == data.targets else None,
    )
    data.check_may_be_categories(changed.categories)
    changed = with_sentences(without_lost_pictures(changed), kinds)
    # A single pixel is never taken for a target under another name.
    if targets != data.targets and not data.example_shape:
        # A former target becomes an input without the user having asked for it.
        changed = without_renamed_targets(changed, kept=roles.keys() - set(data.targets))
    if changed.inputs != data.inputs and targets:
        # Without a column, such as a serial number, rows may turn out to be copies.
        changed = with_copies_together(changed)
    return changed


def _role_of(data: Data, name: str) -> Role:
    if name in data.targets:
        return "target"
    return "ignored" if name in data.ignored else "input"


def _new_class_codes(data: Data, targets: tuple[str, ...]) -> list[str]:
    """Return those of these targets that are new, and whose numbers look like codes of classes."""
    numeric = {name: index for index, name in enumerate(data.columns) if not data.rows.words[index]}
    new_targets = [name for name in targets if name in numeric and name not in data.targets]
    return [name for name in new_targets if is_class_code(data.rows.values[:, numeric[name]])]
