"""A class's worksheets, each with its own start, and the key to them."""

import os
from collections.abc import Callable, Sequence

from neurosim.engine.layers.spec import Form
from neurosim.export.homework.worksheet_page import Worksheet
from neurosim.export.paper.sheet import Sheet, Typesetter
from neurosim.export.progress import Progress, part_of_progress, range_with_progress
from neurosim.language import EpochsError, InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.files.folders import make_folder
from neurosim.project.files.safe_writing import Path, write_together
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import check_class_size
from neurosim.teaching.exercises.start_stacks import MOST_WEIGHTS
from neurosim.teaching.exercises.variants import usual_effort, variant_runs
from neurosim.teaching.layer_rows import rows_of

# A project must keep within these limits to be worked by hand.
MOST_UNITS = 4
MOST_LAYERS = 3
MOST_EXAMPLES = 12
MOST_ROWS = 150
MOST_CELLS = 25
MOST_SEQUENCE_ROWS = 48
MOST_WORDS = 8
# A sheet has about this many rows, unless the teacher says how many epochs.
_USUAL_ROWS = {"perceptron": 16, "adaline": 8, "backprop": 6}


def usual_epochs(project: Project) -> int:
    """Return the number of epochs that fits one page and one lesson."""
    compiled = CompiledProject(project)
    training = project.training
    rows = _rows_per_epoch(compiled)
    if training.rule == "perceptron":
        return max(_USUAL_ROWS["perceptron"] // rows, 3)
    return max(min(_USUAL_ROWS[training.rule] // rows, training.epochs), 1)


def _rows_per_epoch(compiled: CompiledProject) -> int:
    """Return how many rows of the step table one epoch takes, without its heading."""
    return compiled.training_count * sum(
        len(rows_of(spec).numbers()) for spec in compiled.architecture.specs
    )


def worksheet_paths(folder: Path) -> list[str]:
    """Return the paths of the worksheets and of their key."""
    return [os.path.join(folder, f"{name}.pdf") for name in (tr("worksheets"), tr("key"))]


def write_worksheets(
    typeset: Typesetter,
    project: Project,
    count: int,
    seed: int,
    epochs: int | None,
    folder: Path,
    progress: Progress = None,
    names: Sequence[str] = (),
) -> list[str]:
    """Write `count` worksheets and their key, and return any warnings for the teacher."""
    epochs = usual_epochs(project) if epochs is None else epochs
    _check_request(CompiledProject(project), count, epochs)
    effort = usual_effort(project, epochs)
    runs = variant_runs(edits.setting(project, "training", epochs=epochs), seed, epochs)

    blanks: list[Sheet] = []
    keys: list[Sheet] = []
    for number in range_with_progress(count, part_of_progress(progress, 0, 0.5)):
        name = names[number] if number < len(names) else ""
        worksheet = Worksheet(next(runs), number + 1, seed, name)
        blanks.append(worksheet.sheet(is_key=False))
        keys.append(worksheet.sheet(is_key=True))
    sheets = typeset(blanks, part_of_progress(progress, 0.5, 0.25))
    key = typeset(keys, part_of_progress(progress, 0.75, 0.25))
    make_folder(folder)
    write_together(dict(zip(worksheet_paths(folder), (sheets, key), strict=True)))
    if project.training.rule == "perceptron" and not effort.epochs:
        return [
            tr("No start tried lets this perceptron learn its examples, so no sheet converges.")
        ]
    return []


def check_by_hand(compiled: CompiledProject) -> None:
    """Raise InputError for a project that is too large, or too random, to be worked by hand."""
    _SIZE_CHECKS[compiled.architecture.form](compiled)
    if any(compiled.training_setup.dropout):
        raise InputError(tr("Dropout is random, so it cannot be worked by hand. Set it to 0."))


def _check_vectors(compiled: CompiledProject) -> None:
    sizes = compiled.architecture.sizes
    if compiled.encoder.vocabulary and compiled.is_single_neuron and sizes[0] <= MOST_WORDS:
        sizes = (1, 1)
    if (
        max(sizes) > MOST_UNITS
        or len(sizes) > MOST_LAYERS + 1
        or compiled.training_count > MOST_EXAMPLES
    ):
        text = tr(
            "A worksheet needs a small project: at most {examples} training examples, "
            "{layers} layers, and {units} inputs or units in a layer.",
            examples=MOST_EXAMPLES,
            layers=MOST_LAYERS,
            units=MOST_UNITS,
        )
        raise InputError(text)


def _check_maps(compiled: CompiledProject) -> None:
    inputs, *layers = compiled.architecture.sizes
    if max(inputs, sum(layers)) > MOST_CELLS or not _has_few_weights_and_examples(compiled):
        text = tr(
            "A worksheet takes at most 4 pictures of {n} values, {n} cells and units in all, "
            "and 9 weights into each.",
            n=MOST_CELLS,
        )
        raise InputError(text)


def _check_sequences(compiled: CompiledProject) -> None:
    if (
        compiled.architecture.sequence_length > MOST_UNITS
        or _rows_per_epoch(compiled) > MOST_SEQUENCE_ROWS * compiled.training_count
        or not _has_few_weights_and_examples(compiled)
    ):
        text = tr(
            "A worksheet takes at most 4 sequences of {length} positions, {rows} rows of the "
            "table for each, and {weights} weights.",
            length=MOST_UNITS,
            rows=MOST_SEQUENCE_ROWS,
            weights=MOST_WEIGHTS,
        )
        raise InputError(text)


def _has_few_weights_and_examples(compiled: CompiledProject) -> bool:
    architecture = compiled.architecture
    has_few_weights = architecture.widest <= 9 and architecture.parameter_count <= MOST_WEIGHTS
    return has_few_weights and compiled.training_count <= 4


_SIZE_CHECKS: dict[Form, Callable[[CompiledProject], None]] = {
    "vector": _check_vectors,
    "maps": _check_maps,
    "sequence": _check_sequences,
}


def _check_request(compiled: CompiledProject, count: int, epochs: int) -> None:
    check_class_size(count)
    check_by_hand(compiled)
    most = MOST_ROWS // (_rows_per_epoch(compiled) + 1)
    if epochs < 1 or (usual_effort(compiled.project, epochs).epochs or epochs) > most:
        text = tr("A worksheet of this project takes from 1 to {n} epochs.", n=most)
        if most and not 0 < epochs <= most:
            raise EpochsError(text, most)
        raise InputError(text)
