"""What a student does on a lesson's page, and checks of what the page claims."""

import re
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton

from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe
from neurosim.data.split import TEST, VALIDATION
from neurosim.engine.evaluation import answer, evaluate
from neurosim.lab.evaluation.metrics import ClassCounts, groups
from neurosim.lab.evaluation.set_predictions import outcomes
from neurosim.lab.inspection.error_through_time import errors_back
from neurosim.lab.inspection.loss_landscape import path
from neurosim.lab.inspection.text_generation import TextGenerator
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.scoring import score_set
from neurosim.language import show, tr, translation
from neurosim.ui.lessons.sliders import Sliders
from neurosim.ui.settings.form import SettingsForm
from tests.photos import fruit
from tests.ui.driving import answer as reply
from tests.ui.driving import (
    cells,
    choose,
    click,
    drag,
    pane,
    pick,
    press,
    spot,
    type_in,
    wait_until,
)


def slide(*values):
    def act(window):
        (sliders,) = (s for s in pane(window, "lesson").findChildren(Sliders) if s.isVisible())
        for (slider, _), value in zip(sliders.rows.values(), values, strict=False):
            share = (10 * value - slider.minimum()) / (slider.maximum() - slider.minimum())
            click(slider, QPoint(round(8 + (slider.width() - 16) * share), 8))

    return act


def type_output_weights(*texts):
    def act(window):
        for source, text in enumerate(texts):
            click(pane(window, "network").canvas, spot(window, "weight", 1, 0, source)[0])
            type_in(None, text)

    return act


def put(key, text):
    def act(window):
        (form,) = (f for f in pane(window, "lesson").findChildren(SettingsForm) if f.isVisible())
        type_in(form.fields[key], text)

    return act


def keys(*names):
    return lambda window: press(window, *names)


def layer(window):
    return pane(window, "network").canvas.header.layers[0]


def inputs(window):
    return pane(window, "network").canvas.header.inputs.layer_menu


def codes(snapshot, layer=0):
    return (
        evaluate(snapshot.architecture, snapshot.weights, snapshot.compiled.inputs[:500])
        .layers[layer]
        .output.T
    )


def like_digits_gather(snapshot):
    """By chance, one picture in ten would have its own digit as its nearest neighbour."""
    points, examples = codes(snapshot, 1), snapshot.compiled.examples
    digits = examples.data.rows.values[
        examples.rows[:500], examples.data.columns.index(*examples.data.ignored)
    ]
    nearest = np.linalg.norm(points - points[:, None], axis=-1).argsort()[:, 1]
    return np.mean(digits == digits[nearest]) > 0.4


def claim(test):
    def act(window):
        assert test(window.session.snapshot)

    return act


def race(check):
    """`check` gets each lane's median training loss, by epoch."""

    def act(window):
        view = pane(window, "race")
        window.session.set_view(pace="flat_out")
        click(view.button)
        wait_until(lambda: view.finished)
        assert check(*median_losses(view.experiment.job))

    return act


def median_losses(job):
    return [np.median([runner.scores[:, 0, LOSS] for runner in lane], axis=0) for lane in job.lanes]


def tune(window):
    view = pane(window, "tuning")
    click(view.button)
    wait_until(lambda: view.finished)
    ranked = view.experiment.job.results
    assert {result.candidate.texts["l2"] for result in ranked[-2:]} == {show(0.3)}
    view.use_best()
    wait_until(lambda: not window.session.playback.busy)


def open_test_set(window):
    view = pane(window, "test_set")
    click(next(b for b in view.findChildren(QAbstractButton) if b.isVisible()))


def altered_accuracy(snapshot, alter):
    compiled = snapshot.compiled
    span = compiled.examples.span(VALIDATION)
    pictures = alter(compiled.inputs[span, :-1].reshape(-1, 28, 28))
    pixels = pictures.reshape(len(pictures), -1)
    said = answer(
        compiled.architecture, snapshot.weights, np.column_stack([pixels, np.ones(len(pixels))])
    )
    return np.mean(said.classes[0] == compiled.target_values[span].argmax(axis=1))


