"""The copy of the preparation that goes into a script."""

import ast
from collections import Counter

import pytest

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.engine.layers.convolution import convolution
from neurosim.engine.layers.norm import layer_norm
from neurosim.export.code import included_source
from neurosim.export.code.pytorch.training import write_training_script
from neurosim.export.code.script import write_script
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import translation
from neurosim.project.presets.defaults import project_for
from neurosim.teaching.layers import EXPLAINERS


def defined(source):
    """The names of the functions, classes and constants at the top of a module."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign):
            yield ast.unparse(node.targets[0])


def test_no_two_definitions_of_the_preparation_share_a_name():
    names = Counter(
        k for path in included_source.FOLDER.glob("*.py") for k in defined(path.read_bytes())
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("write", [write_script, write_training_script])
@pytest.mark.parametrize(
    ("key", "model"), [("penguins", None), ("reviews", None), ("co2", "lstm"), ("names", None)]
)
def test_a_script_imports_nothing_of_neurosim_and_hides_no_definition(tmp_path, write, key, model):
    write(OpenProject.of(project_for(DATA_SETS[key].load(), model=model)), tmp_path / "net.py")
    source = (tmp_path / "net.py").read_text("utf-8")
    copied = {k for path in included_source.FOLDER.glob("*.py") for k in defined(path.read_bytes())}
    names = Counter(name for name in defined(source) if name in copied)
    assert set(names.values()) == {1}
    assert "\nfrom neurosim" not in source


def test_only_what_is_needed_is_copied_and_in_the_users_language():
    translation.use("it")
    imports, source = included_source.included("print(CategoryColumn)")
    assert ("unicodedata", "") in imports
    assert {"fold", "Unknown"} < {*defined(source)}
    assert "parse_number" not in source
    assert "Una colonna di parole" in source
    assert "La rete non ha mai visto" in source


def test_a_layers_function_is_copied_with_its_constant_and_without_its_types():
    translation.use("it")
    imports, source = included_source.included_function(layer_norm)
    assert (imports, [*defined(source)]) == (set(), ["EPSILON", "layer_norm"])
    assert "def layer_norm(x, weights, biases):" in source
    assert "Porta i valori a media 0" in source
    assert "Floats" not in source


def fold(x):
    """Stands for a new layer's function, whose name the preparation already has."""
    return x


def test_a_layers_function_with_a_name_of_the_preparation_is_refused():
    with pytest.raises(ValueError, match=r"and data/preparation both define fold\."):
        included_source.included_function(fold)


def test_no_layers_function_hides_a_definition_of_the_preparation():
    sources = [path.read_bytes() for path in included_source.FOLDER.glob("*.py")]
    for explainer in EXPLAINERS.values():
        sources.append(included_source.included_function(explainer.numpy_function).source)
    names = Counter(name for source in sources for name in defined(source))
    assert set(names.values()) == {1}


def test_a_layers_function_keeps_its_layout_and_loses_its_types():
    source = included_source.included_function(convolution).source
    assert source.startswith("def convolution(maps, filters, biases, stride, padding):\n")
    assert "\n\n    Shapes: maps (channels, rows, columns), filters" in source
    assert "Floats" not in source
