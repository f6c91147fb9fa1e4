"""Every lesson, played to its end as a student would."""

import re
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton

from neurosim.data.generators import generate
from neurosim.data.split import TEST, VALIDATION
from neurosim.data.table import Recipe
from neurosim.engine.scores import answer, evaluate
from neurosim.lab.baselines import baselines
from neurosim.lab.fading import errors_back
from neurosim.lab.forecasts import same_as_last
from neurosim.lab.history import ACCURACY, LOSS
from neurosim.lab.judging import Tally, groups
from neurosim.lab.landscape import path
from neurosim.lab.outcomes import outcomes
from neurosim.lab.scoring import report
from neurosim.lab.writer import Writer
from neurosim.language import show, tr, words
from neurosim.project import files
from neurosim.project.document import AnswerTask, ChoiceTask, NumberTask, TableTask
from neurosim.teaching import course
from neurosim.ui.kit import preferences
from neurosim.ui.lessons.sliders import Sliders
from neurosim.ui.settings.form import Form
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
    settle,
    spot,
    train,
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
        (form,) = (f for f in pane(window, "lesson").findChildren(Form) if f.isVisible())
        type_in(form.fields[key], text)

    return act


def keys(*names):
    return lambda window: press(window, *names)


def layer(window):
    return pane(window, "network").canvas.header.layers[0]


def inputs(window):
    return pane(window, "network").canvas.header.inputs.activation


def codes(moment, layer=0):
    return (
        evaluate(moment.shape, moment.weights, moment.problem.inputs[:500]).layers[layer].output.T
    )


def like_digits_gather(moment):
    """By chance, one picture in ten would have its own digit as its nearest neighbour."""
    points, examples = codes(moment, 1), moment.problem.examples
    digits = examples.data.rows.values[
        examples.rows[:500], examples.data.columns.index(*examples.data.ignored)
    ]
    nearest = np.linalg.norm(points - points[:, None], axis=-1).argsort()[:, 1]
    return np.mean(digits == digits[nearest]) > 0.4


def claim(test):
    def act(window):
        assert test(window.session.moment)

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


def altered_accuracy(moment, alter):
    problem = moment.problem
    span = problem.examples.span(VALIDATION)
    pictures = alter(problem.inputs[span, :-1].reshape(-1, 28, 28))
    pixels = pictures.reshape(len(pictures), -1)
    said = answer(problem.shape, moment.weights, np.column_stack([pixels, np.ones(len(pixels))]))
    return np.mean(said.classes[0] == problem.wanted[span].argmax(axis=1))


def tilted_accuracy(moment):
    from scipy.ndimage import rotate

    return altered_accuracy(moment, lambda k: rotate(k, 40, axes=(1, 2), reshape=False, order=1))


def moved_accuracy(moment, pixels):
    return altered_accuracy(moment, lambda k: np.pad(k, [(0, 0), (0, 0), (pixels, 0)])[..., :28])


def type_filter(*texts):
    def act(window):
        grids = pane(window, "cell").grids
        for source, text in enumerate(texts):
            grids.repaint()
            boxes = [box for box, q in grids.spots if q.kind == "weight"]
            click(grids, boxes[source].center())
            type_in(None, text)

    return act


def sealed_score(test):
    def act(window):
        open_test_set(window)
        moment = window.session.moment
        assert test(report(moment.problem, moment.weights, TEST).accuracy)

    return act


def keep_layers_for_digits(window):
    reply(tr("Keep the trained layers"))
    pick(pane(window, "data_settings").choice, tr("MNIST digits, 28×28"))
    pane(window, "lesson")


def open_photos(window):
    with tempfile.TemporaryDirectory() as folder:
        reply(fruit(Path(folder) / "fruit"), lambda dialog: click(dialog.go))
        choose(window.menus, tr("Data"), tr("Open a folder of pictures…"))


def first_weight(moment):
    return [float(moment.run.weights(4 * epoch)[0]) - 0.5 for epoch in range(13)]


def first_layer_gradient_is(test):
    def act(window):
        sizes = pane(window, "gradients").sizes
        assert test(sizes[0] / sizes[-1])

    return act


def overfits(moment):
    scores = moment.run.curves.scores
    return (
        border_length(moment) > 250
        and scores[-1, 0, ACCURACY] > 0.98
        and scores[-1, 1, LOSS] > 2.5 * scores[:, 1, LOSS].min()
    )


