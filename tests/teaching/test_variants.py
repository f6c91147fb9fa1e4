from itertools import islice

import numpy as np
import pytest

from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.teaching.exercises.variants import variant_runs
from neurosim.teaching.migrations.named_starts import named_variant
from tests.export.cases import AND, BACKPROP, LINE, pencil, trained
from tests.projects import PAIRS, document, neuron, project_of


def variants(project, count, seed, epochs):
    return [run.compiled.project for run in islice(variant_runs(project, seed, epochs), count)]


@pytest.mark.parametrize("doc", [AND, LINE, trained(AND, rate=1), trained(LINE, rate=0.05)])
@pytest.mark.parametrize("epochs", [2, 5])
def test_perceptron_variants_differ_and_converge_in_time_with_equal_work(doc, epochs):
    made = variants(project_of(doc), 30, 1, epochs)
    tables = [
        pencil(
            p.data.rows.cells(),
            CompiledProject(p).start,
            p.training.rate,
            p.conventions.step_at_zero,
        )
        for p in made
    ]
    corrections = [sum(bool(row[2]) for row in table) for table in tables]
    assert len(set(made)) == 30
    assert len({len(table) for table in tables}) == 1
    assert len(tables[0]) <= 4 * epochs
    assert 0 < min(corrections) == max(corrections)


@pytest.mark.parametrize("doc", [AND, trained(AND, rule="adaline"), BACKPROP])
def test_a_name_always_gives_the_same_variant_with_the_same_settings(doc):
    project = project_of(doc)
    made = named_variant(project, "Niccolò Rossi", 4)
    assert made == named_variant(project, "Niccolò Rossi", 4) != named_variant(project, "Anna", 4)
    assert (made.training, made.conventions) == (project.training, project.conventions)
    assert sorted(made.data.rows.cells()) == doc["data"]["rows"]
    start = CompiledProject(made).start
    assert start.shape == CompiledProject(project).start.shape
    assert np.array_equal(start, start.round(1))


def test_a_longer_list_begins_with_the_shorter():
    assert variants(project_of(AND), 9, 3, 4)[:2] == variants(project_of(AND), 2, 3, 4)


def test_frozen_biases_keep_their_value():
    doc = document(
        PAIRS, [0, 0, 0, 1], neuron("step", 0, 0, -0.25), rule="perceptron", train_biases=False
    )
    assert {CompiledProject(p).start[2] for p in variants(project_of(doc), 5, 0, 4)} == {-0.25}


@pytest.mark.parametrize(
    ("project", "count", "cause"),
    [
        (EXAMPLES["moons"].project(), 1, "too large"),
        (
            project_of(document([[0], [1]], [1, 0], neuron("step", 0, 0), rule="perceptron")),
            500,
            "only",
        ),
        (
            project_of(document([[9]], [1], neuron("identity", 0, 0), rate=1000)),
            1,
            "Lower the rate",
        ),
    ],
)
def test_what_is_impossible_says_why(project, count, cause):
    with pytest.raises(InputError, match=cause):
        variants(project, count, 0, 4)


def test_no_two_of_a_class_end_on_the_same_weights():
    made = variants(project_of(AND), 25, 0, 4)
    tables = (pencil(p.data.rows.cells(), CompiledProject(p).start, 0.1, False) for p in made)
    assert len({tuple(table[-1][-3:]) for table in tables}) == 25
