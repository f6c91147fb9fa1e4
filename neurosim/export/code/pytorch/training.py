"""Exports a PyTorch script or notebook that trains the network from its start, as neurosim does.

Both are made of the same `cells`. In a script, each cell's explanation becomes a comment.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from neurosim.export.code.included_source import Included, import_lines, included
from neurosim.export.code.literals import calls_unpack, unpack_source
from neurosim.export.code.pytorch.data import ScriptData
from neurosim.export.code.pytorch.learning import LearningWriter
from neurosim.export.code.pytorch.module import ModuleWriter
from neurosim.export.progress import Progress
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.files.safe_writing import Path

# The standard modules that a script imports if its code mentions them.
_LIBRARIES = ("base64", "copy", "io", "json", "re", "unicodedata", "zlib")
_RESULT = """sets = {"loss": training, "validation_loss": validation}
found = {name: mean_loss(rows) if len(rows) else np.nan for name, rows in sets.items()}
print(json.dumps({name: loss if np.isfinite(loss) else None for name, loss in found.items()}))"""


class NotebookCell(NamedTuple):
    """One section of the script. Only its code holds any text of the user's."""

    title: str
    explanation: str
    code: str


def cells(open_project: OpenProject) -> list[NotebookCell]:
    """Return the sections of the training script, in order."""
    compiled = open_project.compiled_with_run_start
    examples = ScriptData(compiled)
    module = ModuleWriter(compiled)
    learning = LearningWriter(module)
    preparation = examples.preparation_source()
    copied = included(preparation)
    data_cell = NotebookCell(
        tr("The data"),
        tr("The examples, as neurosim split them. The test set stays sealed, and is not here."),
        examples.table_source(),
    )
    weights_cell = NotebookCell(
        tr("The starting weights"),
        tr("Those that neurosim starts from. PyTorch has a row of weights for each unit."),
        module.weights_source(learning.starting_weights),
    )
    body = [
        data_cell,
        NotebookCell(
            tr("Preparing it"),
            tr("The inputs x and the targets y become numbers. Only the training rows decide how."),
            "\n".join([f"{copied.source}\n\n\n{preparation}".lstrip(), "", *_tensor_lines(module)]),
        ),
        NotebookCell(
            tr("The network"),
            tr("The layers of the canvas. The last one's activation is left to the loss."),
            module.source(),
        ),
        weights_cell,
        *_learning_cells(open_project, learning),
    ]
    setup = list(_setup_lines(open_project.project.title, compiled))
    if any(calls_unpack(cell.code) for cell in body):
        setup.append("\n\n" + unpack_source())
    # The data and the weights are long and need no imports, so they are not searched.
    code = [cell.code for cell in body if cell is not data_cell and cell is not weights_cell]
    imports = _script_imports(copied, "\n".join([*setup, *code]))
    about = tr(
        "This trains a network from neurosim, on a GPU if there is one. It needs only NumPy and "
        "PyTorch."
    )
    return [NotebookCell(tr("Getting ready"), about, "\n".join([*imports, "", *setup])), *body]


def _learning_cells(open_project: OpenProject, learning: LearningWriter) -> list[NotebookCell]:
    about_loop = tr(
        "An epoch goes through the training rows, a batch at a time: forward, loss, backward, "
        "update."
    )
    if learning.compiled.training_setup.varies:
        about_loop += " " + tr(
            "PyTorch draws other random numbers than neurosim, so the losses will differ a little."
        )
    if open_project.run.changes:
        about_loop += " " + tr(
            "It has the settings now in force from the start, and none of the changes made in "
            "mid-run."
        )
    return [
        NotebookCell(
            tr("The model"),
            tr(
                "The network with those weights. Leave out the second line, and PyTorch draws its "
                "own."
            ),
            "\n".join(learning.model_lines()),
        ),
        NotebookCell(
            tr("The loss"),
            tr("How wrong the network is: for each example, and on average."),
            "\n".join(learning.loss_lines()),
        ),
        NotebookCell(
            tr("The optimizer"),
            tr("It turns each gradient into a change of the weights."),
            "\n".join(learning.optimizer_lines()),
        ),
        NotebookCell(tr("Training"), about_loop, "\n".join(learning.loop_lines())),
        NotebookCell(
            tr("The result"), tr("The same losses that `neurosim train` reports."), _RESULT
        ),
    ]


def _setup_lines(title: str, compiled: CompiledProject) -> Iterator[str]:
    """Yield the lines that choose the device, the precision and the seed."""
    # PyTorch has no exact fractions.
    dtype = compiled.architecture.dtype.replace("object", "float64")
    yield f"TITLE = {title!r}"
    yield 'device = "cuda" if torch.cuda.is_available() else "cpu"'
    if dtype == "float32":
        # Apple's GPUs have no float64.
        yield 'device = "mps" if torch.backends.mps.is_available() else device'
    yield f"FLOAT = np.{dtype}"
    yield f"torch.set_default_dtype(torch.{dtype})"
    yield f"torch.manual_seed({compiled.project.training.seed})"


def _script_imports(copied: Included, code: str) -> list[str]:
    """Return the import statements that the copied definitions and the rest of the code need."""
    libraries = [name for name in _LIBRARIES if re.search(rf"\b{name}\.[a-zA-Z]", code)]
    lines = import_lines(copied.imports, libraries)
    lines += ["", "import numpy as np", "import torch", "from torch import nn"]
    if "F." in code:
        lines.append("from torch.nn import functional as F")
    return lines


def _tensor_lines(module: ModuleWriter) -> Iterator[str]:
    """Yield the lines that turn the prepared arrays into tensors on the device."""
    for name in ("x", "y"):
        yield (
            f'{name} = torch.tensor({name}.astype(FLOAT) if {name}.dtype.kind == "f" else {name}, '
            "device=device)"
        )
    if module.takes_lengths:
        yield "lengths = torch.tensor(lengths, device=device)"
    if module.architecture.answers_each_position:
        yield "scored = torch.tensor(scored, device=device)"
    yield "training, validation = torch.arange(count), torch.arange(count, len(x))"


def write_training_script(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    """Write the cells as one Python file."""

    def commented(cell: NotebookCell) -> str:
        about = textwrap.fill(
            f"{cell.title}. {cell.explanation}", 96, initial_indent="# ", subsequent_indent="# "
        )
        return f"{about}\n{cell.code}"

    write_lines(path, ["\n\n\n".join(map(commented, cells(open_project)))])


def write_notebook(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    """Write the cells as a Jupyter notebook, with a Markdown cell before each one's code."""
    json_cells: list[dict[str, object]] = []
    for title, explanation, code in cells(open_project):
        json_cells.append(
            {"cell_type": "markdown", "metadata": {}, "source": f"## {title}\n\n{explanation}"}
        )
        # Jupyter and Colab each have a key that folds a long table away.
        is_long = len(code) > 4000 and code.startswith(("COLUMNS", "PICTURES", "WEIGHTS"))
        metadata = {"jupyter": {"source_hidden": True}, "cellView": "form"} if is_long else {}
        json_cells.append(
            {
                "cell_type": "code",
                "metadata": metadata,
                "source": code,
                "outputs": [],
                "execution_count": None,
            }
        )
    for number, cell in enumerate(json_cells):
        cell["id"] = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": json_cells,
    }
    write_lines(path, [json.dumps(notebook, indent=1)])
