from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from neurosim import RESOURCES
from neurosim.data.datasets.builtin import DATA_SETS, GeneratedDataSet, TextDataSet
from neurosim.data.datasets.patients import WOMEN
from neurosim.data.datasets.sequence_puzzles import TEXTS
from neurosim.data.split import TEST, split
from neurosim.language import translation
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue

CLOTHES = (
    *("T-shirt", "trousers", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
)
PUBLISHED = {
    "iris": (150, 4, {"setosa": 50, "versicolor": 50, "virginica": 50}),
    "penguins": (344, 6, {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}),
    "wine": (178, 13, {"cultivar 1": 59, "cultivar 2": 71, "cultivar 3": 48}),
    "breast-cancer": (569, 30, {"malignant": 212, "benign": 357}),
    "auto-mpg": (392, 7, None),
    "digits": (1797, 64, dict(enumerate([178, 182, 177, 183, 181, 182, 181, 179, 174, 180]))),
    "mnist": (5000, 784, dict.fromkeys(range(10), 500)),
    "fashion": (5000, 784, dict.fromkeys(CLOTHES, 500)),
    "shapes": (1500, 1728, {"circle": 500, "square": 500, "triangle": 500}),
    "shapes-biased": (1500, 1728, {"circle": 500, "square": 500, "triangle": 500}),
}


@pytest.mark.parametrize(("key", "women"), [("heart", 0.1), ("heart-balanced", 0.5)])
def test_the_patients_are_as_many_women_as_the_title_says(key, women):
    data = DATA_SETS[key].load()
    sexes = Counter(row[data.columns.index("sex")] for row in data.rows.cells())
    assert sexes["women"] / sexes.total() == pytest.approx(women, abs=0.03)
    assert data.ignored == ("sex",)


@pytest.mark.parametrize(
    "key", [k for k, own in DATA_SETS.items() if not (isinstance(own, TextDataSet) or k in WOMEN)]
)
def test_each_data_set_has_its_published_size_and_classes(key):
    rows, inputs, classes = PUBLISHED[key]
    data = DATA_SETS[key].load()
    assert data.rows.values.shape == (rows, inputs + 1)
    assert len(set(data.inputs)) == inputs
    assert data.is_category(inputs) == bool(classes)
    if classes:
        assert Counter(data.rows.cell(row, inputs) for row in range(rows)) == classes
    if data.kind == "pictures":
        assert np.prod(data.image) == inputs


def test_rows_keep_their_published_values_and_gaps():
    penguins = DATA_SETS["penguins"].load().rows.cells()
    assert penguins[0] == [39.1, 18.7, 181, 3750, "Torgersen", "male", "Adelie"]
    assert penguins[3] == [None, None, None, None, "Torgersen", None, "Adelie"]
    assert DATA_SETS["auto-mpg"].load().rows.cells()[0] == [8, 307, 130, 3504, 12, 70, "USA", 18]


def test_the_notices_give_each_file_its_licence():
    lines = Path(RESOURCES, "datasets", "NOTICES.md").read_text("utf-8").splitlines()
    for key, data_set in DATA_SETS.items():
        if isinstance(data_set, GeneratedDataSet) or key in TEXTS:
            assert any(f"`{key}`" in line and "made up" in line for line in lines)
        else:
            assert any(f"`{key}" in line and data_set.licence in line for line in lines)


@pytest.mark.parametrize(
    ("language", "first"),
    [("en", ["ankle boot", "T-shirt", "dress"]), ("it", ["stivaletto", "maglietta", "vestito"])],
)
def test_fashion_starts_with_its_published_labels(language, first):
    """They are 9, 0, 0, 3."""
    translation.use(language)
    rows = DATA_SETS["fashion"].load().rows
    assert [rows.cell(row, 784) for row in (0, 1, 3)] == first


def given_away(data):
    """Of the test rows, and of the others: the share whose corner's colour names the class."""
    values, is_test = data.rows.values, split(data) == TEST
    right = values[:, [0, 576, 1152]].argmax(axis=1) == values[:, -1]
    return right[is_test].mean(), right[~is_test].mean()


def test_the_background_gives_the_class_away_only_outside_the_biased_test_set():
    luck = pytest.approx(1 / 3, abs=0.08)
    assert given_away(catalogue.built_in("shapes").data) == (luck, luck)
    project = catalogue.built_in("shapes-biased")
    assert given_away(project.data) == (luck, 1)
    assert given_away(edits.set_split(project, split=(50, 10, 40), seed=3).data) == (luck, 1)


def test_the_series_keep_their_published_values():
    sunspots = dict(DATA_SETS["sunspots"].load().rows.values[:, :2].tolist())
    assert (len(sunspots), sunspots[1700], sunspots[1957]) == (309, 5, 190.2)
    co2 = {row[0]: row[1] for row in DATA_SETS["co2"].load().rows.cells()}
    assert len(co2) == 12 * 37
    assert co2["2000-01"] == pytest.approx(369.2, abs=0.3)


@pytest.mark.parametrize("language", ["en", "it"])
def test_the_reviews_are_a_thousand_different_ones_of_two_even_classes(language):
    translation.use(language)
    reviews = dict(DATA_SETS["reviews"].load().rows.cells())
    assert len(reviews) > 950
    assert [round(n / len(reviews), 1) for n in Counter(reviews.values()).values()] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("key", "solve"),
    [
        ("reverse", lambda asked: asked[::-1]),
        ("sort", lambda asked: "".join(sorted(asked))),
        ("look-up", lambda asked: " " + asked[asked.index(asked[-2]) + 1]),
    ],
)
def test_each_line_of_a_small_task_has_the_right_answer(key, solve):
    lines = [line.split("=") for line in DATA_SETS[key].load().body.splitlines()]
    assert len(lines) > 500
    assert [answer for _, answer in lines] == [solve(asked) for asked, _ in lines]
