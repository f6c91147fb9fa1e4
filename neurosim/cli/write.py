"""`neurosim write`: print the text with which a saved language model continues a start."""

from argparse import ArgumentParser, Namespace

from neurosim.api import opening
from neurosim.api.model import Model
from neurosim.lab.inspection import text_generation
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help=tr("a saved project"))
    parser.add_argument("--start", metavar="TEXT", default="", help=tr("the text to go on from"))
    parser.add_argument("--length", metavar="N", default="200", help=tr("how many tokens to write"))
    parser.add_argument(
        "--temperature",
        metavar="T",
        default=str(text_generation.USUAL_TEMPERATURE),
        help=tr("how freely it picks; at 0 it takes the likeliest token"),
    )
    parser.add_argument("--seed", metavar="S", default="0", help=tr("the seed of its picks"))


def run(arguments: Namespace) -> int:
    model = Model(OpenProject.of(opening.load_project(arguments.project)))
    print(model.write(arguments.start, arguments.length, arguments.temperature, arguments.seed))
    return 0
