"""Each formula gives the numbers that stand with it, when it is worked out from its text alone."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QUrl

from neurosim.teaching.notation.quantities import Quantity
from tests.projects import document, project_of
from tests.slow import slow_except
from tests.ui import driving as d
from tests.ui import pencil
from tests.ui.pencil import ACTIVATIONS, NUMBER, compare, shown
from tests.ui.reading import catch_up, moments, painted, text_of, typeset
from tests.ui.small_networks import NETWORKS

DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ᵢ", "0123456789i")


class Block:
    """A matrix on the page: its numbers, and the kinds of number that its links lead to."""

    def __init__(self, cell):
        rows = cell.table.find_all("tr") if cell.table else [None]
        texts = [[*map(text_of, row.find_all("td") if row else [cell])] for row in rows]
        self.values = np.array([[shown(text) for text in row if text] for row in texts])
        self.kinds = {link["href"].partition(",")[0] for link in cell.find_all("a")}


def parts_of(row):
    """Return a row of a table as its texts and its blocks."""
    cells = row.find_all("td", recursive=False)
    is_block = [cell.table or re.fullmatch(rf"{NUMBER}|\?", text_of(cell)) for cell in cells]
    return [Block(k) if block else text_of(k) for k, block in zip(cells, is_block, strict=True)]


def as_python(formula):
    """Translate a formula over matrices, such as "softmax(Q · Kᵀ / √2 + M)"."""
    text = re.sub(r"h⟦\((\d+)\)⟧", r"h\1", formula.translate(DIGITS))
    text = re.sub(r"⟦([A-Za-z])⟧", r"\1", text).replace("[t]", "")
    for pattern, replacement in (
        (r"(\w+)\[t−1\]", r"before('\1')"),
        (r"(W\d+)\[x\]", r"look_up(\1, x)"),
        (r"(\w+) ∗ (\w+)", r"slide(\1, \2)"),
        (r"(max|mean)⟨(\d+)×(\d+)⟩ (\w+)", r"pool(\4, '\1', (\2, \3))"),
        (r"^(mean|last) (\w+)$", r"\1(\2)"),
        (r"\[([^⟨\]]*)\] · ", lambda match: f"beside({', '.join(match[1].split())}) · "),
        (r"^\[([^⟨]*)\]$", lambda match: f"beside({match[1].replace('  ', ', ')})"),
        (r"\[([^\]]*⟨.*⟩)\]\(", r"by_unit('\1', "),
        (r"\b(B\d+) (?=B\d+)", r"\1 | "),
        (r"(B\d+(?: \| B\d+)+)", lambda match: f"beside({match[1].replace(' |', ',')})"),
        (r"√(\d+)", r"\1**0.5"),
        (r"⟦(\d)⟧", r"**\1"),
    ):
        text = re.sub(pattern, replacement, text)
    signs = {"·": "@", "×": "*", "−": "-", "ᵀ": ".T", "√": "sqrt", "ReLU": "relu", "θ": "b"}
    for sign, replacement in signs.items():
        text = text.replace(sign, replacement)
    return text


def by_unit(names, sums):
    """Apply activations that are written as "relu⟨1⟩, softmax⟨2–3⟩"."""
    parts = re.findall(r"(\w+)⟨(\d+)(?:–(\d+))?⟩", names)
    return np.hstack([ACTIVATIONS[k](sums[:, int(a) - 1 : int(b or a)]) for k, a, b in parts])


def shifted(rows):
    return np.vstack([np.zeros((1, rows.shape[1])), rows[:-1]])


class LayerOnThePage:
    """One layer of the Layers pane: its formulas, its note and its lines of numbers."""

    def __init__(self, heading, names):
        self.formulas = [formula.strip() for formula in heading.split(";")]
        self.note, self.lines, self.steps, self.names = "", [], None, names
        self.compared = 0

    def work(self, formula, **more):
        stride = [*map(int, re.findall(r"by (\d+) (?:down|across)", self.note))] or [1, 1]
        edge = re.search(r"if the sum is ≥ (\S+),", self.note)
        is_norm = any(formula.startswith("μ") for formula in self.formulas)
        functions = {
            "sqrt": np.sqrt,
            "beside": lambda *blocks: np.hstack(blocks),
            "by_unit": by_unit,
            "look_up": lambda rows, tokens: rows[[round(k.low) for k in tokens.flat]],
            "last": lambda rows: rows[-1:],
            "mean": lambda k: k.sum(int(is_norm), keepdims=True) / k.shape[int(is_norm)],
            "slide": lambda grid, kernel: pencil.slide(grid, kernel, stride),
            "pool": lambda grid, take, size: pencil.pool(grid, take, size, stride),
            "step": pencil.each(lambda z: float(z >= float(edge[1] if edge else 0))),
        }
        return eval(as_python(formula), ACTIVATIONS | functions | self.names | more)

    def agrees(self, formula, values, **more):
        self.compared += compare(self.work(formula, **more), values, formula)

    def check(self):
        name, _, whole = self.formulas[0].split(" = ")
        lines, passed = list(self.lines), self.lines[-1]
        if whole.startswith("D ×"):
            factors, _, outputs, _, result = lines.pop()
            self.names["D"] = factors.values
            compare(factors.values * outputs.values, result.values, "dropout")
        sums, outputs = blocks_of(lines[-1])[0].values, blocks_of(lines[-1])[-1].values
        own = self.names[as_python(name)] = blocks_of(passed)[-1].values
        self._name_the_weights()
        for line in lines[:-1]:
            self._check_line(line, sums)
        state = outputs if "before dropout" in self.note else own
        before = {as_python(name): shifted(state), "c": shifted(self.names.get("c", own))}.get
        if "moves by" in self.note or "∗" in whole or "×2" in whole:
            # Of maps, only the first is given, and the formula in numbers has been worked out.
            activation = re.match(r"(?:D × )?(\w+)\(", whole)
            self.agrees(f"{activation[1] if activation else 'identity'}(z)", outputs, z=sums)
            self.names[as_python(name)] = own.reshape(1, -1)
            return
        self._split_into_heads()
        self.agrees(whole, own, before=before)
        for definition in self.formulas[1:]:
            self._check_definition(definition, before)

    def _name_the_weights(self):
        """Blocks of weights that have no name of their own stand in the order of the formulas."""
        blocks = [block for line in self.lines for block in blocks_of(line)]
        text = as_python(" ; ".join(self.formulas))
        letters = dict.fromkeys(re.findall(r"\b[WwVvUb]\d+[A-Za-z]?\b", text))
        weights = [block.values for block in blocks if block.kinds == {"weight"}]
        if "softmax(Q" in text:
            letters = [k for k in letters if not re.fullmatch(r"V\d+", k)]
        if "[t−1]" not in " ".join(self.formulas):
            self.names |= dict(zip(letters, weights, strict=False))
        if inputs := [block.values for block in blocks if block.kinds == {"input"}]:
            self.names.setdefault("x", inputs[0])

    def _check_line(self, line, sums):
        """A line names blocks, as in "M = […]", or is the formula with its numbers put in."""
        if isinstance(line[0], str) and line[0].endswith("=") and "=" not in line:
            for label, block in zip(line[::2], line[1::2], strict=True):
                name = label.removesuffix("=").strip()
                if " " in name:
                    self._split_into_heads()
                    self.agrees(name, block.values)
                else:
                    self.names[as_python(name)] = block.values
            return
        if "=" in line:
            *line, _, result = line
            sums = result.values
            if isinstance(line[0], str) and line[0].endswith("="):
                self.names[line.pop(0)[0]] = sums
            else:
                self.names["μ"], self.names["σ"] = (k.values for k in blocks_of(line)[1:])
        blocks = {f"B{n}": k.values for n, k in enumerate(line) if isinstance(k, Block)}
        formula = " ".join(k if isinstance(k, str) else f"B{n}" for n, k in enumerate(line))
        self.agrees(formula, sums, **blocks)

    def _split_into_heads(self):
        if width := re.search(r"in order, (\d+) each", self.note):
            for letter in "QKV":
                whole = self.names[letter]
                for head, part in enumerate(np.hsplit(whole, whole.shape[1] // int(width[1])), 1):
                    self.names[f"{letter}{head}"] = part

    def _check_definition(self, definition, before):
        heads = [k[1:] for k in self.names if re.fullmatch(r"A\d+", k)]
        for head in heads if "ᵢ" in definition else [""]:
            name, formula = definition.replace("ᵢ", head).split(" = ")
            self.agrees(formula, self.names[as_python(name)], before=before)

    def check_steps(self, has_changed):
        """Each block after the step is given as it was and as it is."""
        pairs = [blocks_of(line) for line in self.steps or []]
        kinds = [[block.kinds for block in pair] for pair in pairs]
        assert kinds == [[{"weight"}, {"new"}] * (len(pair) // 2) for pair in pairs]
        assert not any("new" in block.kinds for line in self.lines for block in blocks_of(line))
        assert has_changed or not pairs


def blocks_of(line):
    return [part for part in line if isinstance(part, Block)]


def layers_on(page):
    layers, names = [], {}
    for element in top_level(page)[1:]:
        if element.name == "table":
            layer = layers[-1]
            (layer.lines if layer.steps is None else layer.steps).append(parts_of(element.tr))
        elif re.match(r"\S+ = f\d", (text := text_of(element)).translate(DIGITS)):
            layers.append(LayerOnThePage(text, names))
        elif text.startswith("Then the step"):
            layers[-1].steps = []
        else:
            layers[-1].note += text
    return layers


def top_level(page):
    """Return a page's paragraphs and tables, out of the frame that Qt writes around them."""
    body = typeset(page)
    if body.table and "-qt-table-type: root" in body.table.get("style", ""):
        body = body.table.td
    return [k for k in body.find_all(["p", "table"], recursive=False) if text_of(k)]


