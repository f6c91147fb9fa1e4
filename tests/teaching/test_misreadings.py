from neurosim.project.schema.network import Notation
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.slips import usual_slips
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import StepTable
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import EDGE, run_of


def slips_in_sum(doc, unit):
    """Return the wrong value of each usual slip in a sum of the first layer, by its rule."""
    table = StepTable(run_of(doc, epochs=1), Notation())

    def lookup(example, quantity):
        return table.trace_view(example).value(quantity)

    blank = Blank(0, Quantity("sum", 0, unit))
    return {slip.rule: slip.value for slip in usual_slips(table, blank, lookup)}


def test_a_turned_filter_gives_the_opposite_edge():
    # The patch is [[0, 1], [0, 1]], and the turned filter is [[1, -1], [1, -1]].
    convolution, *later_layers = EDGE["network"]["layers"]
    layers = [convolution | {"biases": [0.5]}, *later_layers]
    doc = EDGE | {"network": EDGE["network"] | {"layers": layers}}
    assert slips_in_sum(doc, unit=1)["turned filter"] == -1.5


def test_only_a_recurrent_sum_after_the_first_position_can_forget_its_memory():
    assert "no memory" in slips_in_sum(EVERY_KIND["recurrent"], unit=1)
    assert "no memory" not in slips_in_sum(EVERY_KIND["recurrent"], unit=0)
    assert "no memory" not in slips_in_sum(EVERY_KIND["lstm"], unit=1)
