"""`neurosim write`: a saved language model goes on from a start."""

from argparse import ArgumentParser, Namespace

from neurosim.cli import opening
from neurosim.engine.settings import Training
from neurosim.lab import writer
from neurosim.lab.bench import Bench
from neurosim.language import InputError, read_number, read_whole, show_count, tr
from neurosim.project.complaints import checked


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help=tr("a saved project"))
    parser.add_argument("--start", metavar="TEXT", default="", help=tr("the text to go on from"))
    parser.add_argument("--length", metavar="N", default="200", help=tr("how many tokens to write"))
    parser.add_argument(
        "--temperature",
        metavar="T",
        default=str(writer.USUAL_TEMPERATURE),
        help=tr("how freely it picks; at 0 it takes the likeliest token"),
    )
    parser.add_argument("--seed", metavar="S", default="0", help=tr("the seed of its picks"))


def run(arguments: Namespace) -> int:
    with opening.blaming("length"):
        if not 0 <= (length := read_whole(arguments.length)) <= writer.MOST_WRITTEN:
            limit = f"≥ 0, ≤ {show_count(writer.MOST_WRITTEN)}"
            raise InputError(tr("It must be {limit}.", limit=limit))
    with opening.blaming("temperature"):
        if (temperature := read_number(arguments.temperature)) < 0:
            raise InputError(tr("It must be {limit}.", limit="≥ 0"))
    with opening.blaming("seed"):
        seed = checked(Training, "seed", read_whole(arguments.seed))
    bench = Bench.of(opening.load_project(arguments.project))
    model = writer.Writer(bench.run.problem, bench.run.weights(bench.position.step))
    with opening.blaming("start"):
        start = model.read(arguments.start)
    print("".join(model.spelled(model.write(start, length, temperature, seed))))
    return 0
