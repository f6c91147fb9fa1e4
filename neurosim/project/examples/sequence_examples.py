"""Ready-made projects on words and sequences. Like all examples, none follows the defaults."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe, Wording
from neurosim.data.rows import Cell, Numbers, Rows
from neurosim.data.sentences.data import SentenceData
from neurosim.data.table.data import SequenceData
from neurosim.data.text.data import TextData, from_text
from neurosim.engine.settings import Training
from neurosim.language import tr
from neurosim.project.presets.families import block
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings

_BY_POSITION = PlaybackSettings(grain="position")
_BY_HAND = PlaybackSettings("slow", "position")


def _numbers(*rows: Sequence[float] | float) -> Numbers:
    return Numbers(np.array(rows, float))


def six_reviews() -> Project:
    """Each word stands for the same one in both languages, so the sums are the same."""
    reviews = tr(
        "good film; boring film; good, funny book; long, boring book; funny film; long film"
    ).split("; ")
    rows: list[list[Cell]] = [[review, 1 - k % 2] for k, review in enumerate(reviews)]
    data = SentenceData(
        columns=(tr("review"), "y"),
        rows=Rows.of(rows),
        targets=("y",),
        words=Wording((tr("review"),)),
    )
    network = NetworkConfig((LayerConfig("step"),), start="zeros")
    return Project(
        data, network, training=Training(rule="perceptron", rate=1), view=PlaybackSettings("medium")
    )


def recurrence() -> Project:
    """One unit that keeps half of what it held."""
    data = SequenceData(
        ("x1", "x2", "x3", "x4", "y"), Rows.of([[2, 0, 0, 1, 1.5]]), targets=("y",), sequence=4
    )
    layers = (
        LayerConfig("identity", weights=_numbers([2], [0.5]), biases=_numbers(0), kind="recurrent"),
        LayerConfig(kind="summary").with_options(take="last"),
        LayerConfig("identity", weights=_numbers([1]), biases=_numbers(0), learns=False),
    )
    training = Training(rate=0.02, epochs=30, train_biases=False)
    return Project(data, NetworkConfig(layers), training=training, view=_BY_HAND)


def attention() -> Project:
    """Four tokens, width 2, and one sentence to go on with."""
    tokens = tr("the cat eats fish").split()
    columns = ("x1", "x2", "x3", "y1", "y2", "y3")
    rows = Rows.of([[*tokens[:-1], *tokens[1:]]])
    data = SequenceData(columns, rows, targets=columns[3:], sequence=3, tokens=(*tokens,))
    layers = (
        LayerConfig(kind="embedding", weights=_numbers([1, 0], [0, 1], [1, 1], [0, -1])),
        LayerConfig(
            kind="attention",
            weights=_numbers([0, 1, 1, -1, 1, 0], [1, 1, 0, 1, 0, 2]),
            biases=_numbers(*[0] * 6),
        ).with_options(causal=True, scaled=False),
        LayerConfig(
            "softmax", weights=_numbers([0, 2, 1, -1], [0, -1, 1, 1]), biases=_numbers(*[0] * 4)
        ),
    )
    training = Training(rate=0.1, epochs=100, train_biases=False)
    return Project(data, NetworkConfig(layers), training=training, view=_BY_HAND)


def _adam(rate: float, batch: int, epochs: int, warm_up: float = 0, **more: Any) -> Training:
    schedule = {"warm_up": warm_up, "cool_down": epochs - warm_up}
    usual = Training(optimizer="adam", rate=rate, batch=batch, epochs=epochs, shuffle=True)
    return replace(usual, **schedule | more)


def _reviews() -> Project:
    network = NetworkConfig((LayerConfig("sigmoid"),), start="zeros")
    return Project(DATA_SETS["reviews"].load(), network, training=_adam(0.02, 32, 30, l2=0.002))


def _sunspots() -> Project:
    data = replace(DATA_SETS["sunspots"].load(), sequence=9)
    layers = (
        LayerConfig("tanh", 8, kind="recurrent"),
        LayerConfig(kind="summary").with_options(take="last"),
    )
    network, training = (
        NetworkConfig((*layers, LayerConfig("identity"))),
        _adam(0.01, 16, 80, clip=1.0),
    )
    return Project(data, network, training=training, view=_BY_POSITION)


def _first_symbol() -> Project:
    data = generate(Recipe("first_symbol", 600, length=40))
    layers = (
        LayerConfig(kind="embedding", units=16),
        LayerConfig("tanh", 16, kind="recurrent"),
        LayerConfig(kind="summary").with_options(take="last"),
        LayerConfig("softmax"),
    )
    training = _adam(0.01, 16, 30, clip=1.0, cool_down=0)
    return Project(data, NetworkConfig(layers), training=training, view=_BY_POSITION)


def _word_pairs() -> Project:
    """The stories' next word, from the embedding of the one before."""
    data = _stories().recut(4, by="words")
    layers = LayerConfig(kind="embedding", units=16), LayerConfig("softmax")
    return Project(
        data, NetworkConfig(layers), training=_adam(0.02, 16, 30, l2=0.0002), view=_BY_POSITION
    )