def check_chain(page):
    """Each product is the one before it times the factor. Return how many numbers were checked."""
    tables = [k for k in top_level(page) if k.name == "table"]
    product, count = None, 0
    for row in tables[0].find_all("tr", recursive=False)[1:] if tables else []:
        _, meaning, factor, so_far = parts_of(row)
        worked = None
        if product is not None and isinstance(factor, Block):
            is_matrix = meaning.startswith("the weights")
            worked = product @ factor.values.T if is_matrix else product * factor.values
        product = so_far.values if isinstance(so_far, Block) else worked
        if worked is not None and isinstance(so_far, Block):
            count += compare(worked, product, meaning)
    return count


@pytest.mark.parametrize(
    "name", slow_except([*NETWORKS, "attention", "recurrence", "and"], "dense", "maps", "and")
)
def test_each_layers_formula_gives_the_numbers_shown(open_window, name):
    window = open_window(project_of(NETWORKS[name]) if name in NETWORKS else name)
    page, has_steps = d.pane(window, "layers").page, False
    for snapshot in moments(window, every=9):
        assert "…" not in page.toPlainText(), snapshot
        stage = window.session.snapshot.stage
        if stage and stage.phase in ("backward", "update"):
            check_chain(page)
            continue
        layers = layers_on(page)
        assert len(layers) == window.session.snapshot.architecture.depth
        for layer in layers:
            layer.check()
            layer.check_steps(window.session.snapshot.trace.update and not stage)
            assert layer.compared or stage, snapshot
            has_steps |= bool(layer.steps)
    assert has_steps


