"""A title such as "The perceptron learns AND" is dropped once an edit has made it untrue."""

import re
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.project.schema.document import Project
from neurosim.project.target_coding import is_truth_table


def _gate(data: Data) -> object:
    """Return a value that is equal for truth tables of one logic gate, or None for other data."""
    if not is_truth_table(data):
        return None
    is_true = data.rows.values == 1
    inputs_that_give_true = {tuple(row[:-1]) for row in is_true if row[-1]}
    return inputs_that_give_true, len(data.columns)


def _class_count(data: Data) -> int:
    return len(np.unique(data.rows.values[:, data.columns.index(data.targets[0])]))


# A pattern for words of a title, in each language, and the fact about a project that they state.
_CLAIMS: dict[str, Callable[[Project], object]] = {
    r"\b(AND|OR|NOT|NAND|NOR|XOR|XNOR)\b|(?i:^(and|or|not|nand|nor|xor|xnor)$)": (
        lambda project: _gate(project.data)
    ),
    r"(?i)perceptron|percettrone|adaline|backpropagation|retropropagazione": (
        lambda project: project.training.rule
    ),
    r"(?i)hidden layer|strat[oi] nascost": lambda project: len(project.network.layers),
    r"(?i)(two|three|due|tre) class": lambda project: _class_count(project.data),
    r"(?i)two tasks|due compiti": lambda project: len(project.data.targets),
}


def without_outdated_title(before: Project, after: Project) -> Project:
    """Return the edited project, without its title if the edit changed a fact that it states."""
    if after.title != before.title:
        return after
    for pattern, fact_of in _CLAIMS.items():
        if re.search(pattern, after.title) and fact_of(before) != fact_of(after):
            return replace(after, title="")
    return after
