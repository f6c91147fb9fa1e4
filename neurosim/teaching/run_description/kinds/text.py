"""How a text is described."""

from neurosim.data.text.data import TextData
from neurosim.language import tr
from neurosim.teaching.notation.conventions import joined
from neurosim.teaching.run_description.kinds.table import TableDescriber


class TextDescriber(TableDescriber):
    """A text is described by its tokens, and not by the rows that are cut from it."""

    data: TextData

    def inputs(self) -> str:
        return self.data.size_summary()

    def rows_left_out(self, count: str) -> str:
        return tr("{n}, for reaching into the next set", n=count)

    def tokens(self) -> str:
        text = self.data.text
        parts = [tr("letters") if text.by == "letters" else tr("words"), super().tokens()]
        if text.overlap:
            parts.append(tr("rows overlap by {n}", n=text.overlap))
        if text.asks:
            parts.append(tr("only what follows “{token}” is learned", token=text.asks))
        return joined(parts)
