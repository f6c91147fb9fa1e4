"""Opening a project, a lesson or a data file, and applying the caller's options to it."""

import os
from functools import partial

from msgspec.structs import replace

from neurosim.api import console
from neurosim.api.options import OpenOptions, TextOptions, errors_of_flag
from neurosim.api.reading import check_no_photo_options, read_data_file
from neurosim.data.base import Data
from neurosim.data.choices import AUTOMATIC, ImportChoices, column_at
from neurosim.data.kinds.changing import with_sentences
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_whole, tr
from neurosim.project.editing import edits
from neurosim.project.files import project_file
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import FLAG_SETTINGS, apply_flag
from neurosim.project.settings.kinds.text import set_tokens


def open_file(file: str, options: OpenOptions, from_start: bool = False) -> OpenProject:
    """Open a project, a lesson or a data file. A saved run goes on unless an option rules it out.

    With `from_start`, a setting such as the rate holds for the whole run, not just from its end.
    """
    if is_project(file):
        return with_options(OpenProject.of(load_project(file)), options, from_start)
    from neurosim.data.photos.listing import title_of

    data_file = read_data_file(file, options)
    console.print_notes(data_file.notes)
    return new_project(data_file.data, title_of(file), options)


def is_project(file: str) -> bool:
    """Return whether this is a project's file or a lesson's name, rather than a data file."""
    return project_file.is_project(file) or bool(_lesson_path(file))


def load_project(file: str) -> Project:
    """Return the project in a file, or the first scene of the lesson with this name."""
    if path := _lesson_path(file):
        from neurosim.teaching.lessons.lesson_pages import first_scene

        return first_scene(project_file.load(path))
    project = project_file.load(file)
    if project.lesson:
        from neurosim.teaching.homework.assignments import check_not_homework

        check_not_homework(project)
    return project


def load_original(file: str) -> Project:
    """Return a teacher's whole lesson, from a file or by its name."""
    project = project_file.load(_lesson_path(file) or file)
    if not project.lesson or project.lesson.homework:
        raise InputError(tr("“{name}” is not a teacher's original lesson.", name=file))
    return project


def _lesson_path(name: str) -> str:
    """Return the file of the lesson with this name, or "" if the name means something else."""
    # A folder of worksheets may well have its lesson's name. Unlike photos, it has no subfolders.
    _, subfolders, _ = next(os.walk(name), ("", [], []))
    if os.path.isfile(name) or subfolders:
        return ""
    from neurosim.teaching.lessons import course

    return course.paths().get(course.find(name), "")


def with_options(
    open_project: OpenProject, options: OpenOptions, from_start: bool, is_fresh: bool = False
) -> OpenProject:
    """Return an open project with the options applied at the end of its run.

    If it `is_fresh`, its schedule is yet to be planned, and follows the epochs.
    """
    check_no_photo_options(options)
    edited = open_project.at(Position(open_project.run.step))
    edited = edited.edited(partial(_with_columns, choices=options.choices))
    edited = edited.edited(partial(_with_tokens, text=options.text))
    edited = edited.edited(partial(_with_settings, options=options, is_fresh=is_fresh))
    if edited.run is open_project.run:
        return edited.at(open_project.position)
    return edited.reset() if from_start else edited


def new_project(
    data: Data, title: str, options: OpenOptions, choices: ImportChoices = AUTOMATIC
) -> OpenProject:
    """Return the default project for this data, with the options' settings.

    `choices` are those about the columns that were not already made in reading the data.
    """
    from neurosim.project.presets.defaults import project_for

    if "seed" in options.settings:
        with errors_of_flag("seed"):
            data = replace(data, seed=checked(Data, "seed", read_whole(options.settings["seed"])))
    project = project_for(data, title, "dense" if _asks_for_dense(data, options) else None)
    if choices != AUTOMATIC:
        project = _with_columns(project, choices)
    return OpenProject.of(_with_settings(project, options, is_fresh=True))


def _asks_for_dense(data: Data, options: OpenOptions) -> bool:
    """Return whether the options give the sizes of a dense network, rather than of the default."""
    from neurosim.project.presets.kinds import preset_for

    if data.sequence and options.settings.get("model"):
        return False
    # --layers and --width resize a transformer, if that is the default.
    resizes_default = preset_for(data).usual_model() == "transformer"
    size_flags = ["hidden"] if resizes_default else ["hidden", "layers", "width"]
    return any(flag in options.settings for flag in size_flags)


def _with_settings(project: Project, options: OpenOptions, is_fresh: bool) -> Project:
    for flag in FLAG_SETTINGS:
        if flag in options.settings:
            with errors_of_flag(flag):
                project = apply_flag(project, flag, options.settings[flag], is_fresh)
    # A later flag, such as --hidden, may have undone the rule.
    rule = options.settings.get("rule")
    if rule and project.training.rule != rule.lower():
        cause = tr("A perceptron or an ADALINE is a single layer with a step or a sign.")
        raise InputError(f"--rule: {cause}")
    if options.title is None:
        return project
    return replace(project, title=options.title)


def _with_tokens(project: Project, text: TextOptions) -> Project:
    if text == TextOptions():
        return project
    return set_tokens(project, text.tokens, text.is_list)


def _with_columns(project: Project, choices: ImportChoices) -> Project:
    """Return the project with the targets, roles and kinds of column that the choices give."""
    data = project.data

    def column_name(name_or_number: str) -> str:
        return data.columns[column_at(name_or_number, data.columns)]

    chosen_roles = {column_name(column): role for column, role in choices.roles.items()}
    chosen_kinds = {column_name(column): kind for column, kind in choices.kinds.items()}
    targets = tuple(dict.fromkeys(map(column_name, choices.targets))) or data.targets
    roles = dict.fromkeys(data.ignored, "ignored") | chosen_roles
    kinds = dict.fromkeys(data.categories, "category") | chosen_kinds
    ignored = tuple(column for column, role in roles.items() if role == "ignored")
    autoencode = data.autoencode and not choices.targets
    if autoencode:
        targets = tuple(column for column in targets if column not in ignored)
    else:
        ignored = tuple(column for column in ignored if column not in targets)
    changed = replace(
        data,
        targets=targets,
        autoencode=autoencode,
        ignored=ignored,
        categories=tuple(column for column, kind in kinds.items() if kind == "category"),
    )
    data.check_may_be_categories(changed.categories)
    changed = with_sentences(changed, chosen_kinds)
    if changed.targets != data.targets:
        # Importing the readers of data files would slow the start of every command.
        from neurosim.data.importing.columns.renamed_targets import without_renamed_targets

        changed = without_renamed_targets(changed, kept=chosen_roles)
    if changed == data:
        return project
    from neurosim.data.editing.cells import with_copies_together

    return edits.set_data(project, with_copies_together(changed))
