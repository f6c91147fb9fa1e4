"""FILE, and the flags that override its project or shape a new one."""

from argparse import ArgumentParser

from neurosim.data.choices import FLAGS
from neurosim.language import tr
from neurosim.project.settings.catalogue import FLAG_SETTINGS


def declare_reading(parser: ArgumentParser) -> None:
    for flag in FLAGS:
        parser.add_argument(flag.name, action="append", metavar=flag.value, help=tr(flag.help))


def declare_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help=tr("a project, a data file, or a folder or zip of pictures")
    )
    for name, setting in FLAG_SETTINGS.items():
        parser.add_argument(
            f"--{name}", metavar=setting.value_type.placeholder, help=tr(setting.help)
        )
    parser.add_argument("--title", metavar="TEXT", help=tr("the title of the project"))
    declare_reading(parser)
    parser.add_argument(
        "--text",
        choices=("letters", "words"),
        help=tr("FILE is plain text: learn its next letter or word"),
    )
    parser.add_argument(
        "--list", choices=("yes", "no"), help=tr("whether the text is a list, with an item a line")
    )
    parser.add_argument("--pixels", metavar="N", help=tr("the side of the pictures, in pixels"))
    parser.add_argument(
        "--colour", choices=("yes", "no"), help=tr("whether the pictures are in colour or grey")
    )
    parser.add_argument(
        "--classes-like",
        metavar="NAME",
        help=tr("one of the classes, if the pictures can be sorted in several ways"),
    )
