"""Ready-made projects on words and sequences."""

from itertools import product

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS, STORIES
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe, Wording
from neurosim.data.rows import Cell, Rows
from neurosim.data.sentences.data import SentenceData
from neurosim.data.table.data import SequenceData
from neurosim.data.text.data import from_text
from neurosim.engine.settings import Training
from neurosim.language import tr, tr_noop
from neurosim.project.examples.example import Example, data_set, layers, numbers
from neurosim.project.presets.families import block
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings

_BY_POSITION = PlaybackSettings(grain="position")
_BY_HAND = PlaybackSettings("slow", "position")
_LAST_POSITION = LayerConfig(kind="summary").with_options(take="last")


def _six_reviews() -> Data:
    """Return reviews that are good and bad by turns.

    Each word stands for the same one in both languages, so the sums are the same.
    """
    reviews = tr(
        "good film; boring film; good, funny book; long, boring book; funny film; long film"
    ).split("; ")
    rows: list[list[Cell]] = [
        [review, label] for review, label in zip(reviews, (1, 0, 1, 0, 1, 0), strict=True)
    ]
    return SentenceData(
        columns=(tr("review"), "y"),
        rows=Rows.of(rows),
        targets=("y",),
        words=Wording((tr("review"),)),
    )


def _four_numbers() -> Data:
    rows = Rows.of([[2, 0, 0, 1, 1.5]])
    return SequenceData(("x1", "x2", "x3", "x4", "y"), rows, targets=("y",), sequence=4)


def _one_sentence() -> Data:
    """Return one sentence of four tokens, in which each token's target is the next."""
    tokens = tuple(tr("the cat eats fish").split())
    columns = ("x1", "x2", "x3", "y1", "y2", "y3")
    rows = Rows.of([[*tokens[:-1], *tokens[1:]]])
    return SequenceData(columns, rows, targets=columns[3:], sequence=3, tokens=tokens)


def _small_talk() -> Data:
    """Return sentences of two kinds, in which each word has others that may take its place."""
    patterns = (
        tr("the; cat dog mouse; eats steals; bread cheese meat; outside secretly"),
        tr("the; teacher poet doctor; reads writes; books letters poems; slowly gladly"),
    )
    sentences: list[str] = []
    for pattern in patterns:
        alternatives = [part.split() for part in pattern.split("; ")]
        sentences += (" ".join(words) for words in product(*alternatives))
    return replace(from_text("\n".join(sentences), "words", is_list=True), split=(100, 0, 0))


def _three_stories() -> Data:
    """Return a text so short that it is learned by heart."""
    stories = STORIES.load().body.split("\n\n")
    return from_text("\n\n".join(stories[:3]), is_list=False)


def _transformer(*, units: int, heads: int, blocks: int) -> NetworkConfig:
    hidden = [LayerConfig(kind="embedding", units=units), LayerConfig(kind="positions")]
    for _ in range(blocks):
        hidden += block(len(hidden), units, heads, causal=True)
    return layers(*hidden, LayerConfig(kind="norm"), LayerConfig("softmax"))


# Every scene starts from this training.
_ADAM = Training(optimizer="adam", rate=0.01, batch=16, shuffle=True)

