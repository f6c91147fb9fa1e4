"""Opening FILE with its flags, whether those were typed or given as keywords."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from neurosim.api.console import per_cent, tell
from neurosim.data.base import Data
from neurosim.data.choices import AUTOMATIC, FLAGS, PAST, ImportChoices, column_at
from neurosim.data.editing.changing_kind import with_sentences
from neurosim.data.importing.columns.renamed_targets import without_renamed_targets
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_whole, tr
from neurosim.project.editing import edits
from neurosim.project.files import project_file
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import FLAG_SETTINGS, apply_flag
from neurosim.project.settings.data_setters import set_tokens

if TYPE_CHECKING:
    from neurosim.data.importing import ImportedTable


def choices_of(arguments: Namespace) -> ImportChoices:
    choices = ImportChoices()
    for flag in FLAGS:
        for text in getattr(arguments, flag.name[2:]) or ():
            choices = flag.apply(choices, text)
    with blaming("past"):
        past = getattr(arguments, "past", None)
        return choices if past is None else PAST.apply(choices, past)


def read_file(arguments: Namespace) -> "ImportedTable":
    from neurosim.data.importing import read_data

    _check_no_look(arguments)
    if arguments.list:
        raise InputError(tr("--list goes with --text."))
    return read_data(arguments.file, choices_of(arguments))


def is_text(arguments: Namespace) -> bool:
    """Say whether FILE is a text to learn: by --text, or by being prose with no column chosen."""
    from neurosim.data.importing.formats.loading import is_plain_text

    return bool(arguments.text) or (
        choices_of(arguments) == AUTOMATIC and is_plain_text(arguments.file)
    )


def read_text(arguments: Namespace) -> tuple[Data, Sequence[str]]:
    from neurosim.data import text
    from neurosim.data.importing.formats.loading import load_plain
    from neurosim.data.text.prose import main_text

    _check_no_look(arguments)
    if choices_of(arguments) != AUTOMATIC:
        raise InputError(tr("A text has no columns to choose."))
    is_list = arguments.list == "yes" if arguments.list else None
    body, notes = main_text(load_plain(arguments.file))
    data = text.from_text(body, arguments.text or "letters", is_list)
    return data, [*notes, text.described(data)]


def read_pictures(arguments: Namespace) -> tuple[Data, Sequence[str]]:
    """A folder or a zip of them, and its notes."""
    from neurosim.data.photos import rows

    if choices_of(arguments) not in (ImportChoices(), ImportChoices(targets=(rows.TARGET,))):
        raise InputError(tr("Pictures have no columns to choose: their folders are the classes."))
    with blaming("pixels"):
        side = rows.checked_side(read_whole(arguments.pixels or str(rows.USUAL_SIDE)))
    look = rows.PhotoFormat(side, arguments.colour == "yes" if arguments.colour else None)
    with per_cent() as progress:
        return rows.read_photos(arguments.file, look, progress, arguments.classes_like)


def _check_no_look(arguments: Namespace) -> None:
    if arguments.pixels or arguments.colour or arguments.classes_like:
        raise InputError(
            tr("--pixels, --colour and --classes-like are for a folder or a zip of pictures.")
        )


def is_project(file: str) -> bool:
    """A project's file or a lesson's name, rather than a data file."""
    return project_file.is_project(file) or bool(_lesson_path(file))


def load_project(file: str) -> Project:
    if path := _lesson_path(file):
        from neurosim.teaching.lessons.lesson_pages import first_scene

        return first_scene(project_file.load(path))
    project = project_file.load(file)
    if project.lesson:
        from neurosim.teaching.homework.assignments import check_not_homework

        check_not_homework(project)
    return project


def load_original(file: str) -> Project:
    """A teacher's lesson, whole."""
    project = project_file.load(_lesson_path(file) or file)
    if not project.lesson or project.lesson.homework:
        raise InputError(tr("“{name}” is not a teacher's original lesson.", name=file))
    return project


def _lesson_path(file: str) -> str:
    # A folder of worksheets may well have its lesson's name, but it has no subfolders.
    if os.path.isfile(file) or next(os.walk(file), ("", [], []))[1]:
        return ""
    from neurosim.teaching.lessons import course

    return course.paths().get(course.find(file), "")


