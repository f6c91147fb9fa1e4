import gc
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from neurosim.engine.evaluation import evaluate
from neurosim.project.compiling.compiled_project import CompiledProject
from tests.projects import convolutions, graphs, project_of, sequences


@settings(max_examples=30)
@given(st.one_of(graphs(), convolutions(), sequences()))
def test_a_network_is_freed_without_the_collector(document):
    """The window makes one for each frame, and collects only now and then."""
    compiled = CompiledProject(project_of(document))
    gc.disable()
    try:
        layers = [
            *map(
                weakref.ref, evaluate(compiled.architecture, compiled.start, compiled.inputs).layers
            )
        ]
        assert [layer() for layer in layers] == [None] * compiled.architecture.depth
    finally:
        gc.enable()
