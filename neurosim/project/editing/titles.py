"""A title such as "The perceptron learns AND" is dropped once an edit has made it untrue."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.project.schema.document import Project
from neurosim.project.target_coding import is_truth_table


def _gate(data: Data) -> object:
    """The rows that a truth table calls true, however they are ordered and written."""
    if not is_truth_table(data):
        return None
    return {tuple(row[:-1]) for row in data.rows.values == 1 if row[-1]}, len(data.columns)


def _classes(data: Data) -> int:
    return len(np.unique(data.rows.values[:, data.columns.index(data.targets[0])]))


# Words of a title, in each language, and what they say about the project.
_CLAIMS: dict[str, Callable[[Project], object]] = {
    r"\b(AND|OR|NOT|NAND|NOR|XOR|XNOR)\b|(?i:^(and|or|not|nand|nor|xor|xnor)$)": (
        lambda project: _gate(project.data)
    ),
    r"(?i)perceptron|percettrone|adaline|backpropagation|retropropagazione": (
        lambda project: project.training.rule
    ),
    r"(?i)hidden layer|strat[oi] nascost": lambda project: len(project.network.layers),
    r"(?i)(two|three|due|tre) class": lambda project: _classes(project.data),
    r"(?i)two tasks|due compiti": lambda project: len(project.data.targets),
}


def without_outdated_title(before: Project, after: Project) -> Project:
    def broken() -> Iterator[bool]:
        for words, fact in _CLAIMS.items():
            yield bool(re.search(words, after.title)) and fact(before) != fact(after)

    return replace(after, title="") if after.title == before.title and any(broken()) else after
