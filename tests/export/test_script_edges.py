import numpy as np
import pytest
import torch
import torch.nn.functional as F
from msgspec.structs import replace

from neurosim.data.options import Augmentation
from neurosim.data.pictures.data import labelled_pictures
from neurosim.export.code.pytorch.training import cells
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.presets.defaults import project_for


@pytest.mark.parametrize(("channels", "padding"), [((3,), "border"), ((), "zeros")])
def test_a_script_repeats_a_photos_edge_without_the_mode_that_apple_lacks(channels, padding):
    pictures = np.random.default_rng(0).integers(0, 256, (8, 9, 14, *channels))
    data = replace(
        labelled_pictures(pictures, [*"ab"] * 4, "y"), augmentation=Augmentation(shift=3, rotate=40)
    )
    code = "\n".join(cell.code for cell in cells(OpenProject.of(project_for(data))))
    assert "border" not in code
    function = code[code.index("def altered") :].partition("    return x")[0] + "    return x"
    with_mode = "\n".join(line for line in function.splitlines() if "edge" not in line)

    def altered(source):
        names = {"torch": torch, "F": F, "np": np, "device": "cpu"}
        exec(source, names)
        torch.manual_seed(0)
        return names["altered"](1 + torch.rand(20, *data.maps))

    expected = altered(with_mode.replace('"zeros"', repr(padding)))
    assert torch.allclose(altered(function), expected, atol=1e-5)
    assert (expected.min() > 0.99) == (padding == "border")