EXAMPLES = {
    "six_reviews": Example(
        title=tr_noop("The perceptron reads six reviews"),
        load_data=_six_reviews,
        network=NetworkConfig((LayerConfig("step"),), start="zeros"),
        training=Training(rule="perceptron", rate=1),
        view=PlaybackSettings("medium"),
    ),
    # One unit that keeps half of what it held.
    "recurrence": Example(
        title=tr_noop("A recurrent unit by hand"),
        load_data=_four_numbers,
        network=layers(
            LayerConfig(
                "identity", kind="recurrent", weights=numbers([[2.0], [0.5]]), biases=numbers([0])
            ),
            _LAST_POSITION,
            LayerConfig("identity", weights=numbers([[1]]), biases=numbers([0]), learns=False),
        ),
        training=Training(rate=0.02, epochs=30, train_biases=False),
        view=_BY_HAND,
    ),
    "attention": Example(
        title=tr_noop("Attention by hand"),
        load_data=_one_sentence,
        network=layers(
            LayerConfig(kind="embedding", weights=numbers([[1, 0], [0, 1], [1, 1], [0, -1]])),
            LayerConfig(
                kind="attention",
                weights=numbers([[0, 1, 1, -1, 1, 0], [1, 1, 0, 1, 0, 2]]),
                biases=numbers([0] * 6),
            ).with_options(causal=True, scaled=False),
            LayerConfig(
                "softmax", weights=numbers([[0, 2, 1, -1], [0, -1, 1, 1]]), biases=numbers([0] * 4)
            ),
        ),
        training=Training(rate=0.1, epochs=100, train_biases=False),
        view=_BY_HAND,
    ),
}

SCENES = {
    "reviews": Example(
        load_data=data_set("reviews"),
        network=NetworkConfig((LayerConfig("sigmoid"),), start="zeros"),
        training=replace(_ADAM, rate=0.02, batch=32, epochs=30, cool_down=30, l2=0.002),
    ),
    "sunspots": Example(
        load_data=lambda: replace(DATA_SETS["sunspots"].load(), sequence=9),
        network=layers(
            LayerConfig("tanh", 8, kind="recurrent"), _LAST_POSITION, LayerConfig("identity")
        ),
        training=replace(_ADAM, epochs=80, cool_down=80, clip=1.0),
        view=_BY_POSITION,
    ),
    "first_symbol": Example(
        load_data=lambda: generate(Recipe("first_symbol", count=600, length=40)),
        network=layers(
            LayerConfig(kind="embedding", units=16),
            LayerConfig("tanh", 16, kind="recurrent"),
            _LAST_POSITION,
            LayerConfig("softmax"),
        ),
        training=replace(_ADAM, epochs=30, clip=1.0),
        view=_BY_POSITION,
    ),
    "small_talk": Example(
        load_data=_small_talk,
        network=layers(LayerConfig(kind="embedding", units=2), LayerConfig("softmax")),
        training=replace(_ADAM, rate=0.02, batch=8, epochs=40),
        view=PlaybackSettings("fast", "position"),
    ),
    # A review's answer, from the mean of its words' embeddings.
    "review_words": Example(
        load_data=lambda: replace(DATA_SETS["reviews"].load(), sequence=24),
        network=layers(
            LayerConfig(kind="embedding", units=2),
            LayerConfig(kind="summary").with_options(take="mean"),
            LayerConfig("sigmoid"),
        ),
        training=replace(_ADAM, rate=0.03, epochs=10, cool_down=10),
        view=_BY_POSITION,
    ),
    # The stories' next word, from the embedding of the one before.
    "word_pairs": Example(
        load_data=lambda: STORIES.load().recut(4, by="words"),
        network=layers(LayerConfig(kind="embedding", units=16), LayerConfig("softmax")),
        training=replace(_ADAM, rate=0.02, epochs=30, cool_down=30, l2=0.0002),
        view=_BY_POSITION,
    ),
    "reverse": Example(
        load_data=data_set("reverse"),
        network=_transformer(units=16, heads=1, blocks=1),
        training=replace(_ADAM, epochs=15, warm_up=2, cool_down=13),
        view=_BY_POSITION,
    ),
    "towns": Example(
        load_data=data_set("towns"),
        network=_transformer(units=32, heads=2, blocks=2),
        training=replace(_ADAM, batch=32, epochs=6, warm_up=0.5, cool_down=5.5),
        view=_BY_POSITION,
    ),
    "three_stories": Example(
        load_data=_three_stories,
        network=_transformer(units=32, heads=2, blocks=2),
        training=replace(_ADAM, epochs=8, warm_up=1, cool_down=7),
        view=_BY_POSITION,
    ),
}
