"""A run's steps and weights as plain lists and dicts, the same in every language."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neurosim.api import console
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.trace import Trace, trace_of


def listed(array: Array) -> Any:
    """Return an array as nested lists for JSON, with no −0."""
    return (floats(np.asarray(array)) + 0.0).tolist()


def layer_weights(spec: LayerSpec, matrix: Array) -> dict[str, Any]:
    """Return a layer's weights and biases as a project file holds them."""
    if not spec.rows:
        return {}
    biases = {"biases": listed(matrix[-1])} if spec.has_bias else {}
    return {"weights": listed(spec.to_file(matrix[: spec.bias_row])), **biases}


def stepped(open_project: OpenProject) -> int:
    """Train the run as far as its step table goes, and return the number of examples in that."""
    epochs = open_project.project.training.epochs
    run = open_project.run
    console.train(run, epochs)
    return min(run.step, epochs * run.compiled.training_count)


def records(run: Run, step: int) -> Iterator[dict[str, Any]]:
    """Yield the record that `steps --json` prints for each of the first `step` examples."""
    compiled = run.compiled
    architecture = compiled.architecture
    for example in range(step):
        trace = trace_of(run, compiled.updates_at(example))
        assert trace.target is not None
        epoch, seen = divmod(example, compiled.training_count)
        column = seen % compiled.batch
        matrices = architecture.matrices(trace.weights_after(column))
        yield {
            "epoch": epoch + 1,
            "step": seen + 1,
            "inputs": _by_position(
                trace.layers[0].input[:-1, column], architecture.sequence_length
            ),
            "targets": _by_position(trace.target[:, column], architecture.heads[0].positions),
            "loss": float(trace.loss(column)),
            "layers": [
                _layer_record(spec, index, trace, column) | layer_weights(spec, matrices[index])
                for index, spec in enumerate(architecture.specs)
            ],
        }


def _layer_record(spec: LayerSpec, index: int, trace: Trace, column: int) -> dict[str, Any]:
    """Return one layer's numbers for the example in this column of the batch."""
    layer = trace.layers[index]
    record = {
        "sums": _in_output_shape(spec, layer.sum, trace, column),
        "outputs": _in_output_shape(spec, layer.passed, trace, column),
        "deltas": _in_output_shape(spec, trace.delta(index), trace, column),
    }
    if isinstance(spec, AttentionSpec):
        record["attention"] = listed(trace.attention(index, column))
    return record


def _by_position(values: Array, positions: int) -> Any:
    """Return one example's values as a flat list. A sequence's go position by position."""
    return listed(values.reshape(-1, positions or 1).T.ravel())


def _in_output_shape(spec: LayerSpec, values: Array, trace: Trace, column: int) -> Any:
    """Return one example's values in the shape of the layer's output, with 0 for any padding."""
    example = np.array(values[:, column]).reshape(spec.output_shape)
    if spec.outputs_sequence:
        example[:, trace.lengths[column] :] = 0
        example = example.T
    return listed(example)
