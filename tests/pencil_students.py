"""Students who work the six ready exercises out by pencil, each with a habit of their own.

A student reads only the inputs and the starting weights from the program. Every number that they
write is rounded to four decimals, and they go on from what they wrote.
"""

import math

from msgspec.structs import replace

from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course
from neurosim.teaching.notation.quantities import Quantity


class Pencil:
    def __init__(self, question, habit="", slip_at=None, slip=lambda value: value + 0.3):
        """`habit` is a wrong rule. `slip` spoils the one cell whose place is `slip_at`."""
        self.question, self.habit, self.slip_at, self.slip = question, habit, slip_at, slip
        self.written = {}
        # The cells in which the habit gave another number than the right rule.
        self.used = []

    def given(self, kind, *place, example=0):
        return float(self.question.table.trace_view(example).value(Quantity(kind, *place)))

    def write(self, kind, place, right, example=0, **habits):
        value = habits.get(self.habit, right)
        key = ".".join(map(str, (example, kind, *place, *[0] * (3 - len(place)))))
        if abs(value - right) > 2e-4:
            self.used.append(key)
        if len(self.written) == self.slip_at:
            value = self.slip(value)
        self.written[key] = value = round(value, 4) + 0.0
        return value

    def answers(self):
        assert {*self.written} == {str(blank) for blank in self.question.all_blanks}
        return tuple((f"{self.question.key}:{k}", f"{v:.4f}") for k, v in self.written.items())


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def perceptron(p):
    start = before = weights = [p.given("weight", 0, 0, k) for k in range(3)]
    for row, (*x, target) in enumerate([(0, 0, 1, 0), (0, 1, 1, 0), (1, 0, 1, 0), (1, 1, 1, 1)]):
        z = dot(weights, x)
        z = p.write(
            *("sum", (), z, row),
            no_bias=z - weights[2],
            bias_subtracted=z - 2 * weights[2],
            starting_weights=dot(start, x),
            weights_one_row_late=dot(before, x),
        )
        y = p.write(
            *("output", (), z >= 0, row), above_zero=z > 0, step_reversed=z < 0, no_activation=z
        )
        error = p.write("miss", (), target - y, row, sign=y - target, no_minus=abs(target - y))
        changes = [
            p.write(
                *("change", (0, 0, k), 0.1 * error * x[k], row),
                no_rate=error * x[k],
                no_input=0.1 * error,
                change_reversed=-0.1 * error * x[k],
                bias_never_learns=0.1 * error * x[k] * (k < 2),
            )
            for k in range(3)
        ]
        before = weights
        weights = [
            p.write(
                *("new", (0, 0, k), before[k] + changes[k], row),
                subtracted=before[k] - changes[k],
                unchanged=before[k],
                change_alone=changes[k],
                added_to_the_start=start[k] + changes[k],
            )
            for k in range(3)
        ]


def dense_layer(p, layer, units, inputs, is_relu=False):
    """Return each unit's weights, with the bias last, and each unit's output."""
    weights = [
        [p.given("weight", layer, unit, k) for k in range(len(inputs) + 1)] for unit in range(units)
    ]
    outputs = []
    for unit, own in enumerate(weights):
        z = dot(own, [*inputs, 1])
        z = p.write(
            *("sum", (layer, unit), z),
            no_bias=z - own[-1],
            bias_subtracted=z - 2 * own[-1],
            inputs_added=sum(own) + sum(inputs),
        )
        if is_relu:
            habits = {"no_activation": z, "step_for_relu": z > 0, "sigmoid_for_relu": sigmoid(z)}
            outputs.append(p.write("output", (layer, unit), max(z, 0), **habits))
        else:
            habits = {"no_activation": z, "no_minus_in_exp": sigmoid(-z)}
            outputs.append(p.write("output", (layer, unit), sigmoid(z), **habits))
    return weights, outputs


def forward_pass(p):
    _, hidden = dense_layer(p, 0, 3, [2, 1], is_relu=True)
    dense_layer(p, 1, 1, hidden)


