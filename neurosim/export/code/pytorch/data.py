"""The part of a training script that holds the examples, and makes the arrays x and y of them.

Only the training and validation rows go in, and only the columns that the network uses.
"""

from collections.abc import Iterator, Sequence

from neurosim.data.rows import whole
from neurosim.data.split import VALIDATION
from neurosim.data.targets import Target
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.literals import list_literal
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def is_indexed(compiled: CompiledProject) -> bool:
    """Its target is one class of several, which PyTorch takes by its number."""
    (target, *others) = compiled.targets
    return not others and target.is_category and target.activation == "softmax"


class ScriptData:
    """The script's table has the inputs' columns, and then the targets'. Pixels stand apart."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.data = compiled.project.data
        self.encoder = compiled.encoder
        self._parts = script_parts(compiled)
        self._rows = compiled.examples.rows[: compiled.examples.span(VALIDATION).stop]
        # The table's columns, and the words that each one's cells stand for, if it has any.
        self._words = self._parts.listed_inputs()
        if not self.data.rebuilds_pictures:
            for column in self.data.places(self.data.targets):
                self._words.setdefault(column, self.data.rows.words[column])
        self._columns = list(self._words)
        for target in compiled.targets:
            for columns in target.places or [target.columns]:
                self._words |= dict.fromkeys(columns if target.words else (), target.words)

    def table(self) -> str:
        data, count, lines = self.data, self.compiled.training_count, []
        if self._columns:
            cells = [self._cells(column) for column in self._columns]
            rows = [list(row) for row in zip(*cells, strict=True)]
            lines.append(f"COLUMNS = {list_literal([data.columns[k] for k in self._columns])}")
            lines.append(f"TRAINING = {list_literal(rows[:count], len(cells))}")
            lines.append(f"VALIDATION = {list_literal(rows[count:], len(cells))}")
        return "\n".join([*lines, *self._parts.array_lines(self._rows)])

    def preparation(self) -> str:
        lines = list(self._parts.training_preparation_lines(self._columns))
        if self._columns:
            lines += self._cell_lines()
        else:
            lines.append(f"count = {self.compiled.training_count}")
        return "\n".join([*lines, *self._parts.training_input_lines(), *self._target_lines()])

    def _cells(self, column: int) -> list[object]:
        cells = [self.data.rows.cell(row, column) for row in self._rows.tolist()]
        # A token or a class may be a number, and is then known by its spelling.
        return [str(cell) if self._words[column] and cell is not None else cell for cell in cells]

    def _cell_lines(self) -> Iterator[str]:
        yield "CATEGORIES = {"
        for column, words in self._words.items():
            if words:
                is_tokens = list(words) == list(self.encoder.tokens)
                listed = "TOKENS" if is_tokens else list_literal(words)
                yield f"    {self.data.columns[column]!r}: {listed},"
        yield "}"
        yield "examples, count = TRAINING + VALIDATION, len(TRAINING)"
        yield "cells = cell_matrix(COLUMNS, examples, CATEGORIES)"

    def _target_lines(self) -> Iterator[str]:
        compiled, first, length = (
            self.compiled,
            self.compiled.targets[0],
            self.compiled.architecture.sequence_length,
        )
        if self.data.rebuilds_pictures:
            yield "y = x.reshape(len(x), -1)"
            return
        if self.data.autoencode:
            yield "cells = TABLE.filled(cells)"
        if is_indexed(compiled):
            is_tokens = first.words and list(first.words) == list(self.encoder.tokens)
            yield f"CLASSES = {'TOKENS' if is_tokens else list_literal(first.labels)}"
        if not first.places:
            parts = [self._wanted(target, "cells", self._columns) for target in compiled.targets]
            if is_indexed(compiled):
                yield f"y = {parts[0]}.argmax(1)"
            else:
                yield "\n".join(["y = np.hstack([", *(f"    {part}," for part in parts), "])"])
            return

        count = len(self.data.targets)
        own = self._columns[-count:][: count // length]
        yield f"targets = cells[:, -{count}:].reshape(len(cells), {length}, -1)"
        if is_indexed(compiled):
            yield "y = np.nan_to_num(targets[:, :, 0]).astype(int)"
        else:
            parts = [self._wanted(target, "at", own) for target in compiled.targets]
            yield f"y = [np.hstack([{', '.join(parts)}]) for at in targets.transpose(1, 0, 2)]"
            yield "y = np.nan_to_num(np.stack(y, axis=1))"
        yield "# " + tr("Padding, and a position with no target, are not scored.")
        yield f"scored = ~np.isnan(targets).any(2) & (np.arange({length}) < lengths[:, None])"

    def _wanted(self, target: Target, matrix: str, columns: Sequence[int]) -> str:
        """Write what the output units should give, from a matrix that has these columns."""
        cells = f"{matrix}[:, {[columns.index(column) for column in target.columns]}]"
        if not (target.is_category and target.levels):
            return f"number_targets({cells}, {float(target.mean)!r}, {float(target.spread)!r})"
        codes = [whole(code) for code in target.codes[-target.units :]]
        listed = f"range({len(codes)})" if codes == list(range(len(codes))) else repr(codes)
        levels = "" if target.levels == (0, 1) else ", {:g}, {:g}".format(*target.levels)
        return f"class_targets({cells}, {listed}{levels})"
