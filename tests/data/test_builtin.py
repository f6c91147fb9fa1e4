from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from neurosim import RESOURCES
from neurosim.data.builtin import DATA_SETS

PUBLISHED = {
    "iris": (150, 4, {"setosa": 50, "versicolor": 50, "virginica": 50}),
    "penguins": (344, 6, {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}),
    "wine": (178, 13, {"cultivar 1": 59, "cultivar 2": 71, "cultivar 3": 48}),
    "breast-cancer": (569, 30, {"malignant": 212, "benign": 357}),
    "auto-mpg": (392, 7, None),
    "digits": (1797, 64, dict(enumerate([178, 182, 177, 183, 181, 182, 181, 179, 174, 180]))),
    "mnist": (5000, 784, dict.fromkeys(range(10), 500)),
}


@pytest.mark.parametrize("key", DATA_SETS)
def test_each_data_set_has_its_published_size_and_classes(key):
    rows, inputs, classes = PUBLISHED[key]
    data = DATA_SETS[key].load()
    assert data.rows.values.shape == (rows, inputs + 1)
    assert len(set(data.inputs)) == inputs
    assert data.is_category(inputs) == bool(classes)
    if classes:
        assert Counter(data.rows.cell(row, inputs) for row in range(rows)) == classes
    if data.image:
        assert np.prod(data.image) == inputs


def test_rows_keep_their_published_values_and_gaps():
    penguins = DATA_SETS["penguins"].load().rows.cells()
    assert penguins[0] == [39.1, 18.7, 181, 3750, "Torgersen", "male", "Adelie"]
    assert penguins[3] == [None, None, None, None, "Torgersen", None, "Adelie"]
    assert DATA_SETS["auto-mpg"].load().rows.cells()[0] == [8, 307, 130, 3504, 12, 70, "USA", 18]


def test_the_notices_give_each_file_its_licence():
    lines = Path(RESOURCES, "datasets", "NOTICES.md").read_text("utf-8").splitlines()
    for key, data_set in DATA_SETS.items():
        assert any(f"`{key}.npz`" in line and data_set.licence in line for line in lines)
