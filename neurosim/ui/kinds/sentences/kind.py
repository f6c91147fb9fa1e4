"""What the window offers for sentences, whose words are counted or read one by one."""

from neurosim.data.base import Data
from neurosim.language import tr_noop
from neurosim.ui.state.data_kinds import DataKindUi
from neurosim.ui.state.panes import IMPORTANCE, NOT_SEQUENCES, PREDICT, RECONSTRUCTIONS, Pane


class SentencesUi(DataKindUi):
    """A sentence is typed whole, and each of its words shows how it pushes the answer."""

    try_it_panes = (
        # Counts of words make a dull drawing, so the sentence takes the canvas's place.
        Pane(
            "sentence",
            tr_noop("Sentence"),
            "kinds.sentences.sentence:SentenceView",
            forms=NOT_SEQUENCES,
            before="network",
        ),
        # When the words are read one by one, the same view goes under the canvas.
        Pane(
            "read_sentence",
            tr_noop("Sentence"),
            "kinds.sentences.sentence:SentenceView",
            forms=("sequence",),
            before="position",
        ),
        PREDICT,
    )
    other_panes = (
        Pane(
            "strongest",
            tr_noop("Strongest words"),
            "kinds.sentences.strongest_words:StrongestView",
            before="fading",
        ),
        RECONSTRUCTIONS,
        IMPORTANCE,
    )
    settings = ("vocabulary", "pairs", "left_out")

    def units_are_columns(self, data: Data) -> bool:
        return not data.sequence

    def can_type_single_inputs(self, data: Data) -> bool:
        return not data.sequence