def test_attention_by_hand_shows_its_mask_and_its_zeros(open_window):
    attention = layers_on(d.pane(open_window("attention"), "layers").page)[1]
    assert "A = softmax(Q · Kᵀ + M)" in attention.formulas
    attention.names["h1"] = blocks_of(attention.lines[0])[0].values
    attention.check()
    expected = [[1, 0, 0], [0.2689, 0.7311, 0], [0.0351, 0.7054, 0.2595]]
    assert compare(np.array(expected), attention.names["A"], "the shares") == 9


@pytest.mark.parametrize("name", ["dense", "dropout", "batches", "mixed", "cut and off"])
def test_the_chain_rule_multiplies_out(open_window, name):
    window = open_window(project_of(NETWORKS[name]))
    view = d.pane(window, "layers")
    d.click(view.backward)
    for _ in range(2):
        window.session.playback.step("example")
        catch_up(window)
        assert check_chain(view.page) >= 3


def worked_out(text):
    """Work out a line of numbers, such as "0.5 · (1 − 0.25)⟦2⟧"."""
    text = re.sub(rf"(?:{NUMBER})", lambda k: k[0].replace("e", "E"), text)
    text = (
        text.replace("e⟦", "exp⟦").replace("exp⟦", "exp((").replace("⟦", "**((").replace("⟧", "))")
    )
    text = re.sub(r"\|([^|]*)\|", r"abs(\1)", text)
    text = re.sub(
        r"\d+(?:\.\d+)?(?:E−?\d+)?",
        lambda k: f"N('{k[0].replace('E', 'e').replace('−', '~')}')",
        text,
    )
    for sign, replacement in {"·": "*", "−": "-", "√": "sqrt", "σ": "sigmoid", "~": "−"}.items():
        text = text.replace(sign, replacement)
    functions = {
        "N": shown,
        "exp": np.exp,
        "ln": np.log,
        "sqrt": np.sqrt,
        "max": pencil.largest,
        "sgn": pencil.each(np.sign),
    }
    return eval(text, ACTIVATIONS | functions)


