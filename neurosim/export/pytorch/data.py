"""The part of a training script that holds the examples, and makes the tensors x and y of them.

Only the training and validation rows go in, and only the columns that the network uses.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from neurosim.data import words
from neurosim.data.split import VALIDATION
from neurosim.data.targets import Target
from neurosim.export.python import formula_source
from neurosim.export.pytorch.literals import array_literal, list_literal
from neurosim.export.script_reading import cell_of
from neurosim.lab.plane import varied_columns
from neurosim.language import later, tr
from neurosim.project.problem import Problem

# Each function that the preparation may call, with its line of explanation.
_FUNCTIONS = {
    "number": (
        later("A column of numbers. A gap gets the training rows' mean."),
        """def number(name, fill=None):
    \"\"\"{}\"\"\"
    cells = np.array(table[name], dtype=float)
    known = cells[:count][~np.isnan(cells[:count])]
    fill = known.sum() / max(len(known), 1) if fill is None else fill
    return np.where(np.isnan(cells), fill, cells)""",
    ),
    "scaled": (
        later("With mean 0 and spread 1 over the training rows."),
        """def scaled(values):
    \"\"\"{}\"\"\"
    mean, spread = values[:count].mean(), values[:count].std()
    return (values - mean) / (spread if spread > 1e-12 * abs(mean) else 1)""",
    ),
    "one_hot": (
        later("A column of 0 and 1 for each of these categories. A gap gets the commonest."),
        """def one_hot(name, categories, commonest=None):
    \"\"\"{}\"\"\"
    cells = [commonest if cell is None else cell for cell in table[name]]
    return np.array([[cell == each for each in categories] for cell in cells], dtype=float)""",
    ),
    "places": (
        later("Each cell's place in a list. A gap gets the first."),
        """def places(name, items):
    \"\"\"{}\"\"\"
    place = {{item: number for number, item in enumerate(items)}}
    return np.array([place.get(cell, 0) for cell in table[name]])""",
    ),
    "given": (
        later("For each row and each of these columns: whether its cell is filled."),
        """def given(names):
    \"\"\"{}\"\"\"
    return np.array([[cell is not None for cell in table[name]] for name in names]).T""",
    ),
}
_TERMS = '''def terms(sentences):
    """{about}"""
    for text in filter(None, sentences):
        text = re.sub({apostrophes!r}, "'", unicodedata.normalize("NFC", text).lower())
        words = [word for word in re.findall(WORD, text) if word not in LEFT_OUT]
        yield from words{pairs}'''
_PAIRS = '\n        yield from map(" ".join, zip(words, words[1:]))'
_LENGTHS = "lengths = (filled * np.arange(1, {length} + 1)).max(1).clip(1)"


def is_indexed(problem: Problem) -> bool:
    """Its target is one class of several, which PyTorch takes by its number."""
    (target, *others) = problem.targets
    return not others and target.is_category and target.activation == "softmax"


class Examples:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.data, self.encoder = problem, problem.project.data, problem.encoder
        data, self._rows = (
            self.data,
            problem.examples.rows[: problem.examples.span(VALIDATION).stop],
        )
        self._inputs = [] if data.image else [*data.inputs]
        self._pictures_target = bool(data.image and data.autoencode)
        named = {data.columns[k] for k in varied_columns(problem.examples)} if data.features else ()
        targets = () if self._pictures_target else data.targets
        self._names = [*dict.fromkeys([*self._inputs, *sorted(named), *targets])]

    def table(self) -> str:
        data, count = self.data, self.problem.count
        worded = {*data.inputs} if data.tokens else set()
        worded |= {*data.targets} if any(target.words for target in self.problem.targets) else set()
        columns = [self._cells(name, name in worded) for name in self._names]
        rows = [[*row] for row in zip(*columns, strict=True)]
        lines = [f"COLUMNS = {list_literal(self._names)}"] * bool(columns)
        for name, own in (("TRAINING", rows[:count]), ("VALIDATION", rows[count:])) * bool(columns):
            lines.append(f"{name} = {list_literal(own, len(columns))}")
        if data.maps:
            values = self.encoder.unscaled(data.rows.values[self._rows]).reshape(-1, *data.maps)
            is_bytes = ((values >= 0) & (values < 256) & (values % 1 == 0)).all()
            lines.append(f"PICTURES = {array_literal(values.astype('u1') if is_bytes else values)}")
        if tokens := self.encoder.tokens or (
            self.encoder.vocabulary and self.encoder.vocabulary.words
        ):
            lines.append(f"TOKENS = {list_literal(tokens)}")
        return "\n".join(lines)

    def preparation(self) -> str:
        body = "\n".join([*self._input_lines(), *self._target_lines()])
        head = [f"count = {self.problem.count}"]
        if self._names:
            head = [
                "table = dict(zip(COLUMNS, zip(*TRAINING, *VALIDATION)))\ncount = len(TRAINING)"
            ]
        code = re.sub(r"""(?s)'(\\.|[^'\\])*'|"(\\.|[^"\\])*\"""", "", body)
        used = (
            text.format(tr(about))
            for name, (about, text) in _FUNCTIONS.items()
            if f"{name}(" in code
        )
        return "\n\n\n".join([*head, *used, *self._terms(), body])

    def _cells(self, name: str, as_text: bool) -> list[object]:
        column = self.data.columns.index(name)
        cells = (self.data.rows.cell(row, column) for row in self._rows.tolist())
        return [str(cell) if as_text and cell is not None else cell for cell in cells]

    def _listed(self, names: Sequence[str]) -> str:
        """As a slice of COLUMNS, if that is shorter."""
        first = self._names.index(names[0])
        is_run = len(names) > 3 and [*names] == self._names[first : first + len(names)]
        return f"COLUMNS[{first}:{first + len(names)}]" if is_run else repr([*names])

    def _terms(self) -> Iterator[str]:
        if vocabulary := self.encoder.vocabulary:
            yield f"WORD = {words.WORD!r}\nLEFT_OUT = {sorted(vocabulary.left_out)!r}"
            yield _TERMS.format(
                about=tr("The words of an example's sentences, and perhaps their pairs."),
                apostrophes=words.APOSTROPHES,
                pairs=_PAIRS * vocabulary.has_pairs,
            )

    def _input_lines(self) -> Iterator[str]:
        data, length = self.data, self.problem.shape.length
        if data.sentences:
            yield "PLACES = {token: place for place, token in enumerate(TOKENS)}"
            yield f"sentences = list(zip(*(table[name] for name in {[*data.sentences]!r})))"
        if data.image:
            yield (
                "x = np.array(PICTURES, dtype=FLOAT)"
                + f" / {self.encoder.brightest!r}" * data.scale
            )
        elif data.sentences and length:
            yield (
                f"x = [[PLACES.get(word, 0) for word in terms(each)][:{length}] or [0] for each in "
                "sentences]"
            )
            yield "lengths = np.array([len(each) for each in x])"
            yield f"x = np.array([each + [0] * ({length} - len(each)) for each in x])"
        elif data.has_tokens:
            yield (
                "x = np.column_stack([places(name, TOKENS) for name in "
                f"{self._listed(data.inputs)}])"
            )
            yield f"filled = given({self._listed(data.inputs)})"
            yield _LENGTHS.format(length=length)
        elif length or data.series:
            yield from self._sequence_lines(length or len(data.inputs))
        else:
            yield from self._table_lines()

    def _sequence_lines(self, length: int) -> Iterator[str]:
        names, shape = (
            self._listed(self.data.inputs),
            f"(-1, {length}, {len(self.data.inputs) // length})",
        )
        yield f"x = np.column_stack([number(name) for name in {names}]).reshape{shape}"
        yield f"known = given({names}).reshape{shape}"
        if self.data.scale:
            yield "# " + tr("All positions share one scale.")
            yield "seen = np.ma.array(x[:count], mask=~known[:count])"
            yield "mean, spread = seen.mean((0, 1)).filled(0), seen.std((0, 1)).filled(1)"
            yield "x = (x - mean) / np.where(spread > 1e-12 * abs(mean), spread, 1)"
        if self.problem.shape.length:
            yield "filled = known.any(2)"
            yield _LENGTHS.format(length=length)
        else:
            yield "x = x[..., 0]"

    def _table_lines(self) -> Iterator[str]:
        data, encoder = self.data, self.encoder
        scaled = "scaled({})" if data.scale else "{}"
        parts = []
        for is_category, run in groupby(dict.fromkeys(encoder.columns.tolist()), data.is_category):
            columns = [*run]
            names = [data.columns[column] for column in columns]
            if is_category:
                for column, name in zip(columns, names, strict=True):
                    codes = encoder.codes[encoder.columns == column]
                    labels = [cell_of(data, column, code) for code in codes]
                    commonest = cell_of(data, column, encoder.fill[column])
                    parts.append(f"one_hot({name!r}, {labels!r}, {commonest!r})")
            elif len(names) > 3:
                parts.append(
                    f"*({scaled.format('number(name)')} for name in {self._listed(names)})"
                )
            else:
                parts += [scaled.format(f"number({name!r})") for name in names]
        if data.features:
            used = sorted({name for formula in encoder.formulas for name in formula.names})
            yield f"numbers = {{{', '.join(f'{name!r}: {self._number(name)}' for name in used)}}}"
            yield (
                "rows = [{name: numbers[name][k] for name in numbers} for k in range(len(TRAINING "
                "+ VALIDATION))]"
            )
            made = (
                f"np.array([{formula_source(each)} for v in rows], dtype=float)"
                for each in encoder.formulas
            )
            parts += map(scaled.format, made)
        if data.sentences:
            yield "counts = np.zeros((len(sentences), len(TOKENS)), dtype=FLOAT)"
            yield "for row, each in enumerate(sentences):"
            yield "    np.add.at(counts[row], [PLACES[k] for k in terms(each) if k in PLACES], 1)"
            parts.append("counts")
        yield _stacked("x = np.column_stack", parts)

    def _number(self, name: str) -> str:
        column = self.data.columns.index(name)
        fill = f", {float(self.encoder.fill[column])!r}" * self.data.is_category(column)
        return f"number({name!r}{fill})"

    def _target_lines(self) -> Iterator[str]:
        problem, targets = self.problem, self.data.targets
        first, length = problem.targets[0], problem.shape.length
        if self._pictures_target:
            yield "y = x.reshape(len(x), -1)"
            return
        if is_indexed(problem):
            is_tokens = first.words and [*first.words] == [*self.encoder.tokens]
            yield f"CLASSES = {'TOKENS' if is_tokens else list_literal(first.labels)}"
        if not first.places:
            parts = [k for target in problem.targets for k in self._target_parts(target)]
            yield (
                f"y = {parts[0]}" if is_indexed(problem) else _stacked("y = np.column_stack", parts)
            )
            return
        width = len(targets) // length
        yield f"targets = {self._listed(targets)}"
        if is_indexed(problem):
            yield "y = np.column_stack([places(name, CLASSES) for name in targets])"
        else:
            parts = [k for target in problem.targets for k in self._target_parts(target)]
            yield (
                f"y = [np.column_stack([{', '.join(parts)}]) for first in range(0, {len(targets)}, "
                f"{width})]"
            )
            yield "y = np.stack(y, axis=1)"
        yield "# " + tr("Padding, and a position with no target, are not scored.")
        yield (
            f"scored = given(targets).reshape(-1, {length}, {width}).all(2) & (np.arange({length}) "
            "< lengths[:, None])"
        )

    def _target_parts(self, target: Target) -> Iterator[str]:
        data = self.data
        for column in target.columns:
            name = repr(data.columns[column])
            if target.places:
                name = f"targets[first + {data.targets.index(data.columns[column])}]"
            if is_indexed(self.problem) and not data.autoencode:
                yield f"places({name}, CLASSES)"
            elif target.is_category and target.levels:
                no, yes = target.levels
                fill = f", {cell_of(data, column, self.encoder.fill[column])!r}" * data.autoencode
                hot = f"one_hot({name}, {target.labels[-target.units :]!r}{fill})"
                hot = hot if (no, yes) == (0, 1) else f"{float(no)!r} + {float(yes - no)!r} * {hot}"
                yield f"{hot}.argmax(1)" if is_indexed(self.problem) else hot
            elif (target.mean, target.spread) == (0, 1):
                yield f"number({name})"
            elif target.places or data.autoencode:
                yield f"(number({name}) - {float(target.mean)!r}) / {float(target.spread)!r}"
            else:
                yield f"scaled(number({name}))"


def _stacked(start: str, parts: Sequence[str]) -> str:
    line = f"{start}([{', '.join(parts)}])"
    return (
        line if len(line) < 96 else "\n".join([f"{start}([", *(f"    {k}," for k in parts), "])"])
    )