def backpropagation(p):
    x = [1, 2]
    lower, h = dense_layer(p, 0, 2, x)
    (upper,), (y,) = dense_layer(p, 1, 1, h)
    p.write("loss", (), -math.log(abs(y) or 1))
    delta, deltas = p.write("delta", (1, 0), y - 1), []
    for j in range(2):
        new_weight = upper[j] - 0.5 * delta * h[j]
        error = p.write(
            *("error", (0, j), delta * upper[j]),
            new_weights_too_soon=delta * new_weight,
            no_weight=delta,
            sign=-delta * upper[j],
        )
        slope = p.write("slope", (0, j), h[j] * (1 - h[j]), slope_of_tanh=1 - h[j] ** 2)
        deltas.append(p.write("delta", (0, j), error * slope, no_slope=error))
    units = [((1, 0), upper, delta, h), *(((0, j), lower[j], deltas[j], x) for j in range(2))]
    for place, weights, own_delta, inputs in units:
        for k, (old, value) in enumerate(zip(weights, [*inputs, 1], strict=True)):
            change = -0.5 * own_delta * value
            p.write(
                *("new", (*place, k), old + change),
                uphill=old - change,
                no_rate=old + 2 * change,
                no_input=old - 0.5 * own_delta,
                unchanged=old,
                change_alone=change,
                bias_never_learns=old + change * (k < 2),
            )


def a_filter(p):
    *kernel, bias = [p.given("weight", 0, 0, k) for k in range(10)]
    for unit in range(4):
        corner = unit // 2 * 4 + unit % 2
        patch = [p.given("input", 0, corner + 4 * i + j) for i in range(3) for j in range(3)]
        z = dot(kernel, patch)
        z = p.write(
            *("sum", (0, unit), z + bias),
            no_bias=z,
            bias_for_each_pixel=z + 9 * bias,
            turned=dot(kernel[::-1], patch) + bias,
        )
        p.write("output", (0, unit), max(z, 0), no_activation=z, step_for_relu=z > 0)


def recurrent_unit(p):
    w, u, bias = [p.given("weight", 0, 0, k) for k in range(3)]
    held = 0
    for position, x in enumerate([2, 0, 1]):
        z = w * x + u * held + bias
        held = p.write("sum", (0, position), z, no_bias=z - bias, no_memory=w * x + bias)


def attention_row(p):
    inner = [(each.symbol, each.key) for each in p.question.table.compiled.architecture.inner]
    queries, keys, values = (
        [[p.given("inner", 0, 3 * k + t, inner.index((s, None))) for k in (0, 1)] for t in range(3)]
        for s in "qkv"
    )
    scores = [
        p.write(
            *("inner", (0, 0, inner.index(("s", t))), dot(queries[0], keys[t])),
            swapped=dot(keys[0], queries[t]),
            scaled=dot(queries[0], keys[t]) / math.sqrt(2),
            sign=-dot(queries[0], keys[t]),
        )
        for t in range(3)
    ]
    raised = [math.exp(score) for score in scores]
    shares = [
        p.write(
            *("inner", (0, 0, inner.index(("a", t))), raised[t] / sum(raised)),
            not_divided=raised[t],
            no_exp=scores[t] / (sum(scores) or 1),
        )
        for t in range(3)
    ]
    for k in (0, 1):
        column = [value[k] for value in values]
        p.write("sum", (0, 3 * k), dot(shares, column), scores_for_shares=dot(scores, column))


# For each ready exercise, in order: how it is worked out, and the wrong rules that students hold.
EXERCISES = {
    perceptron: "no_bias bias_subtracted starting_weights weights_one_row_late "
    "step_reversed no_activation sign no_minus no_rate no_input change_reversed "
    "bias_never_learns subtracted unchanged change_alone added_to_the_start",
    forward_pass: "no_bias bias_subtracted inputs_added no_activation step_for_relu "
    "sigmoid_for_relu",
    backpropagation: "no_bias no_activation no_minus_in_exp new_weights_too_soon no_weight sign "
    "slope_of_tanh no_slope uphill no_rate no_input unchanged change_alone bias_never_learns",
    a_filter: "no_bias bias_for_each_pixel turned no_activation step_for_relu",
    recurrent_unit: "no_bias no_memory",
    attention_row: "swapped scaled sign not_divided no_exp scores_for_shares",
}


def exercise(method):
    """Return a class test of the one ready exercise that a method works out."""
    ready = course.exercises()
    page = ready.lesson.pages[[*EXERCISES].index(method)]
    return replace(ready, lesson=replace(ready.lesson, pages=(page,)))


def questions(method, count):
    """Yield that exercise as each of so many students gets it."""
    original = exercise(method)
    for number in range(count):
        yield from assignments.questions_for(original, StudentWork(f"Student {number}", draw=0))