def check_explanation(page):
    """Work out each line that has numbers in it. Return how many there were."""
    count = 0
    body = typeset(page)
    for paragraph in body.find_all("p"):
        text = text_of(paragraph)
        if test := re.search(rf": +({NUMBER}) ([≥>≤<]) ({NUMBER}) ⇒", text):
            left, right = (shown(k).low for k in (test[1], test[3]))
            assert left >= right if test[2] in "≥>" else left <= right, text
            count += 1
        elif "⇒" not in text and len(sides := re.split(r" ?[=≈←] ", text)) >= 3:
            working, result = sides[-2].strip(), shown(sides[-1].strip())
            if not re.search(r"[^\W\d]", re.sub("tanh|max|sgn|ln|e|σ", "", working)):
                count += compare(worked_out(working), result, text)
    return count


@pytest.mark.parametrize("name", slow_except(NETWORKS, "dense", "maps", "recurrent"))
def test_each_explanation_works_out_from_the_last_change_back_to_the_inputs(open_window, name):
    """It follows the links from each layer's first new weight, to a few numbers of each kind."""
    window = open_window(project_of(NETWORKS[name]))
    session, page = window.session, d.pane(window, "network").explanation.page
    d.pane(window, "weights")
    session.playback.step("epoch")
    catch_up(window)
    specs, column = session.snapshot.architecture.specs, session.snapshot.column
    links = [f"new,{k},0,0,{column}" for k, spec in enumerate(specs) if spec.rows]
    links.append(f"loss,0,0,0,{column}")
    seen, count = {}, 0
    for link in links:
        kind, layer, _, source, _ = link.split(",")
        alike = seen.setdefault((kind, layer, source if kind == "inner" else ""), set())
        if link in alike or len(alike) >= 2 or kind in ("weight", "target"):
            continue
        alike.add(link)
        page.anchorClicked.emit(QUrl(link))
        catch_up(window)
        if "more term" in page.toPlainText():
            page.anchorClicked.emit(QUrl("unfold"))
        count += check_explanation(page)
        links += [k["href"] for k in typeset(page).find_all("a") if "," in k["href"]]
    assert count >= 2 * len(specs) + 2


def grids_of(window):
    """Return This cell's grids, each as its title and its cells; and its lines, by name."""
    texts = [ink.text for ink in painted(d.pane(window, "cell").grids)[0]]
    first_line = (
        next(n for n, k in enumerate(texts) if re.match("their|this example|maximum|mean", k)) - 1
    )
    grids = []
    for text in texts[:first_line]:
        if text.startswith("→"):
            grids[-1][-1] += f" {text}"
        elif re.fullmatch(rf"{NUMBER}|\?", text):
            grids[-1].append(text)
        elif text not in "×=":
            grids.append([])
    return grids, dict(zip(texts[first_line + 1 :: 2], texts[first_line::2], strict=True))


def old_values(texts, decimals=2):
    return np.array([shown(text.partition(" →")[0], decimals) for text in texts])


@pytest.mark.parametrize("name", ["maps", "padded maps", "channels"])
def test_this_cell_multiplies_and_adds_up(open_window, name):
    window = open_window(project_of(NETWORKS[name]))
    session, count, changes = window.session, 0, 0
    for _ in moments(window, every=9):
        for layer, spec in enumerate(NETWORKS[name]["network"]["layers"][:2]):
            session.select(Quantity("output", layer, example=session.snapshot.column))
            catch_up(window)
            grids, lines = grids_of(window)
            first, *rest = old_values(lines.values(), 4)
            if spec["kind"] == "pooling":
                cells = old_values(grids[0])
                worked = pencil.largest(*cells) if "maximum" in lines else cells.sum() / len(cells)
                count += compare(worked, first, "the pooling")
                continue
            patch, kernel, products = map(old_values, grids)
            count += compare(patch * kernel, products, "the products")
            count += compare(products.sum(), first, "their sum")
            count += compare(first + sum(rest[:-2]), rest[-2], "the sum")
            count += compare(ACTIVATIONS[[*lines][-1]](rest[-2]), rest[-1], "the output")
            changes += any("→" in text for text in grids[1])
    assert count > 100
    assert changes


