"""The data sets that ship with neurosim, named in the user's language when they are loaded."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim import RESOURCES
from neurosim.data import shapes
from neurosim.data.table import Data, Rows
from neurosim.language import later, tr


class DataSet(NamedTuple):
    key: str
    # For `tr`.
    title: str
    credit: str
    licence: str
    # The translated names of the columns, of which the last is the target.
    columns: Callable[[], Sequence[str]]
    # For a column of categories, by position, the word that each stored code stands for.
    words: Mapping[int, Sequence[str]] = {}
    image: tuple[int, int] | None = None

    def load(self) -> Data:
        with np.load(os.path.join(RESOURCES, "datasets", f"{self.key}.npz")) as file:
            values = file["table"].astype(np.float32 if self.image else np.float64)
        columns = tuple(self.columns())
        words: list[Sequence[str]] = [()] * len(columns)
        for index, stored in self.words.items():
            words[index] = sorted(map(tr, stored))
            places = np.array([*(words[index].index(tr(word)) for word in stored), np.nan])
            values[:, index] = places[np.nan_to_num(values[:, index], nan=-1).astype(int)]
        return Data(
            columns=columns,
            rows=Rows(values, words),
            targets=columns[-1:],
            categories=columns[-1:] if self.image else (),
            scale=True,
            split=(60, 20, 20),
            image=self.image,
            source=self.key,
        )


class MadeUp(NamedTuple):
    """A data set that is drawn when it is loaded."""

    key: str
    title: str
    credit: str = later("Made up by neurosim")
    licence: str = "MIT"

    def load(self) -> Data:
        return shapes.shapes(self.key)


def _listed(names: str) -> Callable[[], list[str]]:
    """One message holds all the names, since a word such as "area" depends on its company."""
    return lambda: tr(names).split(", ")


def _nuclei() -> list[str]:
    measures = tr(
        "radius, texture, perimeter, area, smoothness, compactness, concavity, concave points, "
        "symmetry, fractal dimension"
    ).split(", ")
    summaries = (later("{measure} (mean)"), later("{measure} (error)"), later("{measure} (worst)"))
    return [*(tr(summary, measure=m) for summary in summaries for m in measures), tr("diagnosis")]


def _pixels(side: int, target: str = later("digit")) -> Callable[[], list[str]]:
    return lambda: [*(f"pixel{n}" for n in range(side * side)), tr(target)]


_ALL: tuple[DataSet | MadeUp, ...] = (
    DataSet(
        "iris",
        later("Iris flowers"),
        "Fisher (1936), doi:10.24432/C56C76",
        "CC BY 4.0",
        _listed(later("sepal length, sepal width, petal length, petal width, species")),
        {4: ("setosa", "versicolor", "virginica")},
    ),
    DataSet(
        "penguins",
        later("Palmer penguins"),
        "Horst, Hill, Gorman; Palmer Station LTER",
        "CC0 1.0",
        _listed(later("bill length, bill depth, flipper length, body mass, island, sex, species")),
        {
            4: ("Biscoe", "Dream", "Torgersen"),
            5: (later("female"), later("male")),
            6: (later("Adelie"), later("Chinstrap"), later("Gentoo")),
        },
    ),
    DataSet(
        "wine",
        later("Wines"),
        "Aeberhard, Forina (1992), doi:10.24432/C5PC7J",
        "CC BY 4.0",
        _listed(
            later(
                "alcohol, malic acid, ash, alkalinity of ash, magnesium, total phenols, "
                "flavanoids, nonflavanoid phenols, proanthocyanins, colour intensity, hue, "
                "OD280/OD315, proline, cultivar"
            )
        ),
        {13: (later("cultivar 1"), later("cultivar 2"), later("cultivar 3"))},
    ),
    DataSet(
        "breast-cancer",
        later("Breast cancer (Wisconsin)"),
        "Wolberg, Mangasarian, Street, Street (1993), doi:10.24432/C5DW2B",
        "CC BY 4.0",
        _nuclei,
        {30: (later("malignant"), later("benign"))},
    ),
    DataSet(
        "auto-mpg",
        later("Fuel economy of cars"),
        "Quinlan (1993), doi:10.24432/C5859H",
        "CC BY 4.0",
        _listed(
            later(
                "cylinders, displacement, horsepower, weight, acceleration, model year, origin, "
                "miles per gallon"
            )
        ),
        {6: ("USA", later("Europe"), later("Japan"))},
    ),
    DataSet(
        "digits",
        later("Handwritten digits, 8×8"),
        "Alpaydin, Kaynak (1998), doi:10.24432/C50P49",
        "CC BY 4.0",
        _pixels(8),
        image=(8, 8),
    ),
    DataSet(
        "mnist",
        later("MNIST digits, 28×28"),
        "LeCun, Cortes",
        "CC BY-SA 3.0",
        _pixels(28),
        image=(28, 28),
    ),
    DataSet(
        "fashion",
        later("Fashion-MNIST, 28×28"),
        "Xiao, Rasul, Vollgraf (2017); Zalando",
        "MIT",
        _pixels(28, later("garment")),
        {
            784: (
                *(later("T-shirt"), later("trousers"), later("pullover"), later("dress")),
                *(later("coat"), later("sandal"), later("shirt"), later("sneaker")),
                *(later("bag"), later("ankle boot")),
            )
        },
        image=(28, 28),
    ),
    MadeUp(shapes.FAIR, later("Colour shapes")),
    MadeUp(shapes.BIASED, later("Shapes, telltale background")),
)
DATA_SETS = {data_set.key: data_set for data_set in _ALL}
