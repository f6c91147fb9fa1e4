"""Exports a trained network as a Python script that predicts as neurosim does, without neurosim.

From top to bottom the script has: imports, a few examples, the weights and the function `network`,
the function `answer`, code copied from `data/preparation`, and `predict` with a main program.
The parts that depend on the kind of data come from `kinds/`.

Text from a user, such as a column's name, enters only through `repr`, so it cannot become code.
"""

import textwrap
from collections.abc import Iterator

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import INPUTS
from neurosim.export.code import numpy_network
from neurosim.export.code.answers import answer_lines
from neurosim.export.code.included_source import import_lines, included
from neurosim.export.code.input_writers import input_writer
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.literals import calls_unpack, unpack_source
from neurosim.export.code.pytorch.module import LOAD_WEIGHTS, ModuleWriter, outputs_source
from neurosim.export.progress import Progress
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.files.safe_writing import Path


def write_script(
    open_project: OpenProject, path: Path, progress: Progress = None, torch: bool = False
) -> None:
    """Write the script, in NumPy or in PyTorch, with the weights of the step that is on show."""
    compiled = open_project.compiled_at_threshold
    architecture = compiled.architecture
    weights = floats(open_project.run.weights(open_project.position.step))
    parts = script_parts(compiled)

    # These parts are written first, since the script must begin with all that they import.
    closing = "\n".join(parts.closing_lines(torch))
    preparation = included(closing)
    layer_functions = [] if torch else numpy_network.layer_functions(architecture)
    network = "\n".join(_torch_lines(compiled, weights) if torch else _numpy_lines(architecture))
    needs_unpack = calls_unpack(closing) or calls_unpack(network)
    modules = ["csv", "re", "sys"]
    if needs_unpack:
        modules += ["base64", "io", "json", "zlib"]

    def lines() -> Iterator[str]:
        yield f'"""{textwrap.fill(parts.about(), 88)}\n"""\n'
        yield from import_lines(preparation.imports, modules)
        yield "\nimport numpy as np"
        yield from import_lines(set().union(*(function.imports for function in layer_functions)))
        yield "import torch\nfrom torch import nn\n" if torch else ""
        yield f"TITLE = {open_project.project.title!r}"
        yield from parts.example_lines()
        if needs_unpack:
            yield f"\n\n{unpack_source()}"
        if not torch:
            yield from numpy_network.weight_lines(architecture, weights, progress)
        yield from (f"\n\n{function.source}" for function in layer_functions)
        yield network
        if parts.has_answer:
            yield from answer_lines(compiled, torch)
        yield "\n\n# " + tr("The definitions that follow are the ones that neurosim itself runs.")
        yield f"{preparation.source}\n\n\n{closing}"

    write_lines(path, lines())


def _numpy_lines(architecture: Architecture) -> Iterator[str]:
    """Yield the script's function `network`, in NumPy."""
    yield _network_header()
    yield from (f"    {line}" for line in numpy_network.forward_lines(architecture))
    yield "    return z, x"


def _torch_lines(compiled: CompiledProject, weights: Array) -> Iterator[str]:
    """Yield a PyTorch module, its weights, and the function `network` that calls it."""
    module = ModuleWriter(compiled)
    architecture = compiled.architecture
    yield f"\n\n{module.source()}\n\n\n{module.weights_source(weights)}"
    yield "torch.set_default_dtype(torch.float64)"
    yield "model = Network().eval().requires_grad_(False)"
    yield LOAD_WEIGHTS
    # The module takes a batch, so the example becomes a batch of one.
    arguments = input_writer(architecture).batch_of_one(architecture.output_shape(INPUTS))
    if module.takes_lengths:
        arguments += ", torch.tensor([len(x)])"
    yield _network_header()
    yield f"    (z,) = model({arguments})"
    yield f"    return z, {outputs_source(architecture, architecture.depth - 1)}"


def _network_header() -> str:
    return f'\n\ndef network(x):\n    """{tr("The sums and the outputs of the last layer.")}"""'