def tilted_accuracy(snapshot):
    from scipy.ndimage import rotate

    return altered_accuracy(snapshot, lambda k: rotate(k, 40, axes=(1, 2), reshape=False, order=1))


def moved_accuracy(snapshot, pixels):
    return altered_accuracy(snapshot, lambda k: np.pad(k, [(0, 0), (0, 0), (pixels, 0)])[..., :28])


def type_filter(*texts):
    def act(window):
        grids = pane(window, "cell").grids
        for source, text in enumerate(texts):
            grids.repaint()
            boxes = [box for box, q in grids.hit_regions if q.kind == "weight"]
            click(grids, boxes[source].center())
            type_in(None, text)

    return act


def sealed_score(test):
    def act(window):
        open_test_set(window)
        snapshot = window.session.snapshot
        assert test(score_set(snapshot.compiled, snapshot.weights, TEST).accuracy)

    return act


def keep_layers_for_digits(window):
    reply(tr("Keep the trained layers"))
    pick(pane(window, "data_settings").choice, tr("MNIST digits, 28×28"))
    pane(window, "lesson")


def open_photos(window):
    with tempfile.TemporaryDirectory() as folder:
        reply(fruit(Path(folder) / "fruit"), lambda dialog: click(dialog.go))
        choose(window.menus, tr("Data"), tr("Open a folder of pictures…"))


def first_weight(snapshot):
    return [float(snapshot.record.weights(4 * epoch)[0]) - 0.5 for epoch in range(13)]


def first_layer_gradient_is(test):
    def act(window):
        sizes = pane(window, "gradients").sizes
        assert test(sizes[0] / sizes[-1])

    return act


def overfits(snapshot):
    scores = snapshot.record.curves
    return (
        border_length(snapshot) > 250
        and scores[-1, 0, ACCURACY] > 0.98
        and scores[-1, 1, LOSS] > 2.5 * scores[:, 1, LOSS].min()
    )


def finds_the_other_line(snapshot):
    a, b, c = snapshot.weights
    return (-a / b, -c / b) == (3, -2)


# For each page, what the student does besides answering, and the claims to check on the way.
def validation(snapshot):
    return score_set(snapshot.compiled, snapshot.weights, VALIDATION)


