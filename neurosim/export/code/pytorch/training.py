"""A script or a notebook that trains the project's network from its start, as neurosim does."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from neurosim.export.code.included_source import included
from neurosim.export.code.literals import is_packed, unpacking
from neurosim.export.code.pytorch.data import ScriptData
from neurosim.export.code.pytorch.learning import Learning
from neurosim.export.code.pytorch.module import ModuleWriter
from neurosim.export.progress import Progress
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.files.safe_writing import Path

_LIBRARIES = ("base64", "copy", "io", "json", "re", "unicodedata", "zlib")
_RESULT = """sets = {"loss": training, "validation_loss": validation}
found = {name: mean_loss(rows) if len(rows) else np.nan for name, rows in sets.items()}
print(json.dumps({name: loss if np.isfinite(loss) else None for name, loss in found.items()}))"""


class NotebookCell(NamedTuple):
    """Only its code holds any text of the user's."""

    title: str
    explanation: str
    code: str


def cells(open_project: OpenProject) -> list[NotebookCell]:
    compiled = open_project.compiled_with_run_start
    examples, module = ScriptData(compiled), ModuleWriter(compiled)
    learning, dtype = Learning(module), compiled.architecture.dtype.replace("object", "float64")
    held = [examples.table(), module.weights(learning.start)]
    preparing = examples.preparation()
    copied = included(preparing)
    loop = tr(
        "An epoch goes through the training rows, a batch at a time: forward, loss, backward, "
        "update."
    )
    if compiled.training_setup.varies:
        loop += " " + tr(
            "PyTorch draws other random numbers than neurosim, so the losses will differ a little."
        )
    if open_project.run.changes:
        loop += " " + tr(
            "It has the settings now in force from the start, and none of the changes made in "
            "mid-run."
        )
    later = [
        NotebookCell(
            tr("The data"),
            tr("The examples, as neurosim split them. The test set stays sealed, and is not here."),
            held[0],
        ),
        NotebookCell(
            tr("Preparing it"),
            tr("The inputs x and the targets y become numbers. Only the training rows decide how."),
            "\n".join([f"{copied.source}\n\n\n{preparing}".lstrip(), "", *_tensors(module)]),
        ),
        NotebookCell(
            tr("The network"),
            tr("The layers of the canvas. The last one's activation is left to the loss."),
            module.source(),
        ),
        NotebookCell(
            tr("The starting weights"),
            tr("Those that neurosim starts from. PyTorch has a row of weights for each unit."),
            held[1],
        ),
        NotebookCell(
            tr("The model"),
            tr(
                "The network with those weights. Leave out the second line, and PyTorch draws its "
                "own."
            ),
            "\n".join(learning.model()),
        ),
        NotebookCell(
            tr("The loss"),
            tr("How wrong the network is: for each example, and on average."),
            "\n".join(learning.loss()),
        ),
        NotebookCell(
            tr("The optimizer"),
            tr("It turns each gradient into a change of the weights."),
            "\n".join(learning.optimizer()),
        ),
        NotebookCell(tr("Training"), loop, "\n".join(learning.loop())),
        NotebookCell(
            tr("The result"), tr("The same losses that `neurosim train` reports."), _RESULT
        ),
    ]
    setting = [
        f"TITLE = {open_project.project.title!r}",
        'device = "cuda" if torch.cuda.is_available() else "cpu"',
        *['device = "mps" if torch.backends.mps.is_available() else device'] * (dtype == "float32"),
        f"FLOAT = np.{dtype}\ntorch.set_default_dtype(torch.{dtype})",
        f"torch.manual_seed({compiled.project.training.seed})",
        *["\n\n" + unpacking()] * any(map(is_packed, (*held, *(cell.code for cell in later[1:])))),
    ]
    code = "\n".join([*setting, *(cell.code for cell in later[1:] if cell.code is not held[1])])
    imports = copied.import_lines(k for k in _LIBRARIES if re.search(rf"\b{k}\.[a-zA-Z]", code))
    imports += ["", "import numpy as np", "import torch", "from torch import nn"]
    imports += ["from torch.nn import functional as F"] * ("F." in code)
    about = tr(
        "This trains a network from neurosim, on a GPU if there is one. It needs only NumPy and "
        "PyTorch."
    )
    return [NotebookCell(tr("Getting ready"), about, "\n".join([*imports, "", *setting])), *later]


def _tensors(module: ModuleWriter) -> Iterator[str]:
    for name in "xy":
        yield (
            f'{name} = torch.tensor({name}.astype(FLOAT) if {name}.dtype.kind == "f" else {name}, '
            "device=device)"
        )
    wanted = {"lengths": module.takes_lengths, "scored": module.architecture.answers_each_position}
    yield from (f"{name} = torch.tensor({name}, device=device)" for name in wanted if wanted[name])
    yield "training, validation = torch.arange(count), torch.arange(count, len(x))"


def write_training_script(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    def commented(cell: NotebookCell) -> str:
        about = textwrap.fill(
            f"{cell.title}. {cell.explanation}", 96, initial_indent="# ", subsequent_indent="# "
        )
        return f"{about}\n{cell.code}"

    write_lines(path, ["\n\n\n".join(map(commented, cells(open_project)))])


def write_notebook(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    listed: list[dict[str, object]] = []
    for title, explanation, code in cells(open_project):
        text: dict[str, object] = {
            "cell_type": "markdown",
            "metadata": {},
            "source": f"## {title}\n\n{explanation}",
        }
        # Jupyter and Colab each have a key that folds a long table away.
        is_long = len(code) > 4000 and code.startswith(("COLUMNS", "PICTURES", "WEIGHTS"))
        folded = {"jupyter": {"source_hidden": True}, "cellView": "form"} if is_long else {}
        empty: dict[str, object] = {"outputs": [], "execution_count": None}
        listed += [text, {"cell_type": "code", "metadata": folded, "source": code} | empty]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(listed)]
    book = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": numbered,
    }
    write_lines(path, [json.dumps(book, indent=1)])
