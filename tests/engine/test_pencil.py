from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.engine.trainer import Trainer
from neurosim.lab.runs.trace import trace_of
from neurosim.project.compiling import compiled_project
from tests.projects import GATES, PAIRS, document, neuron, run_of


def by_pencil(rows, targets, start, rate, at_zero, epochs):
    """The handout's rule in fractions: (sum, output, weights) for each step."""
    weights, steps = list(start), []
    for _ in range(epochs):
        errors = 0
        for row, target in zip(rows, targets, strict=True):
            total = sum(w * x for w, x in zip(weights, [*row, 1], strict=True))
            output = int(total >= 0 if at_zero else total > 0)
            if output != target:
                errors += 1
                weights = [
                    w + rate * (target - output) * x
                    for w, x in zip(weights, [*row, 1], strict=True)
                ]
            steps.append((total, output, weights))
        if not errors:
            break
    return steps


def run_for(rows, targets, start, rate, at_zero, epochs):
    layers = neuron("step", *map(float, start))
    inputs = [[float(x) for x in row] for row in rows]
    doc = document(
        inputs, targets, layers, {"step_at_zero": at_zero}, rule="perceptron", rate=float(rate)
    )
    return run_of(doc, epochs)


def steps_of(run):
    traces = [trace_of(run, step) for step in range(run.step)]
    return [(t.layers[0].sum[0, 0], t.layers[0].output[0, 0], list(t.update.after)) for t in traces]


@pytest.mark.parametrize("at_zero", [0, 1])
@pytest.mark.parametrize("gate", GATES)
def test_every_classroom_start_agrees_with_fractions(gate, at_zero):
    rate = Fraction(1, 10)
    ready = run_for(PAIRS, GATES[gate], (0, 0, 0), rate, at_zero, 0).compiled
    for start in product([Fraction(n, 10) for n in range(-5, 6)], repeat=3):
        trainer = Trainer(ready.architecture, [ready.training_setup], np.array(start, float))
        for step in by_pencil(PAIRS, GATES[gate], start, rate, at_zero, 100):
            trainer.advance(1)
            layer = trainer.networks[0].last
            assert (layer.sum[0, 0], layer.output[0, 0], list(trainer.parameters)) == step


def decimals(exponents):
    return st.builds(
        lambda n, e: n * Fraction(10) ** e, st.integers(-99, 99), st.sampled_from(exponents)
    )


@given(
    st.lists(st.tuples(decimals([-2, -1, 0]), decimals([-1, 0])), min_size=4, max_size=4)
    | st.just(PAIRS),
    st.sampled_from(list(GATES.values())),
    st.tuples(*[decimals([-30, -15, -2, -1, 0, 12, 20])] * 3),
    st.sampled_from([Fraction(1, 3), Fraction(2, 7), Fraction(5, 100), Fraction(1, 10**15), 10**9]),
    st.sampled_from([0, 1]),
)
def test_odd_decimals_tiny_and_huge_weights_and_thirds_agree(rows, targets, start, rate, at_zero):
    case = rows, targets, start, rate, at_zero, 12
    assert steps_of(run_for(*case)) == by_pencil(*case)


@pytest.mark.parametrize("at_zero", [0, 1])
def test_a_perceptron_too_large_for_fractions_still_gets_its_ties_right(at_zero):
    copies = compiled_project.EXACT_ROWS // 4 + 1
    for start in product([Fraction(n, 10) for n in (-3, -1, 2, 4)], repeat=3):
        case = PAIRS * copies, GATES["and"] * copies, start, Fraction(1, 10), at_zero, 1
        run = run_for(*case)
        assert run.compiled.architecture.dtype == "float64"
        assert [step[1] for step in steps_of(run)] == [step[1] for step in by_pencil(*case)]


def test_typed_weights_that_cancel_sit_on_the_kink_of_relu():
    layers = neuron("relu", 0.1, 0.2, -0.3) + neuron("identity", 1, 0)
    hidden = trace_of(run_of(document([[1, 1]], [5], layers)), 0).layers[0]
    assert (hidden.sum[0, 0], hidden.slope[0, 0]) == (0, 0)


@pytest.mark.parametrize(("at_zero", "output"), [(1, 1), (0, 0)])
def test_adaline_fires_midway_between_its_targets(at_zero, output):
    layers = neuron("step", 0.7, 0.1, -0.3)
    doc = document([[1, 1]], [1], layers, {"step_at_zero": at_zero}, rule="adaline")
    assert trace_of(run_of(doc), 0).layers[0].output[0, 0] == output


@pytest.mark.parametrize("gate", ["and", "or"])
@pytest.mark.parametrize(("activation", "false"), [("step", 0), ("sign", -1)])
def test_adaline_learns_the_gates(gate, activation, false):
    rows = [[x or false for x in pair] for pair in PAIRS]
    doc = document(
        rows, [y or false for y in GATES[gate]], neuron(activation, 0, 0, 0), rule="adaline"
    )
    run = run_of(doc, 100)
    assert run.epochs == 100
    assert run.curves.scores[-1, 0, 1] == 1


def test_a_dead_zone_counts_as_a_mistake_and_the_update_follows_the_target():
    conventions = {"dead_zone": 0.2, "perceptron_update": "target"}
    rows, layers = [[1, 1], [1, 0], [0, 1], [0, 0]], neuron("sign", 0, 0, 0)
    run = run_of(
        document(rows, [1, -1, -1, -1], layers, conventions, rule="perceptron", rate=1), 50
    )
    assert steps_of(run)[:4] == [
        (0, 0, [1, 1, 1]),
        (2, 1, [0, 1, 0]),
        (1, 1, [0, 0, -1]),
        (-1, -1, [0, 0, -1]),
    ]
    assert (run.verdict, list(run.weights(run.step))) == ("converged", [2, 3, -4])


@given(st.integers(0, 10**6), st.sampled_from([0, 1]), st.sampled_from([0, 0.1]))
def test_skipping_the_examples_that_are_right_changes_nothing(seed, at_zero, noise):
    random = np.random.default_rng(seed)
    tenths = random.integers(-20, 20, (300, 2))
    targets = ((tenths @ (2, -1) > 3) ^ (random.random(300) < noise)).astype(int).tolist()
    rows = [[Fraction(int(n), 10) for n in row] for row in tenths]
    case = rows, targets, (Fraction(1, 10), 0, Fraction(-1, 5)), Fraction(1, 10), at_zero, 2
    run, steps = run_for(*case), by_pencil(*case)
    assert run.step == len(steps)
    np.testing.assert_allclose(run.weights(run.step), np.array(steps[-1][2], float), atol=1e-12)