def test_this_cell_works_out_a_filters_gradient(open_window):
    window = open_window(project_of(NETWORKS["padded maps"]))
    window.session.playback.step("example")
    for source in range(5):
        window.session.select(Quantity("weight", 0, 0, source))
        catch_up(window)
        grids, lines = grids_of(window)
        values, deltas, products = map(old_values, grids)
        total, gradient, change, new = old_values(lines.values(), 4)
        old = shown(d.pane(window, "cell").about.text().split(" = ")[1].partition(" →")[0])
        worked = [*(values * deltas), products.sum(), total, gradient * -0.1, old + change]
        assert (
            compare(np.array(worked), np.array([*products, total, gradient, change, new]), source)
            == 8
        )


def test_the_gates_give_the_memory_and_the_output(open_window):
    window = open_window(project_of(NETWORKS["lstm"]))
    gates, count = d.pane(window, "position").gates, 0
    for _ in moments(window, every=2):
        if gates.isVisible():
            texts = [ink.text.rpartition(" = ")[2] for ink in painted(gates)[0]]
            before, f, i, g, o, c, h = map(shown, texts[-13::2])
            count += compare(np.array([f * before + i * g, o * c.tanh()]), np.array([c, h]), texts)
    assert count > 20


@pytest.mark.parametrize("name", ["masked attention", "two heads"])
def test_this_row_turns_scores_into_a_mix(open_window, name):
    window = open_window(project_of(NETWORKS[name]))
    table, count = d.pane(window, "position").table, 0
    for _ in moments(window, every=7):
        rows = d.cells(table) if table.isVisible() else []
        if not rows or not rows[0][0].startswith("query"):
            continue
        matches, scores, raised, shares, values, parts = (
            np.array([*map(shown, row[1:-1])]) for row in rows[:6]
        )
        root = re.search(r"√(\d+)", rows[1][0])
        total, mix = shown(rows[2][-1]), shown(rows[5][-1])
        count += compare(matches / (int(root[1]) ** 0.5 if root else 1), scores, "the scores")
        count += compare(np.exp(scores), raised, "e to the score")
        count += compare(raised / total, shares, "the shares")
        count += compare(shares * values, parts, "share × value")
        count += compare(np.array([raised.sum(), parts.sum()]), np.array([total, mix]), "totals")
    assert count > 100


def test_a_sentences_words_add_up_to_its_sum(open_window):
    window = open_window("six_reviews")
    page = d.pane(window, "sentence").page
    for _ in range(7):
        d.press(window, "F7")
        catch_up(window)
        _, terms, total = re.search(r"sum = .*", page.toPlainText())[0].split(" = ")[:3]
        numbers = re.sub(r"[a-z]+", "", terms)
        assert compare(worked_out(numbers), shown(total.split()[0]), terms) == 1


def test_two_softmaxes_side_by_side_are_written_as_two(open_window):
    doc = document([[1], [2], [3]], [[*"ax"], [*"by"], [*"ax"]], [{"activation": "softmax"}])
    (layer,) = layers_on(d.pane(open_window(project_of(doc)), "layers").page)
    layer.check()
    assert layer.compared == 8


def test_this_row_says_when_it_has_taken_the_largest_score_off(open_window):
    attention = {"kind": "attention", "weights": [[5, 5, 1]], "causal": False}
    layers = [attention, {"kind": "summary", "take": "mean"}, {"activation": "identity"}]
    doc = document([[1, 1.02]], [2], layers, data={"sequence": 2})
    rows = d.cells(d.pane(open_window(project_of(doc)), "position").table)
    # The last position's scores are 5.1 · 5 and 5.1 · 5.1, and e to −0.51 is 0.6005.
    assert rows[2][:3] == ["e to (score − largest)", "0.6005", "1.0000"]


@pytest.mark.parametrize("delta", ["slope", "error"])
def test_this_row_multiplies_out_a_gradient_in_either_sign(open_window, delta):
    window = open_window(project_of(NETWORKS["recurrent"] | {"notation": {"delta": delta}}))
    window.session.playback.step("example")
    window.session.select(Quantity("weight"))
    catch_up(window)
    rows = d.cells(d.pane(window, "position").table)
    deltas, inputs, parts = (np.array([*map(shown, row[1:-1])]) for row in rows)
    sign = -1 if "opposite sign" in rows[2][0] else 1
    assert compare(sign * deltas * inputs, parts, rows) == 3