def open_bench(arguments: Namespace, from_start: bool = False) -> OpenProject:
    """FILE with the flags applied. A saved run goes on unless a flag changes what it is.

    With `from_start`, a flag such as --rate holds for the whole run, and not just from its end.
    """
    if is_project(arguments.file):
        return with_flags(OpenProject.of(load_project(arguments.file)), arguments, from_start)
    from neurosim.data.photos.listing import holds_photos, title_of

    if holds_photos(arguments.file):
        data, notes = read_pictures(arguments)
    elif is_text(arguments):
        data, notes = read_text(arguments)
    else:
        data, _, notes, *_ = read_file(arguments)
    tell(notes)
    return fresh_bench(data, title_of(arguments.file), arguments)


def with_flags(
    open_project: OpenProject, arguments: Namespace, from_start: bool, is_fresh: bool = False
) -> OpenProject:
    """If it `is_fresh`, its schedule is yet to be planned, and follows the epochs."""
    _check_no_look(arguments)
    edited = open_project.at(Position(open_project.run.step))
    edited = edited.edited(partial(_with_columns, choices=choices_of(arguments)))
    edited = edited.edited(partial(_with_tokens, arguments=arguments))
    edited = edited.edited(partial(_with_flags, arguments=arguments, is_fresh=is_fresh))
    if edited.run is open_project.run:
        return edited.at(open_project.position)
    return edited.reset() if from_start else edited


def fresh_bench(
    data: Data, title: str, arguments: Namespace, choices: ImportChoices = AUTOMATIC
) -> OpenProject:
    """The usual project for this data, with the flags; and any choices not yet made on reading."""
    from neurosim.project.presets.defaults import project_for

    if arguments.seed is not None:
        with blaming("seed"):
            data = replace(data, seed=checked(Data, "seed", read_whole(arguments.seed)))
    sizes = (
        (arguments.hidden,) if data.text else (arguments.hidden, arguments.layers, arguments.width)
    )
    is_dense = any(size is not None for size in sizes) and not (data.sequence and arguments.model)
    usual = project_for(data, title, "dense" if is_dense else None)
    usual = usual if choices == AUTOMATIC else _with_columns(usual, choices)
    return OpenProject.of(_with_flags(usual, arguments, is_fresh=True))


@contextmanager
def blaming(flag: str) -> Iterator[None]:
    """Put the flag's name before the message of any bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"--{flag}: {error}") from error


def _with_flags(project: Project, arguments: Namespace, is_fresh: bool = False) -> Project:
    for name in FLAG_SETTINGS:
        if (text := getattr(arguments, name.replace("-", "_"))) is not None:
            with blaming(name):
                project = apply_flag(project, name, text, is_fresh)
    if arguments.rule and project.training.rule != arguments.rule.lower():
        cause = tr("A perceptron or an ADALINE is a single layer with a step or a sign.")
        raise InputError(f"--rule: {cause}")
    return project if arguments.title is None else replace(project, title=arguments.title)


def _with_tokens(project: Project, arguments: Namespace) -> Project:
    if not (arguments.text or arguments.list):
        return project
    is_list = arguments.list == "yes" if arguments.list else None
    return set_tokens(project, arguments.text, is_list)


def _with_columns(project: Project, choices: ImportChoices) -> Project:
    data = project.data

    def name(column: str) -> str:
        return data.columns[column_at(column, data.columns)]

    roles = {name(column): role for column, role in choices.roles.items()}
    kinds = {name(column): kind for column, kind in choices.kinds.items()}
    targets = tuple(dict.fromkeys(map(name, choices.targets))) or data.targets
    ignored = dict.fromkeys(data.ignored, "ignored") | roles
    categories = dict.fromkeys(data.categories, "category") | kinds
    autoencode = data.autoencode and not choices.targets
    changed = replace(
        data,
        targets=tuple(c for c in targets if ignored.get(c) != "ignored") if autoencode else targets,
        autoencode=autoencode,
        ignored=tuple(
            c
            for c, role in ignored.items()
            if role == "ignored" and (autoencode or c not in targets)
        ),
        categories=tuple(c for c, kind in categories.items() if kind == "category"),
    )
    changed = with_sentences(changed, kinds)
    if changed.targets != data.targets:
        changed = without_renamed_targets(changed, kept=roles)
    if changed == data:
        return project
    from neurosim.data.editing.cells import with_copies_together

    return edits.set_data(project, with_copies_together(changed))