def tick(key):
    def act(window):
        (form,) = (f for f in pane(window, "lesson").findChildren(SettingsForm) if f.isVisible())
        click(form.fields[key], QPoint(8, form.fields[key].height() // 2))

    return act


def in_the_language(english, italian):
    return (english if translation.current().code == "en" else italian).items()


def reads(*classes):
    def act(window):
        for sentence, expected in in_the_language(*classes):
            type_in(pane(window, "sentence").field, sentence)
            assert round(float(window.session.snapshot.trace.layers[0].output[0, 0])) == expected

    return act


def weight_of(snapshot, *terms):
    names = snapshot.compiled.encoder.names
    return next(snapshot.weights[names.index(term)] for term in terms if term in names)


def nearest(*neighbours):
    def act(window):
        view = pane(window, "embedding")
        for token, others in in_the_language(*neighbours):
            type_in(view.search, token)
            listed = re.findall(r"(\w+) \(", view.listed.text())
            assert sorted(listed[: len(others.split())]) == others.split()

    return act


def words_lie_on_a_line(snapshot):
    return abs(np.corrcoef(snapshot.matrices[0].T)[0, 1]) > 0.8


def fading(snapshot):
    """The error at the first position, as a share of that at the last."""
    (errors,) = errors_back(snapshot.compiled, snapshot.weights, np.arange(32)).values()
    return errors[0] / errors[-1]


def looks_backwards(snapshot):
    return snapshot.trace.attention(3, snapshot.column)[0, 5:9].argmax(axis=1).tolist() == [
        4,
        3,
        2,
        1,
    ]


def switch_the_head_off(window):
    click(pane(window, "network").viewpoint.off)


def written(snapshot, temperature):
    writer = TextGenerator(snapshot.compiled, snapshot.weights)
    return "".join(writer.spelled(writer.write([], 400, temperature, 0)))


def copied_share(snapshot, temperature):
    writer = TextGenerator(snapshot.compiled, snapshot.weights)
    return writer.copied(writer.read(written(snapshot, temperature))).mean()


def sums_are(*texts):
    def act(window):
        table = pane(window, "data").table
        column = table.source.titles.index(tr("Sum"))
        assert [row[column].replace(",", ".") for row in cells(table)] == [*texts]

    return act


def hidden_columns_are(*columns):
    def act(window):
        table = pane(window, "data").table
        first = table.source.titles.index("h₁")
        assert ["".join(row[k] for row in cells(table)) for k in (first, first + 1)] == [*columns]

    return act


def weights_are(snapshot, *weights):
    return [*map(float, snapshot.weights)] == [*weights]


def right_on_new(snapshot, name="moons", noise=0.4):
    """On many fresh points, this measures how far the border lies from the true one."""
    rows = generate(Recipe(name, 4000, noise, seed=99)).rows.values
    said = answer(snapshot.architecture, snapshot.weights, snapshot.compiled.encoder.encode(rows))
    return np.mean(said.classes[0] == rows[:, -1])


def border_length(snapshot):
    """In the squares of a grid."""
    cells = np.array([(x, 0.75 * y, 0) for x, y in product(np.linspace(-2.6, 2.6, 60), repeat=2)])
    said = answer(
        snapshot.architecture, snapshot.weights, snapshot.compiled.encoder.encode(cells)
    ).classes
    return sum(abs(np.diff(said.reshape(60, 60), axis=axis)).sum() for axis in (0, 1))


def follows_the_moons(snapshot):
    """No straight border gets 86%, or is as long as 120."""
    return right_on_new(snapshot) > 0.88 and 120 < border_length(snapshot) < 170


def has_four_corners(snapshot):
    (weights, biases), heights = snapshot.matrices[0], snapshot.matrices[1][:-1, 0]
    corners = np.sort(-biases / weights)
    return np.diff([-3, *corners, 3]).min() > 0.5 and abs(weights * heights).min() > 0.3


def curves_fall_together(snapshot):
    (_, first), (training, held) = snapshot.record.curves[[0, -1], :, LOSS]
    return held < first / 4 and held < 2 * training


def track(snapshot):
    """From the valley's lowest point."""
    return path(snapshot.record, snapshot.position.step, (0, 1))[1] - (4, 1)


def crossings(snapshot):
    across = track(snapshot)[:, 1]
    return np.count_nonzero(np.diff(np.sign(across[abs(across) > 0.02])))


def to_go(snapshot):
    return np.hypot(*track(snapshot)[-1])


def sets_off_diagonally(snapshot):
    along, across = track(snapshot)[2] - track(snapshot)[0]
    return along == pytest.approx(-across, rel=0.2)


def paths(count):
    def act(window):
        assert sum(len(line.getData()[0]) > 9 for line in pane(window, "cost_map").others) == count

    return act


def matters_most(*names):
    def act(window):
        (first, _), *_ = pane(window, "importance").bars.entries
        assert any(name in first for name in names)

    return act


def tally(snapshot):
    return ClassCounts.of(*outcomes(snapshot, VALIDATION, 0)[1:3], 1)


def by_sex(snapshot):
    """The men's, and then the women's."""
    found = groups(snapshot.compiled, outcomes(snapshot, VALIDATION, 0), 3)
    each = {group.name: ClassCounts.of(group.actual, group.predicted, 1) for group in found}
    return [each[tr("men")], each[tr("women")]]


def drag_threshold(value):
    def act(window):
        slider = pane(window, "confusion").threshold.slider
        drag(slider, slider.rect().center(), QPoint(round(value * slider.width()), 8))

    return act
