"""Each canvas's numbers follow from the numbers that it paints beside them.

The weights that a canvas has no room for are read from the Weights pane, before and after the step.
"""

import re
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt

from neurosim.lab.runs.stages import Position
from tests.projects import EDGE, project_of
from tests.slow import slow_except
from tests.ui import driving as d
from tests.ui import pencil
from tests.ui.pencil import ACTIVATIONS, NUMBER, Range, shown
from tests.ui.reading import catch_up, moments, painted
from tests.ui.small_networks import NETWORKS

# On a laptop, a label or two of these has room only for the old value.
CROWDED = {"batches", "mixed", "norm", "lstm"}


class Drawn:
    """The numbers on the canvas. Only which number stands where is asked of the product."""

    def __init__(self, window):
        self.window, self.canvas = window, d.pane(window, "network").canvas
        self.texts, self.old, self.new, self.values = {}, {}, {}, {}
        self.crossed, self.dropout, self.notes = set(), {}, []

    def read(self):
        texts, crosses = painted(self.canvas)
        by_spot = defaultdict(list)
        for text, box in texts:
            if factor := re.search(rf"(?:^|dropout )× ({NUMBER})$", text):
                nearest = min(
                    self.canvas.hit_regions, key=lambda k: self._distance(k, box.center())
                )
                self.dropout[nearest.quantity.layer] = shown(factor[1])
            if found := self._at(box.center()):
                by_spot[found].append(text)
            else:
                self.notes.append(text)
        for (key, _, decimals), lines in by_spot.items():
            self._take(key, " ".join(lines), decimals)
        self.crossed |= {self._at(middle)[0] for middle in crosses}
        return texts

    @staticmethod
    def _distance(spot, point):
        is_unit = spot.quantity.kind in ("output", "delta")
        return (spot.box.center() - point).manhattanLength() if is_unit else np.inf

    def _at(self, point):
        """Return the number at a point, the place of its label, and its fewest decimals."""
        for place, spot in reversed([*enumerate(self.canvas.hit_regions)]):
            if spot.box.contains(point):
                kind, layer, unit, source, _ = spot.cell_at(point).quantity
                if kind == "inner":
                    inner = self.window.session.snapshot.architecture.inner[source]
                    kind, source = inner.symbol, inner.key or 0
                is_label = kind in ("weight", "delta", "loss") and not spot.cells
                return (kind, layer, unit, source), place, 4 if is_label else 2
        return None

    def _take(self, key, text, decimals):
        self.texts[key] = text
        before, arrow, after = text.partition("→")
        numbers = [shown(k, decimals) for k in re.findall(NUMBER, before)]
        if key[0] == "weight" and arrow:
            self.new[key[1:]] = shown(re.search(NUMBER, after)[0], decimals)
        if numbers:
            kinds = {"weight": (self.old, key[1:]), "new": (self.new, key[1:])}
            found, place = kinds.get(key[0], (self.values, key))
            found[place] = numbers[0]


