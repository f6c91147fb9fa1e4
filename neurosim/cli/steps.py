"""`neurosim steps`: the step table, from the start of the run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from neurosim.cli import opening, output
from neurosim.engine.layers import Plan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.pencil import Array
from neurosim.lab.run import Run
from neurosim.lab.trace import Trace, trace_of
from neurosim.lab.verdicts import verdict_text
from neurosim.teaching.conventions import conventions_of
from neurosim.teaching.steps import StepTable

# The columns are as wide as these first rows need, so that a long table can be streamed.
_MEASURED_ROWS = 500


def declare(parser: ArgumentParser) -> None:
    opening.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    bench = opening.open_bench(arguments, from_start=True)
    epochs, live = bench.project.training.epochs, bench.run
    output.train(live, epochs)
    step = min(live.step, epochs * live.problem.count)
    if arguments.json:
        print("[", end="")
        for number, record in enumerate(records(live, step)):
            print(",\n" if number else "", output.as_json(record), sep="", end="")
        print("]")
    else:
        table = StepTable(live, bench.project.notation)
        print(" · ".join(conventions_of(live, table.book, step)))
        for line in lines(table, step):
            print(line)
        if live.verdict != "diverged" and step == live.step and live.verdict:
            print(verdict_text(live))
    return output.exit_status(live) if step == live.step else 0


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
                    **output.layer_weights(plan, matrices[index]),
                }
                for index, (plan, layer) in enumerate(
                    zip(problem.shape.plans, trace.layers, strict=True)
                )
            ],
        }


def _flat(values: Array, positions: int) -> Any:
    """A sequence's go position by position."""
    return output.listed(values.reshape(-1, positions or 1).T.ravel())


def _shaped(plan: Plan, values: Array, trace: Trace, column: int) -> Any:
    """In the shape that the layer gives. Padding has zeros."""
    own = np.array(values[:, column]).reshape(plan.gives)
    if plan.gives_sequence:
        own[:, trace.lengths[column] :] = 0
    return output.listed(own.T if plan.gives_sequence else own)


def _shares(plan: Plan, layer: int, trace: Trace, column: int) -> dict[str, Any]:
    if not isinstance(plan, AttentionPlan):
        return {}
    return {"attention": output.listed(trace.attention(layer, column))}


def lines(table: StepTable, step: int) -> Iterator[str]:
    rows, titles = table.rows(step), [column.title for column in table.columns]
    first = list(islice(rows, _MEASURED_ROWS))
    texts = [titles, *([cell.text for cell in row.cells] for row in first if row.cells)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in chain(first, rows):
        if row.cells:
            yield from output.aligned([[cell.text for cell in row.cells]], widths)
        else:
            heading = " · ".join(filter(None, (row.title, row.detail)))
            yield from ("", heading, *output.aligned([titles], widths))
