"""What the window offers for a plain text, whose next token the network learns to predict."""

from neurosim.data.base import Data
from neurosim.data.tokens import token_name
from neurosim.language import tr_noop
from neurosim.ui.state.data_kinds import DataKindUi
from neurosim.ui.state.panes import WRITE


class TextUi(DataKindUi):
    """The user types a start, and the network writes on. Each row is a run of the text's tokens."""

    try_it_panes = (WRITE,)
    settings = ("tokens",)
    has_derived_columns = True
    most_inputs_before_answers = 8
    input_heading = tr_noop("Text")
    output_headings = (tr_noop("Next token"), tr_noop("its best guess"))

    def can_type_single_inputs(self, data: Data) -> bool:
        return False

    def word_label(self, word: str) -> str:
        return token_name(word)
