"""FILE, and the flags that override its project or shape a new one."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from neurosim.cli.output import tell
from neurosim.data.reading import FLAGS, Choices, Reading, read_data
from neurosim.data.reading.choices import column_at
from neurosim.engine.optimizers import OPTIMIZERS
from neurosim.engine.settings import ActivationName, Rule, Training
from neurosim.lab.bench import Bench
from neurosim.lab.stages import Position
from neurosim.language import InputError, later, read_number, read_whole, tr
from neurosim.project import edits, files
from neurosim.project.complaints import complaint
from neurosim.project.defaults import project_for
from neurosim.project.document import MOST_LAYERS, MOST_UNITS, Project
from neurosim.project.problem import width


class Override(NamedTuple):
    value: str
    help: str
    apply: Callable[[Project, str], Project]


def _one_of(text: str, names: Any) -> Any:
    if text.lower() not in names:
        raise InputError(tr("It must be one of: {values}.", values=", ".join(names)))
    return text.lower()


def _training(key: str, read: Callable[[str], object]) -> Callable[[Project, str], Project]:
    def apply(project: Project, text: str) -> Project:
        try:
            checked = msgspec.convert({key: read(text)}, Training)
        except msgspec.ValidationError as error:
            raise InputError(complaint(str(error)).partition(": ")[2]) from error
        return edits.setting(project, "training", **{key: getattr(checked, key)})

    return apply


def _hidden(project: Project, text: str) -> Project:
    parts = [] if text.strip() == "0" else text.strip().split("-")
    if len(parts) >= MOST_LAYERS or not all(
        re.fullmatch("[0-9]{1,4}", part) and 0 < int(part) <= MOST_UNITS for part in parts
    ):
        raise InputError(tr("Give each hidden layer's units, such as 8-8, or 0 for none."))
    *hidden, _ = project.network.layers
    widths = [int(part) for part in parts]
    if widths == [width(layer) for layer in hidden]:
        return project
    activation: Any = hidden[0].activation if hidden else "tanh"
    return edits.set_hidden(project, widths, activation)


def _activation(project: Project, text: str) -> Project:
    name = _one_of(text, get_args(ActivationName))
    for index in range(max(len(project.network.layers) - 1, 1)):
        project = edits.set_activation(project, index, name)
    return project


def _dropout(project: Project, text: str) -> Project:
    if not 0 <= (share := read_number(text)) < 1:
        raise InputError(tr("It must be {limit}.", limit="≥ 0, < 1"))
    if share and len(project.network.layers) == 1:
        raise InputError(tr("Dropout needs a hidden layer."))
    return edits.set_dropout(project, share)


def _split(project: Project, text: str) -> Project:
    shares = [read_number(part) for part in re.split("[,;/]", text)]
    if len(shares) not in (2, 3) or min(shares) < 0:
        raise InputError(tr("Give the shares for training, validation and test, such as 60,20,20."))
    split = (*shares, 0)[:3]
    return project if split == project.data.split else edits.set_split(project, split=split)


# They are applied in this order.
OVERRIDES = {
    "split": Override("60,20,20", later("per cent for training, validation and test"), _split),
    "rule": Override(
        "|".join(get_args(Rule)),
        later("the learning rule"),
        lambda project, text: edits.set_rule(project, _one_of(text, get_args(Rule))),
    ),
    "hidden": Override("8-8", later("the units of each hidden layer; 0 for none"), _hidden),
    "activation": Override(
        "NAME", later("the hidden layers' activation, or a single layer's"), _activation
    ),
    "optimizer": Override(
        "|".join(OPTIMIZERS),
        later("the optimizer"),
        _training("optimizer", lambda text: _one_of(text, OPTIMIZERS)),
    ),
    "rate": Override("X", later("the learning rate"), _training("rate", read_number)),
    "batch": Override("N", later("examples in a batch"), _training("batch", read_whole)),
    "epochs": Override("N", later("stop after this many epochs"), _training("epochs", read_whole)),
    "l1": Override("X", later("the L1 penalty"), _training("l1", read_number)),
    "l2": Override("X", later("the L2 penalty"), _training("l2", read_number)),
    "dropout": Override("X", later("the share of hidden outputs dropped"), _dropout),
    "patience": Override(
        "N",
        later("stop early after this many epochs without a better validation loss"),
        _training("patience", lambda text: read_whole(text) or None),
    ),
    "seed": Override("N", later("the seed of all random choices"), _training("seed", read_whole)),
}


def declare_reading(parser: ArgumentParser) -> None:
    for flag in FLAGS:
        parser.add_argument(flag.name, action="append", metavar=flag.value, help=tr(flag.help))


def declare_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=tr("a project or a data file"))
    for name, override in OVERRIDES.items():
        parser.add_argument(f"--{name}", metavar=override.value, help=tr(override.help))
    declare_reading(parser)


def choices_of(arguments: Namespace) -> Choices:
    choices = Choices()
    for flag in FLAGS:
        for text in getattr(arguments, flag.name[2:]) or ():
            choices = flag.apply(choices, text)
    return choices


def read_file(arguments: Namespace) -> Reading:
    return read_data(arguments.file, choices_of(arguments))


def open_bench(arguments: Namespace) -> Bench:
    """FILE with the flags applied. A saved run goes on unless a flag changes what it is."""
    if files.is_project(arguments.file):
        bench = Bench.of(files.load(arguments.file))
        bench = bench._replace(position=Position(bench.run.step))
        bench = bench.edited(partial(_with_columns, choices=choices_of(arguments)))
        return bench.edited(partial(_with_flags, arguments=arguments))
    reading = read_file(arguments)
    tell(reading.notes)
    data = reading.data
    if arguments.seed is not None:
        data = replace(data, seed=abs(read_whole(arguments.seed)) % 2**53)
    title = os.path.splitext(os.path.basename(arguments.file))[0]
    return Bench.of(_with_flags(project_for(data, title), arguments))


def override(project: Project, name: str, text: str) -> Project:
    try:
        return OVERRIDES[name].apply(project, text)
    except InputError as error:
        raise InputError(f"--{name}: {error}") from error


def _with_flags(project: Project, arguments: Namespace) -> Project:
    for name in OVERRIDES:
        if (text := getattr(arguments, name)) is not None:
            project = override(project, name, text)
    return project


def _with_columns(project: Project, choices: Choices) -> Project:
    data = project.data

    def name(column: str) -> str:
        return data.columns[column_at(column, data.columns)]

    roles = {name(column): role for column, role in choices.roles.items()}
    kinds = {name(column): kind for column, kind in choices.kinds.items()}
    targets = tuple(dict.fromkeys(map(name, choices.targets))) or data.targets
    ignored = dict.fromkeys(data.ignored, "ignored") | roles
    categories = dict.fromkeys(data.categories, "category") | kinds
    changed = replace(
        data,
        targets=targets,
        ignored=tuple(c for c, role in ignored.items() if role == "ignored" and c not in targets),
        categories=tuple(c for c, kind in categories.items() if kind == "category"),
    )
    return project if changed == data else edits.set_data(project, changed)