def finds_the_other_line(moment):
    a, b, c = moment.weights
    return (-a / b, -c / b) == (3, -2)


# For each page, what the student does besides answering, and the claims to check on the way.
def validation(moment):
    return report(moment.problem, moment.weights, VALIDATION)


def tick(key):
    def act(window):
        (form,) = (f for f in pane(window, "lesson").findChildren(Form) if f.isVisible())
        click(form.fields[key], QPoint(8, form.fields[key].height() // 2))

    return act


def in_the_language(english, italian):
    return (english if words.current().code == "en" else italian).items()


def reads(*classes):
    def act(window):
        for sentence, expected in in_the_language(*classes):
            type_in(pane(window, "sentence").field, sentence)
            assert round(float(window.session.moment.trace.layers[0].output[0, 0])) == expected

    return act


def weight_of(moment, *terms):
    names = moment.problem.encoder.names
    return next(moment.weights[names.index(term)] for term in terms if term in names)


def nearest(*neighbours):
    def act(window):
        view = pane(window, "embedding")
        for token, others in in_the_language(*neighbours):
            type_in(view.search, token)
            listed = re.findall(r"(\w+) \(", view.listed.text())
            assert sorted(listed[: len(others.split())]) == others.split()

    return act


def words_lie_on_a_line(moment):
    return abs(np.corrcoef(moment.matrices[0].T)[0, 1]) > 0.8


def fading(moment):
    """The error at the first position, as a share of that at the last."""
    (errors,) = errors_back(moment.problem, moment.weights, np.arange(32)).values()
    return errors[0] / errors[-1]


def looks_backwards(moment):
    return moment.trace.attention(3, moment.column)[0, 5:9].argmax(axis=1).tolist() == [4, 3, 2, 1]


def switch_the_head_off(window):
    click(pane(window, "network").viewpoint.off)


def written(moment, temperature):
    writer = Writer(moment.problem, moment.weights)
    return "".join(writer.spelled(writer.write([], 400, temperature, 0)))


def copied_share(moment, temperature):
    writer = Writer(moment.problem, moment.weights)
    return writer.copied(writer.read(written(moment, temperature))).mean()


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


def weights_are(moment, *weights):
    return [*map(float, moment.weights)] == [*weights]


def right_on_new(moment, name="moons", noise=0.4):
    """On many fresh points, this measures how far the border lies from the true one."""
    rows = generate(Recipe(name, 4000, noise, seed=99)).rows.values
    said = answer(moment.shape, moment.weights, moment.problem.encoder.encode(rows))
    return np.mean(said.classes[0] == rows[:, -1])


def border_length(moment):
    """In the squares of a grid."""
    cells = np.array([(x, 0.75 * y, 0) for x, y in product(np.linspace(-2.6, 2.6, 60), repeat=2)])
    said = answer(moment.shape, moment.weights, moment.problem.encoder.encode(cells)).classes
    return sum(abs(np.diff(said.reshape(60, 60), axis=axis)).sum() for axis in (0, 1))


def follows_the_moons(moment):
    """No straight border gets 86%, or is as long as 120."""
    return right_on_new(moment) > 0.88 and 120 < border_length(moment) < 170


def has_four_corners(moment):
    (weights, biases), heights = moment.matrices[0], moment.matrices[1][:-1, 0]
    corners = np.sort(-biases / weights)
    return np.diff([-3, *corners, 3]).min() > 0.5 and abs(weights * heights).min() > 0.3


def curves_fall_together(moment):
    (_, first), (training, held) = moment.run.curves.scores[[0, -1], :, LOSS]
    return held < first / 4 and held < 2 * training


def track(moment):
    """From the valley's lowest point."""
    return path(moment.run, moment.position.step, (0, 1))[1] - (4, 1)


def crossings(moment):
    across = track(moment)[:, 1]
    return np.count_nonzero(np.diff(np.sign(across[abs(across) > 0.02])))


def to_go(moment):
    return np.hypot(*track(moment)[-1])


def sets_off_diagonally(moment):
    along, across = track(moment)[2] - track(moment)[0]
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


def tally(moment):
    return Tally.of(*outcomes(moment, VALIDATION, 0)[1:3], 1)


def by_sex(moment):
    """The men's, and then the women's."""
    found = groups(moment.problem, outcomes(moment, VALIDATION, 0), 3)
    each = {group.name: Tally.of(group.actual, group.predicted, 1) for group in found}
    return [each[tr("men")], each[tr("women")]]


def drag_threshold(value):
    def act(window):
        slider = pane(window, "confusion").threshold.slider
        drag(slider, slider.rect().center(), QPoint(round(value * slider.width()), 8))

    return act


PLAYS = {
    "neuron": [[slide(1, 1.5)], [], [], [], []],
    "gates": [
        [],
        [sums_are("−1.5", "−0.5", "−0.5", "0.5")],
        [slide(1, 1, -0.5)],
        [slide(-1, 0.5)],
        [],
    ],
    "perceptron": [
        [],
        [keys("F7", "F7")],
        [],
        [train, claim(lambda m: weights_are(m, 0.1, 0.1, -0.1))],
        [train, claim(lambda m: weights_are(m, 0.1, 0.1, -0.2))],
        [],
    ],
    "line": [
        [],
        [slide(-2, 1, 1)],
        [train, claim(finds_the_other_line)],
        [
            train,
            put("count", "100"),
            train,
            claim(lambda m: right_on_new(m, "line", 0) > 0.975),
        ],
        [],
    ],
    "descent": [
        [],
        [],
        [
            train,
            claim(
                lambda m: first_weight(m)[1] == pytest.approx(1.88) and first_weight(m)[-1] > 0.9
            ),
        ],
        [train, claim(lambda m: 0 < first_weight(m)[4] < 0.06 and m.scores[0, LOSS] > 0)],
        [
            train,
            claim(lambda m: first_weight(m)[1:3] == pytest.approx([-1.6, 1.28])),
            keys("Ctrl+R"),
            put("rate", "1,1"),
            train,
        ],
        [put("rate", "0.5"), keys("F7"), claim(lambda m: m.weights[0] == pytest.approx(0.5))],
    ],
    "xor": [
        [train, claim(lambda m: m.run.verdict is None)],
        [train],
        [type_output_weights("1", "-2", "-0.5"), hidden_columns_are("0111", "0001")],
        [],
        [train],
        [],
    ],
    "backpropagation": [
        [],
        [],
        [],
        [],
        [train, claim(lambda m: m.run.curves.scores[50, 0, LOSS] > 0.6)],
        [train, claim(lambda m: np.array_equal(*m.matrices[0].T) and m.scores[0, LOSS] > 0.4)],
        [train, claim(lambda m: 0.3 < m.scores[0, LOSS] < 0.4)],
    ],
    "activations": [
        [
            train,
            claim(lambda m: m.scores[0, ACCURACY] < 0.7),
            lambda w: choose(layer(w).activation, "ReLU"),
            train,
        ],
        [],
        [train, claim(has_four_corners)],
        [
            first_layer_gradient_is(lambda ratio: ratio < 0.02),
            train,
            claim(lambda m: m.scores[0, LOSS] > 0.68),
        ],
        [
            first_layer_gradient_is(lambda ratio: 0.2 < ratio < 5),
            train,
            claim(lambda m: right_on_new(m, "moons", 0.2) > 0.96),
        ],
        [],
    ],
    "outputs": [[train], [claim(curves_fall_together)], [train], [train], [], []],
    "depth": [
        [
            train,
            claim(lambda m: m.scores[0, LOSS] > 0.1),
            *[lambda w: click(layer(w).more), train] * 4,
        ],
        [claim(lambda m: m.shape.count == 105)],
        [race(lambda wide, deep: deep[-1] < wide[-1] / 2)],
        [train],
        [],
    ],
    "optimizers": [
        [race(lambda one, ten, whole: one[-1] < ten[-1] < whole[-1])],
        [train, claim(lambda m: crossings(m) > 10 and to_go(m) > 0.8)],
        [train, claim(lambda m: to_go(m) < 0.2), paths(1)],
        [train, claim(lambda m: crossings(m) <= 1 and sets_off_diagonally(m)), paths(2)],
        [
            train,
            claim(lambda m: crossings(m) >= 1 and sets_off_diagonally(m) and to_go(m) < 0.2),
            paths(3),
        ],
        [race(lambda sgd, *others: all(sgd[-1] > 1.5 * other[-1] for other in others))],
    ],
    "overfitting": [
        [train, claim(overfits), claim(lambda m: m.shape.count == 337 and right_on_new(m) < 0.86)],
        [train, claim(lambda m: right_on_new(m) < 0.86 and m.scores[0, LOSS] > 0.3)],
        [put("patience", "50"), train, claim(follows_the_moons)],
        [put("l2", "0.003"), train, claim(follows_the_moons)],
        [
            put("l1", "0.001"),
            train,
            claim(lambda m: follows_the_moons(m) and np.mean(abs(m.weights) < 0.01) > 0.7),
        ],
        [put("dropout", "0.25"), train, claim(follows_the_moons)],
        [put("l2", "0.03"), train, claim(lambda m: right_on_new(m) < 0.86)],
    ],
    "tuning": [[train], [], [tune, train], [open_test_set], []],
    "multitask": [[train], [], [], []],
    "own-data": [[], [], [train], [matters_most("petal", "petal")], []],
    "shortcuts": [
        [train, claim(lambda m: m.scores[0, ACCURACY] <= 0.75)],
        [
            lambda w: choose(
                inputs(w), tr("Connect to"), f"{tr('Output')}: {tr('Skip connection')}"
            ),
            train,
        ],
        [],
        [
            first_layer_gradient_is(lambda ratio: ratio < 0.001),
            train,
            claim(lambda m: m.scores[0, LOSS] > 0.68),
        ],
        [first_layer_gradient_is(lambda ratio: ratio > 0.01), train],
        [first_layer_gradient_is(lambda ratio: 0.1 < ratio < 10), train],
        [],
    ],
    "mistakes": [
        [claim(lambda m: tally(m)[1:3] == (13, 7))],
        [],
        [drag_threshold(0.2), claim(lambda m: tally(m).missed < 5 and tally(m).false_alarms > 20)],
        [],
        [claim(lambda m: sum(tally(m)[:2]) > sum(tally(m)) / 3)],
        [],
    ],
    "fairness": [
        [train, claim(lambda m: round(validation(m).accuracy, 2) == 0.95)],
        [claim(lambda m: [each[:2] for each in by_sex(m)] == [(345, 6), (1, 40)])],
        [matters_most("chest pain", "dolore al petto")],
        [train, claim(lambda m: by_sex(m)[1].recall > 0.6 and by_sex(m)[0].alarm_rate > 0.2)],
        [train, claim(lambda m: all(each.alarm_rate < 0.03 for each in by_sex(m)))],
        [],
    ],
    "digits": [
        [],
        [train],
        [claim(lambda m: tilted_accuracy(m) < 0.55)],
        [train, claim(lambda m: tilted_accuracy(m) > 0.8)],
        [],
    ],
    "filters": [
        [],
        [keys(*["F7"] * 45), claim(lambda m: m.matrices[0][:3, 0].tolist() == [-1, 0, 1])],
        [type_filter("1", "1", "1", "0", "0", "0", "-1", "-1", "-1")],
        [],
        [],
        [],
    ],
    "convolution": [
        [
            train,
            claim(lambda m: 0.92 < moved_accuracy(m, 0) < 0.94),
            claim(lambda m: 0.4 < moved_accuracy(m, 3) < 0.56),
        ],
        [train, claim(lambda m: round(50890 / m.shape.count) == 6)],
        [claim(lambda m: 0.7 < moved_accuracy(m, 3) < 0.82 and moved_accuracy(m, 7) < 0.3)],
        [],
        [],
        [],
    ],
    "own-pictures": [
        [train],
        [sealed_score(lambda share: share < 0.45)],
        [train, sealed_score(lambda share: share > 0.95)],
        [train, keep_layers_for_digits, train],
        [open_photos, train],
        [],
    ],
    "autoencoder": [
        [train],
        [claim(lambda m: np.mean(abs(codes(m) - 0.5) > 0.4) > 0.6)],
        [train, claim(lambda m: (abs(codes(m) - 0.5).max(axis=1) > 0.4).all())],
        [train, claim(like_digits_gather)],
        [],
        [],
    ],
    "reviews": [
        [],
        [],
        [
            train,
            reads({"funny book": 1, "boring book": 0}, {"libro divertente": 1, "libro noioso": 0}),
        ],
        [train, claim(lambda m: 0.73 < validation(m).accuracy < 0.83)],
        [reads({"not excellent": 1, "not bad": 0}, {"non ottimo": 1, "niente male": 0})],
        [tick("pairs"), train, claim(lambda m: weight_of(m, "not bad", "niente male") > 0.5)],
        [],
    ],
    "embeddings": [
        [],
        [],
        [
            train,
            nearest(
                {"cat": "dog mouse", "bread": "cheese meat", "poet": "doctor teacher"},
                {"gatto": "cane topo", "pane": "carne formaggio", "poeta": "dottore maestro"},
            ),
        ],
        [train, nearest({"said": "asked"}, {"dice": "chiede"})],
        [train, claim(words_lie_on_a_line)],
        [],
    ],
    "memory": [
        [],
        [],
        [
            train,
            claim(
                lambda m: (
                    validation(m).rmse < 20 and round(same_as_last(m.problem, VALIDATION)) == 31
                )
            ),
        ],
        [train, claim(lambda m: validation(m).accuracy < 0.32 and fading(m) < 0.05)],
        [train, claim(lambda m: fading(m) > 0.25)],
        [],
    ],
    "attention": [
        [],
        [],
        [],
        [claim(lambda m: m.trace.layers[-1].output[2::3, 0].argmax() == 2), train],
        [
            train,
            claim(looks_backwards),
            switch_the_head_off,
            claim(lambda m: validation(m).accuracy < 0.5),
        ],
        [],
    ],
    "language-model": [
        [],
        [train, claim(lambda m: validation(m).loss < baselines(m.problem)[1].loss - 0.3)],
        [claim(lambda m: len({*written(m, 0).split("\n")[1:-1]}) == 1)],
        [train, claim(lambda m: copied_share(m, 0.2) > 0.9 > 2 * copied_share(m, 1.5))],
        [],
        [],
        [],
    ],
}


def answer_the_questions(window, boxes):
    tutor = window.session.tutor
    for box in boxes:
        question, task = box.question, box.question.task
        if isinstance(task, NumberTask | TableTask):
            for blank in question.all_blanks:
                assert tutor.waiting == (question, blank)
                value = question.table.working(blank.example).value(blank.quantity)
                if isinstance(task, TableTask):
                    press(window, "Return")
                type_in(getattr(box, "field", None), show(value))
        elif isinstance(task, AnswerTask):
            type_in(box.field, show(task.answer + 1))
            assert box.hint.isVisible()
            type_in(box.field, show(task.answer))
        elif isinstance(task, ChoiceTask):
            click(box.options[(task.right + 1) % len(box.options)])
            assert box.hint.isVisible()
            click(box.options[task.right])


def test_every_lesson_has_a_play():
    assert list(PLAYS) == list(course.paths())


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("name", PLAYS)
def test_a_lesson_plays_to_its_end_and_its_claims_hold(open_window, name, language):
    window = open_window(language=language)
    window.documents.open_lesson(name)
    assert len(PLAYS[name]) == len(window.session.project.lesson.pages)
    for actions in PLAYS[name]:
        view = pane(window, "lesson")
        assert "{" not in view.text.text()
        assert "<b>?" not in view.text.text()
        assert not window.session.tutor.trouble
        assert not any(box.done.isVisible() for box in view.boxes)
        for act in actions:
            act(window)
        answer_the_questions(window, view.boxes)
        settle()
        assert [box.ask.text() for box in view.boxes if not box.done.isVisible()] == []
        click(view.next)
    assert preferences.read().lessons[name].done
    assert window.start_screen.tiles[list(PLAYS).index(name)].status == "✓ " + tr("finished")


@pytest.mark.parametrize("name", PLAYS)
def test_a_lesson_has_the_form_of_a_good_one(name):
    lesson = files.load(course.paths()[name]).lesson
    tasks = [task for page in lesson.pages for task in page.tasks]
    lengths = [len(text.split()) for page in lesson.pages for text in (page.text.en, page.text.it)]
    assert 4 <= len(lesson.pages) <= 7
    assert 50 <= min(lengths) <= max(lengths) <= 120
    assert sum(isinstance(task, NumberTask | AnswerTask) for task in tasks) >= 2
    for task in tasks:
        if isinstance(task, ChoiceTask):
            assert [bool(reason) for reason in task.reasons].count(True) == len(task.options) - 1
