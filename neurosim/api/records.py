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
    """An array for JSON, with no −0."""
    return (floats(np.asarray(array)) + 0.0).tolist()


def layer_weights(spec: LayerSpec, matrix: Array) -> dict[str, Any]:
    """As a project file has them."""
    if not spec.rows:
        return {}
    biases = {"biases": listed(matrix[-1])} if spec.has_bias else {}
    return {"weights": listed(spec.to_file(matrix[: spec.bias_row])), **biases}


def stepped(open_project: OpenProject) -> int:
    """Train the run as far as its table goes. Returns the number of examples in that."""
    epochs, live = open_project.project.training.epochs, open_project.run
    console.train(live, epochs)
    return min(live.step, epochs * live.compiled.training_count)


def records(live: Run, step: int) -> Iterator[dict[str, Any]]:
    compiled = live.compiled
    for example in range(step):
        trace = trace_of(live, compiled.updates_at(example))
        assert trace.target is not None
        epoch, seen = divmod(example, compiled.training_count)
        column = seen % compiled.batch
        matrices = compiled.architecture.matrices(trace.weights_after(column))
        yield {
            "epoch": epoch + 1,
            "step": seen + 1,
            "inputs": _flat(
                trace.layers[0].input[:-1, column], compiled.architecture.sequence_length
            ),
            "targets": _flat(trace.target[:, column], compiled.architecture.heads[0].positions),
            "loss": float(trace.loss(column)),
            "layers": [
                {
                    "sums": _shaped(spec, layer.sum, trace, column),
                    "outputs": _shaped(spec, layer.passed, trace, column),
                    "deltas": _shaped(spec, trace.delta(index), trace, column),
                    **_shares(spec, index, trace, column),
                    **layer_weights(spec, matrices[index]),
                }
                for index, (spec, layer) in enumerate(
                    zip(compiled.architecture.specs, trace.layers, strict=True)
                )
            ],
        }


def _flat(values: Array, positions: int) -> Any:
    """A sequence's go position by position."""
    return listed(values.reshape(-1, positions or 1).T.ravel())


def _shaped(spec: LayerSpec, values: Array, trace: Trace, column: int) -> Any:
    """In the shape that the layer gives. Padding has zeros."""
    own = np.array(values[:, column]).reshape(spec.output_shape)
    if spec.outputs_sequence:
        own[:, trace.lengths[column] :] = 0
        own = own.T
    return listed(own)


def _shares(spec: LayerSpec, layer: int, trace: Trace, column: int) -> dict[str, Any]:
    if not isinstance(spec, AttentionSpec):
        return {}
    return {"attention": listed(trace.attention(layer, column))}