class Working:
    """One example worked through a network by pencil, and held against what is drawn."""

    def __init__(self, doc, drawn, matrices):
        self.doc, self.drawn, self.matrices = doc, drawn, matrices
        self.length = doc["data"].get("sequence")
        self.bias_sign = -1 if doc.get("notation", {}).get("threshold") else 1
        self.checked = set()

    def run(self):
        passed = [self._inputs()]
        for layer, spec in enumerate(self.doc["network"]["layers"]):
            self.layer, self.spec = layer, spec
            read = [passed[k] for k in self.spec.get("from", [self.layer])]
            outputs = getattr(self, self.spec.get("kind", "dense"))(*read)
            passed.append(self._passed_on(self.take("output", outputs)))
        self._loss(passed[-1])
        drawn_outputs = {key for key in self.drawn.values if key[0] == "output"}
        assert drawn_outputs <= self.checked

    def _inputs(self):
        """Return a row for each position, or the picture's one map."""
        data, drawn = self.doc["data"], self.drawn
        keys = sorted(key for key in drawn.texts if key[0] == "input")
        if "tokens" in data:
            return [data["tokens"].index(drawn.texts[key]) for key in keys]
        values = np.array([drawn.values[key] for key in keys])
        if "image" in data:
            return values.reshape(1, *data["image"])
        return values[:, None] if self.length else values[None]

    def _units(self, values, position=0):
        """Yield each place in an array of a layer's values, with its unit's number."""
        is_summed_up = any(
            spec.get("kind") == "summary"
            for spec in self.doc["network"]["layers"][: self.layer + 1]
        )
        for number, place in enumerate(np.ndindex(values.shape)):
            if self.length and not is_summed_up:
                yield place, place[1] * self.length + place[0] + position
            else:
                yield place, number

    def take(self, kind, worked, position=0):
        """Compare worked values with those that are drawn, and go on with the drawn ones."""
        values = worked.copy()
        for place, unit in self._units(worked, position):
            values[place] = self._take_one((kind, self.layer, unit, 0), worked[place])
        return values

    def _take_one(self, key, worked):
        if key not in self.drawn.values:
            return worked
        if pencil.compare(worked, self.drawn.values[key], key):
            self.checked.add(key)
        return self.drawn.values[key]

    def _passed_on(self, outputs):
        factor, passed = self.drawn.dropout.get(self.layer, 1), outputs.copy()
        for place, unit in self._units(outputs):
            key = "output", self.layer, unit, 0
            if key in self.drawn.crossed:
                passed[place] = pencil.exact(0)
            elif key in self.drawn.texts or not self.spec.get("dropout"):
                passed[place] *= factor
            else:
                # Its cell shows a δ instead, and does not say whether it was dropped.
                passed[place] *= Range(0, 1 / (1 - self.spec["dropout"]))
        return passed

    def _loss(self, outputs):
        targets = [value for key, value in self.drawn.values.items() if key[0] == "target"]
        if self.spec["activation"] == "identity" and len(targets) == outputs.size == 1:
            self._take_one(("loss", 0, 0, 0), (outputs.flat[0] - targets[0]) ** 2 / 2)

    @property
    def matrix(self):
        """The layer's weights: those that are drawn, and the rest from the Weights pane."""
        matrix = self.matrices[self.layer].copy()
        for (layer, unit, source), weight in self.drawn.old.items():
            if layer == self.layer:
                matrix[source, unit] = weight
        return matrix

    def _weighted(self, rows):
        matrix = self.matrix
        return rows @ matrix[:-1] + matrix[-1] * self.bias_sign

    def _activated(self, sums):
        name = self.spec["activation"]
        if name == "step":
            edge = float(re.search(r"step at (\S+)", " ".join(self.drawn.notes) + " ")[1])
            return pencil.each(lambda z: float(z >= edge))(sums)
        if isinstance(name, str):
            return ACTIVATIONS[name](sums)
        return np.array([[ACTIVATIONS[k](z) for k, z in zip(name, sums[0], strict=True)]])

    def dense(self, *read):
        rows = np.hstack([k.reshape(1, -1) if k.ndim == 3 else k for k in read])
        self._update(rows)
        return self._activated(self.take("sum", self._weighted(rows)))

    def _update(self, rows):
        """In plain descent, a weight changes by the rate times its unit's δ times its input."""
        training = self.doc["training"]
        if self.length or training.keys() - {"rate", "epochs"}:
            return
        for (layer, unit, source), new in self.drawn.new.items():
            if layer == self.layer and (delta := self.drawn.values.get(("delta", layer, unit, 0))):
                change = training["rate"] * delta * [*rows[0], 1][source]
                pencil.compare(self.matrix[source, unit] - change, new, "the update")

    def add(self, *read):
        return sum(read)

    def norm(self, rows):
        mean = self.take("μ", rows.sum(axis=1, keepdims=True) / rows.shape[1])
        variance = ((rows - mean) ** 2).sum(axis=1, keepdims=True) / rows.shape[1]
        spread = self.take("σ", np.sqrt(variance + 1e-5))
        return (rows - mean) / spread * self.matrix[0] + self.matrix[1]

    def convolution(self, maps):
        pad, stride = self.spec.get("padding", 0), [self.spec.get("stride", 1)] * 2
        maps = np.pad(maps, [(0, 0), (pad, pad), (pad, pad)])
        filters = self.matrix[:-1].T.reshape(np.shape(self.spec["weights"]))
        if any("flipped" in note for note in self.drawn.notes):
            filters = filters[..., ::-1, ::-1]
        sums = [
            sum(pencil.slide(*pair, stride) for pair in zip(maps, own, strict=True)) + bias
            for own, bias in zip(filters, self.matrix[-1], strict=True)
        ]
        return self._activated(np.array(sums))

    def pooling(self, maps):
        take, stride = self.spec.get("take", "max"), [self.spec.get("stride", 2)] * 2
        return np.array([pencil.pool(each, take, (2, 2), stride) for each in maps])

    def embedding(self, tokens):
        return self.matrix[tokens]

    def positions(self, rows):
        return rows + self.matrix[: len(rows)]

    def summary(self, rows):
        return rows[-1:] if self.spec["take"] == "last" else rows.sum(axis=0)[None] / len(rows)

    def recurrent(self, rows):
        states = [np.zeros((1, self.matrix.shape[1]))]
        for t, row in enumerate(rows):
            sums = self._weighted(np.hstack([row[None], states[-1]]))
            states.append(self.take("output", self._activated(sums), t))
        return np.vstack(states[1:])

    def lstm(self, rows):
        memory = np.zeros((1, self.matrix.shape[1] // 4))
        states, squashes = [memory], ("sigmoid", "sigmoid", "tanh", "sigmoid")
        for t, row in enumerate(rows):
            sums = np.hsplit(self._weighted(np.hstack([row[None], states[-1]])), 4)
            i, f, g, o = (
                self.take(gate, ACTIVATIONS[squash](z), t)
                for gate, squash, z in zip("ifgo", squashes, sums, strict=True)
            )
            memory = self.take("c", f * memory + i * g, t)
            states.append(self.take("output", o * np.tanh(memory), t))
        return np.vstack(states[1:])

    def attention(self, rows):
        parts, heads = np.hsplit(self._weighted(rows), 3), self.spec.get("heads", 1)
        by_head = [np.hsplit(self.take(k, v), heads) for k, v in zip("qkv", parts, strict=True)]
        mixes = []
        for head, (q, k, v) in enumerate(zip(*by_head, strict=True)):
            scores = q @ k.T / (np.sqrt(q.shape[1]) if self.spec.get("scaled", True) else 1)
            if self.spec["causal"]:
                scores = scores + np.where(np.tri(len(rows)), 0, -np.inf)
            shares = pencil.softmax(scores)
            for query, key in np.ndindex(shares.shape):
                unit = head * q.shape[1] * self.length + query
                self._take_one(("a", self.layer, unit, key), shares[query, key])
            mixes.append(shares @ v)
        return np.hstack(mixes)


def weights_by_update(window):
    """Read the Weights pane after each update of the whole run, and go back to the start."""
    session, shape = window.session, window.session.snapshot.architecture
    view, found = d.pane(window, "weights"), {}
    for step in range(
        session.project.training.epochs * session.snapshot.compiled.training_count + 1
    ):
        session.playback.go_to(Position(step))
        catch_up(window)
        matrices = found[session.snapshot.compiled.updates_at(step)] = {}
        for index, layer in enumerate(view.layers.options):
            view.layers.activated.emit(index)
            matrices[layer] = np.array([[*map(shown, row[1:])] for row in d.cells(view.table)])
    session.playback.go_to(Position(0))
    d.pane(window, "position" if shape.sequence_length else "cell" if shape.has_maps else "steps")
    return found


def check(window, name, weights, snapshot):
    session, drawn = window.session, Drawn(window)
    texts = drawn.read()
    pairs = combinations(texts, 2)
    assert [(a.text, b.text) for a, b in pairs if a.box.intersects(b.box)] == [], snapshot
    if session.viewpoint.is_folded:
        for position in range(session.snapshot.architecture.sequence_length):
            session.set_viewpoint(position=position)
            drawn.read()
    update = session.snapshot.trace.update
    number = (
        update.number - 1
        if update
        else session.snapshot.compiled.updates_at(session.open_project.position.step)
    )
    Working(NETWORKS[name], drawn, weights[number]).run()
    # Each weight is the old one, and once the step is over it is followed by the new one.
    assert drawn.new.keys() <= drawn.old.keys(), snapshot
    is_over = update and session.snapshot.latest_update is session.snapshot.trace
    without_new = 0
    for (layer, unit, source), value in drawn.old.items():
        assert value.agrees_with(weights[number][layer][source, unit]), snapshot
        if drawn_new := drawn.new.get((layer, unit, source)):
            assert drawn_new.agrees_with(weights[number + 1][layer][source, unit]), snapshot
        elif is_over:
            without_new += not value.agrees_with(weights[number + 1][layer][source, unit])
    assert without_new <= (2 if name in CROWDED else 0), snapshot
    return drawn


def laptop(window):
    window.resize(1366, 745)
    d.settle()
    return window


FOLDED = [(name, True) for name in ("recurrent", "two recurrent units", "every position")]


@pytest.mark.parametrize(
    ("name", "is_folded"),
    slow_except(
        [(name, False) for name in NETWORKS] + FOLDED,
        ("neuron", False),
        ("dense", False),
        ("maps", False),
    ),
)
def test_the_canvas_adds_up_before_during_and_after_a_step(open_window, name, is_folded):
    window = laptop(open_window(project_of(NETWORKS[name])))
    weights = weights_by_update(window)
    window.session.set_viewpoint(is_folded=is_folded)
    for snapshot in moments(window):
        drawn = check(window, name, weights, snapshot)
    last = len(NETWORKS[name]["network"]["layers"]) - 1
    assert ("output", last, 0, 0) in drawn.values


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", ("w = 2 → 1.975", "u = 0.5 → 0.44")), ("it", ("w = 2 → 1,975", "u = 0,5 → 0,44"))],
)
def test_the_recurrent_unit_by_hand_shows_its_epoch_as_old_to_new(open_window, language, expected):
    window = laptop(open_window("recurrence", language))
    d.press(window, "F8")
    catch_up(window)
    texts, _ = painted(d.pane(window, "network").canvas)
    page = " ".join(ink.text for ink in texts)
    assert [page.count(label) for label in expected] == [4, 3]


def test_a_neuron_that_trains_fast_shows_the_weights_that_made_its_sum(open_window):
    doc = NETWORKS["neuron"]
    window = laptop(open_window(project_of(doc)))
    weights = weights_by_update(window)
    window.session.playback.go_to(Position(1))
    drawn = Drawn(window)
    window.session.playback.play()
    assert window.session.playback.is_playing_fast
    drawn.read()
    assert len(drawn.old) == 3
    Working(doc, drawn, weights[0]).run()


def test_a_scaled_sequence_also_gives_the_output_that_its_weights_make(open_window):
    doc = NETWORKS["recurrent"]
    window = laptop(open_window(project_of(doc | {"data": doc["data"] | {"scale": True}})))
    (drawn := Drawn(window)).read()
    (scaled,) = (k.text for k in drawn.canvas.hit_regions if k.text.startswith("scaled"))
    worked = drawn.old[2, 0, 0] * drawn.values["output", 1, 0, 0] + drawn.old[2, 0, 1]
    assert worked.agrees_with(shown(scaled.split()[1]))


@pytest.mark.parametrize("language", ["en", "it"])
def test_on_a_projector_a_filter_has_its_new_weights_too(open_window, language):
    """The error of 1 reaches the right-hand weights through pixels that add up to 4 and 3."""
    window = open_window(project_of(EDGE), language)
    d.press(window, "F11", "2")
    window.setWindowState(Qt.WindowState.WindowNoState)
    laptop(window).session.playback.step("example")
    catch_up(window)
    texts = [ink.text.replace(",", ".") for ink in painted(d.pane(window, "network").canvas)[0]]
    assert texts[texts.index("↓") - 8 : texts.index("↓")] == [
        *["−1", "1"] * 2,
        "−1",
        "0.96",
        "−1",
        "0.97",
    ]
