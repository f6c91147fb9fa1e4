"""The columns of the table of examples that the network works out: sums, predictions and losses."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from neurosim.data.split import TEST, UNUSED
from neurosim.engine.arithmetic import floats
from neurosim.engine.evaluation import NetworkOutputs, answer, evaluate, true_classes
from neurosim.lab.evaluation.predictions import Prediction, predictions
from neurosim.language import show, show_percent, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.tables.source import CellContent
from neurosim.ui.widgets import theme

# Predictions are made for this many rows at a time, as they scroll into sight.
_BLOCK_ROWS = 32
# A network with more hidden units gets no column for each.
_MOST_HIDDEN_UNITS = 4


class ExampleColumn(NamedTuple):
    """One column of the table of examples."""

    title: str
    # A text as wide as any that the column usually holds.
    sample: str
    # Returns the cell of the row with this number.
    content: Callable[[int], CellContent]
    # The column of the project's data that typing here changes.
    data_column: int | None = None


def is_sealed(session: Session, compiled: CompiledProject, row: int) -> bool:
    """Return whether a row is in the test set, and that has not been opened."""
    return bool(compiled.examples.sets[row] == TEST) and not session.project.test_opened


class AnswerColumns:
    """Makes those columns, for the weights on screen now. Only cells in sight are worked out."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._formatter = session.formatter
        self._snapshot = session.snapshot
        self._compiled = session.snapshot.compiled
        self._data = session.project.data
        self._kind = kind_ui(self._data)
        self._number_sample = self._formatter.show(-8, 10)
        self._block_outputs = lru_cache(maxsize=8)(self._evaluate_block)

    def columns(self) -> list[ExampleColumn]:
        return self._pencil_columns() + self._prediction_columns() + self._loss_columns()

    def _pencil_columns(self) -> list[ExampleColumn]:
        """Return a lone neuron's sum, or a few hidden units' outputs, if a pencil could do them."""
        compiled = self._compiled
        architecture = compiled.architecture
        has_few_units = sum(architecture.sizes[1:-1]) <= _MOST_HIDDEN_UNITS
        if architecture.has_maps_or_sequence or not (compiled.is_pencil_sized and has_few_units):
            return []
        network = cache(lambda: evaluate(architecture, self._snapshot.weights, compiled.inputs))

        def unit_cell(layer: int, unit: int, row: int) -> CellContent:
            if self._is_sealed(row):
                return CellContent()
            worked = network().layers[layer]
            values = worked.sum if compiled.is_single_neuron else worked.output
            value = values[unit, compiled.examples.places[row]]
            return CellContent(self._formatter.show(value), (value,))

        if compiled.is_single_neuron:
            return [ExampleColumn(tr("Sum"), self._number_sample, partial(unit_cell, 0, 0))]
        columns = []
        for layer, spec in enumerate(architecture.specs[:-1]):
            for unit in range(spec.units):
                title = self._formatter.unit_name(layer, unit)
                content = partial(unit_cell, layer, unit)
                columns.append(ExampleColumn(title, self._number_sample, content))
        return columns

    def _prediction_columns(self) -> list[ExampleColumn]:
        """Return each target's prediction, and for a class the output that it was chosen by."""
        compiled = self._compiled
        if compiled.architecture.answers_each_position:
            one_answer = "n" if self._data.tokens else "8.8"
            sample = " ".join([one_answer] * min(compiled.architecture.sequence_length, 20))
            return [ExampleColumn(tr("Prediction"), sample, self._sequence_cell)]
        columns = []
        for index, target in enumerate(compiled.targets):
            if len(target.columns) > 1 and not target.is_class:
                continue
            title = tr("Prediction")
            if len(compiled.targets) > 1:
                title += f" {target.name}"
            sample = self._number_sample
            if target.is_class:
                sample = max(target.classes, key=len)[:24] + " ✓"
            columns.append(ExampleColumn(title, sample, partial(self._prediction_cell, index)))
            if target.is_class and not compiled.is_perceptron_or_adaline:
                is_probability = target.units > 1 and target.activation == "softmax"
                title = tr("Probability") if is_probability else tr("Output")
                content = partial(self._output_cell, index)
                columns.append(ExampleColumn(title, self._number_sample, content))
        return columns

    def _loss_columns(self) -> list[ExampleColumn]:
        if self._compiled.is_perceptron_or_adaline:
            return []
        has_number = not all(target.is_class for target in self._compiled.targets)
        title = tr("Loss, on scaled values") if self._data.scale and has_number else tr("Loss")
        return [ExampleColumn(title, self._number_sample, self._loss_cell)]

    def _sequence_cell(self, row: int) -> CellContent:
        """Return the answers at all of a sequence's positions, with spaces between them."""
        if self._is_sealed(row):
            return _sealed_cell()
        compiled = self._compiled
        # A sequence's last input is its length.
        length = int(compiled.inputs[compiled.examples.places[row], -1])
        example = row % _BLOCK_ROWS
        texts = []
        for prediction in self._predictions(row)[: length * len(compiled.targets)]:
            if prediction.classes is None:
                texts.append(show(prediction.outputs[0, example], 2))
            else:
                texts.append(prediction.target.classes[prediction.classes[example]])
        return CellContent(" ".join(texts), verbatim=True)

    def _prediction_cell(self, target_index: int, row: int) -> CellContent:
        """Return the predicted number, or the predicted class with a tick or a cross."""
        if self._is_sealed(row):
            return _sealed_cell()
        compiled = self._compiled
        if not self._kind.has_prediction(compiled, row):
            return CellContent()
        prediction = self._predictions(row)[target_index]
        if prediction.classes is None:
            return self._output_of(prediction, row)
        chosen = prediction.classes[row % _BLOCK_ROWS]
        # Class −1 is no class at all, from a dead zone.
        name = prediction.target.classes[chosen] if chosen >= 0 else "0"
        if not self._has_target(row):
            return CellContent(name, verbatim=True)
        wanted = floats(compiled.target_values[compiled.examples.places[row], :, None])
        if chosen == true_classes(compiled.architecture.heads[target_index], wanted)[0]:
            return CellContent(f"{name} ✓", ink=theme.colours.good)
        return CellContent(f"{name} ✗", ink=theme.colours.negative)

    def _output_cell(self, target_index: int, row: int) -> CellContent:
        if not self._has_answer(row):
            return CellContent()
        return self._output_of(self._predictions(row)[target_index], row)

    def _output_of(self, prediction: Prediction, row: int) -> CellContent:
        """Return the probability of the chosen class, or else the largest of a target's outputs."""
        example = row % _BLOCK_ROWS
        outputs = prediction.outputs[:, example]
        value = outputs.max()
        if prediction.target.activation != "softmax":
            return CellContent(self._formatter.show(value, 10), (value,))
        if prediction.classes is not None:
            # With a threshold, the class that is chosen need not be the likeliest.
            value = outputs[int(prediction.classes[example])]
        return CellContent(show_percent(value), (value,))

    def _loss_cell(self, row: int) -> CellContent:
        if not (self._has_answer(row) and self._has_target(row)):
            return CellContent()
        loss = self._block_outputs(row // _BLOCK_ROWS).losses[:, row % _BLOCK_ROWS].sum()
        return CellContent(self._formatter.show(loss, 10), (loss,))

    def _predictions(self, row: int) -> list[Prediction]:
        """Return each target's predictions for the whole block that holds this row."""
        return predictions(self._compiled, self._block_outputs(row // _BLOCK_ROWS))

    def _evaluate_block(self, block: int) -> NetworkOutputs:
        compiled = self._compiled
        places = compiled.examples.places[block * _BLOCK_ROWS : (block + 1) * _BLOCK_ROWS]
        return answer(
            compiled.architecture,
            self._snapshot.weights,
            compiled.inputs[places],
            compiled.target_values[places],
        )

    def _is_sealed(self, row: int) -> bool:
        return is_sealed(self._session, self._compiled, row)

    def _has_answer(self, row: int) -> bool:
        return not self._is_sealed(row) and self._kind.has_prediction(self._compiled, row)

    def _has_target(self, row: int) -> bool:
        return bool(self._compiled.examples.sets[row] != UNUSED)


def _sealed_cell() -> CellContent:
    return CellContent(tr("sealed"), ink=theme.colours.faint)
