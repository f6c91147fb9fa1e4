"""The part of a training script that holds the examples, and makes the arrays x and y of them.

Only the training and validation rows go in, and only the columns that the network uses.
"""

from collections.abc import Iterator, Sequence

from neurosim.data.rows import whole
from neurosim.data.split import VALIDATION
from neurosim.data.targets import Target
from neurosim.export.code.literals import array_literal, list_literal
from neurosim.export.code.script_inputs import preparation_lines
from neurosim.lab.input_plane import varied_columns
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def is_indexed(compiled: CompiledProject) -> bool:
    """Its target is one class of several, which PyTorch takes by its number."""
    (target, *others) = compiled.targets
    return not others and target.is_category and target.activation == "softmax"


class ScriptData:
    """The script's table has the inputs' columns, and then the targets'. Pixels stand apart."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled, self.data, self.encoder = compiled, compiled.project.data, compiled.encoder
        data = self.data
        self._rows = compiled.examples.rows[: compiled.examples.span(VALIDATION).stop]
        inputs = [] if data.image else sorted(varied_columns(compiled.examples))
        self._rebuilds_pictures = bool(data.image and data.autoencode)
        targets = [] if self._rebuilds_pictures else map(data.columns.index, data.targets)
        self._columns = list(dict.fromkeys([*inputs, *targets]))
        # The words that each column's cells stand for, if it has any.
        self._words: dict[int, Sequence[str]] = {k: data.rows.words[k] for k in self._columns}
        for column in inputs:
            if data.columns[column] in data.sentences:
                self._words[column] = ()
            elif data.tokens:
                self._words[column] = self.encoder.tokens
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
        if data.maps:
            values = self.encoder.unscaled(data.rows.values[self._rows]).reshape(-1, *data.maps)
            is_bytes = ((values >= 0) & (values < 256) & (values % 1 == 0)).all()
            lines.append(f"PICTURES = {array_literal(values.astype('u1') if is_bytes else values)}")
        return "\n".join(lines)

    def preparation(self) -> str:
        lines = []
        if not self.data.image:
            lines += [*preparation_lines(self.compiled, self._columns), "\n"]
        if self._columns:
            lines += self._cell_lines()
        else:
            lines.append(f"count = {self.compiled.training_count}")
        return "\n".join([*lines, *self._input_lines(), *self._target_lines()])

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

    def _input_lines(self) -> Iterator[str]:
        data = self.data
        if data.image:
            scale = f" / {self.encoder.brightest!r}" if data.scale else ""
            yield f"x = np.array(PICTURES, dtype=FLOAT){scale}"
            return
        if data.sentences:
            yield (
                'sentences = [[row[COLUMNS.index(name)] or "" for name in SENTENCES] '
                "for row in examples]"
            )
        made = "x, lengths" if self.compiled.architecture.sequence_length else "x"
        yield f"{made} = inputs(cells{', sentences' if data.sentences else ''})"

    def _target_lines(self) -> Iterator[str]:
        compiled, first, length = (
            self.compiled,
            self.compiled.targets[0],
            self.compiled.architecture.sequence_length,
        )
        if self._rebuilds_pictures:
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
