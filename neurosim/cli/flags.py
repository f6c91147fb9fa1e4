"""The flags that say how FILE is opened, which several commands share, and their options."""

from argparse import ArgumentParser, Namespace

from neurosim.api.options import (
    TOKEN_KINDS,
    OpenOptions,
    PhotoOptions,
    TextOptions,
    read_import_choices,
    read_yes_or_no,
)
from neurosim.data.choices import FLAGS, ImportChoices
from neurosim.language import tr
from neurosim.project.settings.catalogue import FLAG_SETTINGS


def declare_reading(parser: ArgumentParser) -> None:
    """Add the flags that say how a table is read."""
    for flag in FLAGS:
        parser.add_argument(flag.name, action="append", metavar=flag.value, help=tr(flag.help))


def declare_file(parser: ArgumentParser) -> None:
    """Add FILE, and every flag that says how it is opened."""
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
        "--text", choices=TOKEN_KINDS, help=tr("FILE is plain text: learn its next letter or word")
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


def import_choices(arguments: Namespace, past: str | None = None) -> ImportChoices:
    """Return the choices that were made with the flags of `declare_reading`."""
    names = (flag.name.removeprefix("--") for flag in FLAGS)
    return read_import_choices({name: getattr(arguments, name) or () for name in names}, past)


def open_options(arguments: Namespace) -> OpenOptions:
    """Return the options that were given with the flags of `declare_file`."""
    texts = {flag: getattr(arguments, flag.replace("-", "_")) for flag in FLAG_SETTINGS}
    return OpenOptions(
        settings={flag: text for flag, text in texts.items() if text is not None},
        title=arguments.title,
        # --past is one of the FLAG_SETTINGS, but it also changes how a series is read.
        choices=import_choices(arguments, past=texts["past"]),
        text=TextOptions(tokens=arguments.text, is_list=read_yes_or_no(arguments.list)),
        photos=PhotoOptions(
            pixels=arguments.pixels,
            is_colour=read_yes_or_no(arguments.colour),
            classes_like=arguments.classes_like,
        ),
    )
