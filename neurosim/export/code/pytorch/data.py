"""The part of a training script that holds the examples, and makes the arrays x and y of them.

Only the training and validation rows go in, and only the columns that the network uses.
"""

from collections.abc import Iterator, Sequence

from neurosim.data.rows import int_if_whole
from neurosim.data.split import VALIDATION
from neurosim.data.targets import Target
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.literals import list_literal
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def has_class_numbers(compiled: CompiledProject) -> bool:
    """Return whether y is written as class numbers: the only target is a softmax's category."""
    target = compiled.targets[0]
    return len(compiled.targets) == 1 and target.is_category and target.activation == "softmax"


class ScriptData:
    """Writes a training script's examples, and the code that prepares them.

    The script's table has the inputs' columns, and then the targets'. Pixels stand apart from it.
    """

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.data = compiled.project.data
        self.encoder = compiled.encoder
        self._parts = script_parts(compiled)
        self._rows = compiled.examples.rows[: compiled.examples.span(VALIDATION).stop]
        # The table's columns, and the words that each one's cells stand for, if it has any.
        self._words = self._parts.listed_inputs()
        if not self.data.rebuilds_pictures:
            for column in self.data.column_indices(self.data.targets):
                self._words.setdefault(column, self.data.rows.words[column])
        self._columns = list(self._words)
        for target in compiled.targets:
            if target.words:
                for columns in target.position_columns or [target.columns]:
                    self._words |= dict.fromkeys(columns, target.words)

    def table_source(self) -> str:
        """Return the constants that hold the examples, such as TRAINING and VALIDATION."""
        lines = []
        if self._columns:
            names = [self.data.columns[column] for column in self._columns]
            by_column = [self._cells(column) for column in self._columns]
            rows = [list(row) for row in zip(*by_column, strict=True)]
            count = self.compiled.training_count
            lines.append(f"COLUMNS = {list_literal(names)}")
            lines.append(f"TRAINING = {list_literal(rows[:count], cells_per_item=len(names))}")
            lines.append(f"VALIDATION = {list_literal(rows[count:], cells_per_item=len(names))}")
        return "\n".join([*lines, *self._parts.array_lines(self._rows)])

    def preparation_source(self) -> str:
        """Return the code that makes x, y, and the `count` of training rows that come first."""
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
        """Yield the lines that turn the table into `cells`, a matrix of numbers."""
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
        """Yield the lines that make the array y."""
        compiled = self.compiled
        first = compiled.targets[0]
        if self.data.rebuilds_pictures:
            yield "y = x.reshape(len(x), -1)"
            return
        if self.data.autoencode:
            yield "cells = TABLE.filled(cells)"
        if has_class_numbers(compiled):
            is_tokens = first.words and list(first.words) == list(self.encoder.tokens)
            yield f"CLASSES = {'TOKENS' if is_tokens else list_literal(first.labels)}"
        if first.position_columns:
            yield from self._sequence_target_lines()
            return
        parts = [self._target_source(target, "cells", self._columns) for target in compiled.targets]
        if has_class_numbers(compiled):
            yield f"y = {parts[0]}.argmax(1)"
        else:
            yield "y = np.hstack(["
            yield from (f"    {part}," for part in parts)
            yield "])"

    def _sequence_target_lines(self) -> Iterator[str]:
        """Yield the lines that make y for a target at each position, and the mask `scored`."""
        compiled = self.compiled
        length = compiled.architecture.sequence_length
        count = len(self.data.targets)
        yield f"targets = cells[:, -{count}:].reshape(len(cells), {length}, -1)"
        if has_class_numbers(compiled):
            yield "y = np.nan_to_num(targets[:, :, 0]).astype(int)"
        else:
            # Every position's columns are laid out as the first position's are.
            columns = self._columns[-count:][: count // length]
            parts = [self._target_source(target, "at", columns) for target in compiled.targets]
            yield f"y = [np.hstack([{', '.join(parts)}]) for at in targets.transpose(1, 0, 2)]"
            yield "y = np.nan_to_num(np.stack(y, axis=1))"
        yield "# " + tr("Padding, and a position with no target, are not scored.")
        yield f"scored = ~np.isnan(targets).any(2) & (np.arange({length}) < lengths[:, None])"

    def _target_source(self, target: Target, matrix: str, columns: Sequence[int]) -> str:
        """Write what the output units should give, from a matrix that has these columns."""
        cells = f"{matrix}[:, {[columns.index(column) for column in target.columns]}]"
        if not (target.is_category and target.no_yes_values):
            return f"number_targets({cells}, {float(target.mean)!r}, {float(target.spread)!r})"
        codes = [int_if_whole(code) for code in target.codes[-target.units :]]
        listed = f"range({len(codes)})" if codes == list(range(len(codes))) else repr(codes)
        if target.no_yes_values == (0, 1):
            return f"class_targets({cells}, {listed})"
        low, high = target.no_yes_values
        return f"class_targets({cells}, {listed}, {low:g}, {high:g})"
