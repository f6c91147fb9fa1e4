"""`neurosim steps`: the step table, from the start of the run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from neurosim.cli import opening, output
from neurosim.lab.run import Run
from neurosim.lab.trace import trace_of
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
            "inputs": output.listed(trace.layers[0].input[:-1, column]),
            "targets": output.listed(trace.target[:, column]),
            "loss": float(trace.loss(column)),
            "layers": [
                {
                    "sums": output.listed(layer.sum[:, column].reshape(plan.gives)),
                    "outputs": output.listed(layer.passed[:, column].reshape(plan.gives)),
                    "deltas": output.listed(trace.delta(index)[:, column].reshape(plan.gives)),
                    **output.layer_weights(plan, matrices[index]),
                }
                for index, (plan, layer) in enumerate(
                    zip(problem.shape.plans, trace.layers, strict=True)
                )
            ],
        }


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