def _small_talk() -> Project:
    """Sentences of two kinds, in which each word has others that may stand in its place."""
    kinds = (
        tr("the; cat dog mouse; eats steals; bread cheese meat; outside secretly"),
        tr("the; teacher poet doctor; reads writes; books letters poems; slowly gladly"),
    )
    lines = (line for kind in kinds for line in product(*map(str.split, kind.split("; "))))
    data = from_text("\n".join(map(" ".join, lines)), "words", is_list=True)
    layers = LayerConfig(kind="embedding", units=2), LayerConfig("softmax")
    training, view = _adam(0.02, 8, 40, cool_down=0), PlaybackSettings("fast", "position")
    return Project(
        replace(data, split=(100, 0, 0)), NetworkConfig(layers), training=training, view=view
    )


def _review_words() -> Project:
    """A review's answer, from the mean of its words' embeddings."""
    data = replace(DATA_SETS["reviews"].load(), sequence=24)
    layers = (
        LayerConfig(kind="embedding", units=2),
        LayerConfig(kind="summary").with_options(take="mean"),
        LayerConfig("sigmoid"),
    )
    return Project(data, NetworkConfig(layers), training=_adam(0.03, 16, 10), view=_BY_POSITION)


def _transformer(data: Data, units: int, heads: int, blocks: int, training: Training) -> Project:
    layers = [LayerConfig(kind="embedding", units=units), LayerConfig(kind="positions")]
    for _ in range(blocks):
        layers += block(len(layers), units, heads, causal=True)
    network = NetworkConfig((*layers, LayerConfig(kind="norm"), LayerConfig("softmax")))
    return Project(data, network, training=training, view=_BY_POSITION)


def _three_stories() -> Project:
    """So short a text that it is learned by heart."""
    stories = _stories().body.split("\n\n")
    data = from_text("\n\n".join(stories[:3]), is_list=False)
    return _transformer(data, 32, 2, 2, _adam(0.01, 16, 8, 1))


# What a lesson's scene gets by these names.
SCENES: dict[str, Callable[[], Project]] = {
    "reviews": _reviews,
    "sunspots": _sunspots,
    "first_symbol": _first_symbol,
    "small_talk": _small_talk,
    "review_words": _review_words,
    "word_pairs": _word_pairs,
    "reverse": lambda: _transformer(DATA_SETS["reverse"].load(), 16, 1, 1, _adam(0.01, 16, 15, 2)),
    "towns": lambda: _transformer(DATA_SETS["towns"].load(), 32, 2, 2, _adam(0.01, 32, 6, 0.5)),
    "three_stories": _three_stories,
}


def _stories() -> TextData:
    data = DATA_SETS["stories"].load()
    assert isinstance(data, TextData)
    return data
