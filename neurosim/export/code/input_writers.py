"""The lines of a script that depend on whether an example is one vector or a sequence.

The script's function `inputs` returns either an array of [example, input], or a pair: padded
sequences, and their lengths. Tables, sentences and series may each be read in either way.
"""

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.language import tr


class VectorInputWriter:
    """Writes the lines for a network that reads each example as one row of numbers."""

    # The variables to which a training script assigns the result of `inputs`.
    variables = "x"

    def about(self) -> str:
        """Return the docstring of `inputs`."""
        return tr("The numbers that go into the network, with a row for each example.")

    def table_body(self) -> list[str]:
        """Return the statements of `inputs` for cells that hold numbers and categories."""
        return ["return TABLE.scaled(cells)"]

    def sentences_body(self, has_other_inputs: bool) -> list[str]:
        """Return the statements of `inputs` for sentences."""
        counts = 'VOCABULARY.counts(sentences, "float32")'
        if has_other_inputs:
            return [f"return np.hstack([TABLE.scaled(cells), {counts}])"]
        return [f"return {counts}"]

    def examples_in(self, call: str) -> str:
        """Return the expression for the array of examples, from a call of `inputs`."""
        return call

    def one_example_lines(self, call: str) -> list[str]:
        """Return the statements that set x, from a call of `inputs` for a single example."""
        return [f"(x,) = {call}"]

    def as_example(self, values: Array) -> Array:
        """Return a value for each of the engine's inputs, shaped as the script holds an example."""
        return values

    def batch_of_one(self, shape: tuple[int, ...]) -> str:
        """Return the expression that makes x a batch for a module whose inputs have this shape."""
        return f"x.reshape(1, {', '.join(map(str, shape))})"


class SequenceInputWriter(VectorInputWriter):
    """Writes the same lines for a network that reads a sequence of up to `length` positions."""

    variables = "x, lengths"

    def __init__(self, length: int) -> None:
        self.length = length

    def about(self) -> str:
        return tr("The sequences that go into the network, and their lengths.")

    def table_body(self) -> list[str]:
        return [
            f"sequences, lengths = number_sequences(TABLE, cells, {self.length})",
            "return sequences.transpose(0, 2, 1), lengths",
        ]

    def sentences_body(self, has_other_inputs: bool) -> list[str]:
        return [f"return token_sequences(VOCABULARY.tokens(sentences, {self.length}))"]

    def examples_in(self, call: str) -> str:
        return f"{call}[0]"

    def one_example_lines(self, call: str) -> list[str]:
        return [f"(x,), (length,) = {call}", "x = x[:length]"]

    def as_example(self, values: Array) -> Array:
        return values.reshape(-1, self.length).T

    def batch_of_one(self, shape: tuple[int, ...]) -> str:
        return "x[None]"


def input_writer(architecture: Architecture) -> VectorInputWriter:
    """Return the writer for the way in which a network reads its examples."""
    if architecture.sequence_length:
        return SequenceInputWriter(architecture.sequence_length)
    return VectorInputWriter()
