"""A run's steps and weights as plain lists and dicts, the same in every language."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neurosim.api import console
from neurosim.engine.layers import Plan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.pencil import Array, floats
from neurosim.lab.bench import Bench
from neurosim.lab.run import Run
from neurosim.lab.trace import Trace, trace_of


def listed(array: Array) -> Any:
    """An array for JSON, with no −0."""
    return (floats(np.asarray(array)) + 0.0).tolist()


def layer_weights(plan: Plan, matrix: Array) -> dict[str, Any]:
    """As a project file has them."""
    if not plan.rows:
        return {}
    biases = {"biases": listed(matrix[-1])} if plan.has_bias else {}
    return {"weights": listed(plan.written(matrix[: plan.bias])), **biases}


def stepped(bench: Bench) -> int:
    """Train the run as far as its table goes. Returns the number of examples in that."""
    epochs, live = bench.project.training.epochs, bench.run
    console.train(live, epochs)
    return min(live.step, epochs * live.problem.count)


def records(live: Run, step: int) -> Iterator[dict[str, Any]]:
    problem = live.problem
    for example in range(step):
        trace = trace_of(live, problem.updates_at(example))
        assert trace.target is not None
        epoch, seen = divmod(example, problem.count)
        column = seen % problem.batch
        matrices = problem.shape.matrices(trace.weights_after(column))
        yield {
            "epoch": epoch + 1,
            "step": seen + 1,
            "inputs": _flat(trace.layers[0].input[:-1, column], problem.shape.length),
            "targets": _flat(trace.target[:, column], problem.shape.heads[0].positions),
            "loss": float(trace.loss(column)),
            "layers": [
                {
                    "sums": _shaped(plan, layer.sum, trace, column),
                    "outputs": _shaped(plan, layer.passed, trace, column),
                    "deltas": _shaped(plan, trace.delta(index), trace, column),
                    **_shares(plan, index, trace, column),
                    **layer_weights(plan, matrices[index]),
                }
                for index, (plan, layer) in enumerate(
                    zip(problem.shape.plans, trace.layers, strict=True)
                )
            ],
        }


def _flat(values: Array, positions: int) -> Any:
    """A sequence's go position by position."""
    return listed(values.reshape(-1, positions or 1).T.ravel())


def _shaped(plan: Plan, values: Array, trace: Trace, column: int) -> Any:
    """In the shape that the layer gives. Padding has zeros."""
    own = np.array(values[:, column]).reshape(plan.gives)
    if plan.gives_sequence:
        own[:, trace.lengths[column] :] = 0
    return listed(own.T if plan.gives_sequence else own)


def _shares(plan: Plan, layer: int, trace: Trace, column: int) -> dict[str, Any]:
    if not isinstance(plan, AttentionPlan):
        return {}
    return {"attention": listed(trace.attention(layer, column))}
