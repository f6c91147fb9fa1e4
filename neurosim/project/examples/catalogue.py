"""All ready-made projects by name, and the blank network for a textbook's exercise."""

from collections.abc import Sequence

import numpy as np

from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.settings import Training
from neurosim.language import InputError, tr
from neurosim.project.examples import dense_examples, handout_examples, sequence_examples
from neurosim.project.schema.document import MOST_TYPED_COLUMNS, Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings

# The window offers these, in this order, and starts on FIRST.
EXAMPLES = handout_examples.EXAMPLES | dense_examples.EXAMPLES | sequence_examples.EXAMPLES
FIRST = "moons"
# A lesson's scene may name one of these too.
_SCENES = dense_examples.SCENES | sequence_examples.SCENES


def built_in(name: str) -> Project | None:
    """Return the project that a lesson's scene means by this name, or None for an empty name."""
    if not name:
        return None
    example = EXAMPLES.get(name) or _SCENES.get(name)
    if example is None:
        raise InputError(tr("scene: there is no “{name}”.", name=name))
    return example.project()


def exercise(inputs: int, widths: Sequence[int], outputs: int) -> Project:
    """Return a textbook's network, with one example to type over and weights of two decimals."""
    if not (0 < inputs <= MOST_TYPED_COLUMNS and 0 < outputs <= MOST_TYPED_COLUMNS):
        raise InputError(
            tr("Give from 1 to {n} inputs, and as many outputs at most.", n=MOST_TYPED_COLUMNS)
        )
    targets = tuple(f"y{index + 1}" for index in range(outputs)) if outputs > 1 else ("y",)
    columns = (*(f"x{index + 1}" for index in range(inputs)), *targets)
    layers = (*(LayerConfig("sigmoid", units) for units in widths), LayerConfig("sigmoid"))
    return Project(
        TableData(columns, Rows(np.zeros((1, len(columns)))), targets=targets),
        NetworkConfig(layers, start="small"),
        training=Training(rate=0.5, epochs=2000),
        view=PlaybackSettings("fast", "unit"),
    )
