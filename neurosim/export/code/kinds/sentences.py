"""The lines with which a script counts the words of sentences, or lists them one by one."""

from collections.abc import Iterator, Sequence

from neurosim.export.code.kinds.table import TableScript
from neurosim.export.code.literals import list_literal


class SentenceScript(TableScript):
    """Adds lines that read the sentences apart from the other cells, and look up their words."""

    input_parameters = "cells, sentences"

    def listed_inputs(self) -> dict[int, Sequence[str]]:
        # A sentence is no category, so it has no list of words to be one of.
        return super().listed_inputs() | dict.fromkeys(
            self.data.column_indices(self.data.sentences), ()
        )

    def training_input_lines(self) -> Iterator[str]:
        yield (
            'sentences = [[row[COLUMNS.index(name)] or "" for name in SENTENCES] '
            "for row in examples]"
        )
        yield from super().training_input_lines()

    def _token_lines(self) -> Iterator[str]:
        vocabulary = self.encoder.vocabulary
        assert vocabulary
        if vocabulary.words:
            yield f"TOKENS = {list_literal(vocabulary.words)}"
        yield f"SENTENCES = {list(self.data.sentences)!r}"
        options = f"left_out={sorted(vocabulary.left_out)!r}, has_pairs={vocabulary.has_pairs}"
        yield f"VOCABULARY = Vocabulary(TOKENS, {options})"

    def _inputs_body(self, columns: Sequence[int]) -> Iterator[str]:
        # Any inputs from other columns come before the first word.
        yield from self.input_writer.sentences_body(has_other_inputs=self.encoder.first_word > 0)

    def _predict_source(self, reading: str, arguments: str) -> str:
        return super()._predict_source(
            reading=f"{reading}\n    sentences = examples.sentences(SENTENCES)",
            arguments=f"{arguments}, [sentences[row]]",
        )
