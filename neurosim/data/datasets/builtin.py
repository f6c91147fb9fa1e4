"""The data sets that ship with neurosim, named in the user's language when they are loaded."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from neurosim import RESOURCES
from neurosim.data.base import Data
from neurosim.data.datasets import coloured_shapes, patients, sequence_puzzles
from neurosim.data.options import Wording
from neurosim.data.pictures.data import PictureData
from neurosim.data.rows import Cell, Rows
from neurosim.data.sentences.data import SentenceData
from neurosim.data.series.data import series_of
from neurosim.data.table.data import TableData
from neurosim.data.text.data import TextData, from_text
from neurosim.data.text.tokenizing import TokenUnit
from neurosim.language import tr, tr_noop, translation

Loaded_co = TypeVar("Loaded_co", bound=Data, covariant=True)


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
        names: list[Sequence[str]] = [()] * len(columns)
        for index, stored in self.words.items():
            names[index] = sorted(map(tr, stored))
            places = np.array([*(names[index].index(tr(word)) for word in stored), np.nan])
            values[:, index] = places[np.nan_to_num(values[:, index], nan=-1).astype(int)]
        table = TableData(
            columns=columns,
            rows=Rows(values, names),
            targets=columns[-1:],
            categories=columns[-1:] if self.image else (),
            scale=True,
            split=(60, 20, 20),
            source=self.key,
        )
        return PictureData.of(table, self.image) if self.image else table


class GeneratedDataSet(NamedTuple):
    """A data set that is drawn when it is loaded."""

    key: str
    title: str
    credit: str = tr_noop("Made up by neurosim")
    licence: str = "MIT"

    def load(self) -> Data:
        return (patients.patients if self.key in patients.WOMEN else coloured_shapes.shapes)(
            self.key
        )


class TextDataSet(NamedTuple, Generic[Loaded_co]):
    """A data set that is kept as text: a file of that name, or one for each language."""

    key: str
    title: str
    credit: str
    licence: str
    read: Callable[[str], Loaded_co]

    def load(self) -> Loaded_co:
        if self.key in sequence_puzzles.TEXTS:
            return replace(self.read(sequence_puzzles.TEXTS[self.key]()), source=self.key)
        names = (f"{self.key}{own}.txt" for own in (f"-{translation.current().code}", ""))
        paths = (os.path.join(RESOURCES, "datasets", name) for name in names)
        with open(next(filter(os.path.exists, paths)), encoding="utf-8") as file:
            return replace(self.read(file.read()), source=self.key)


def _reviews(content: str) -> Data:
    """After the names, each line has a review, a tab and its class."""
    names, *rows = (line.split("\t") for line in content.splitlines())
    sentences = Wording((names[0],))
    return SentenceData(
        columns=(*names,),
        rows=Rows.of(rows),
        targets=(names[1],),
        split=(60, 20, 20),
        words=sentences,
    )


def _series(names: str) -> Callable[[str], Data]:
    def read(content: str) -> Data:
        lines = map(str.split, content.splitlines())
        cells: list[list[Cell]] = [[k if "-" in k else int(k), float(value)] for k, value in lines]
        date, name = tr(names).split(", ")
        return series_of((date, name), Rows.of(cells))

    return read


def _puzzle(key: str, title: str, by: TokenUnit = "letters") -> TextDataSet[TextData]:
    read = partial(from_text, by=by, is_list=True, asks=sequence_puzzles.QUESTION_END)
    return TextDataSet(key, title, tr_noop("Made up by neurosim"), "MIT", read)


def _listed(names: str) -> Callable[[], list[str]]:
    """One message holds all the names, since a word such as "area" depends on its company."""
    return lambda: tr(names).split(", ")


def _nuclei() -> list[str]:
    measures = tr(
        "radius, texture, perimeter, area, smoothness, compactness, concavity, concave points, "
        "symmetry, fractal dimension"
    ).split(", ")
    summaries = (
        tr_noop("{measure} (mean)"),
        tr_noop("{measure} (error)"),
        tr_noop("{measure} (worst)"),
    )
    return [*(tr(summary, measure=m) for summary in summaries for m in measures), tr("diagnosis")]


def _pixels(side: int, target: str = tr_noop("digit")) -> Callable[[], list[str]]:
    return lambda: [*(f"pixel{n}" for n in range(side * side)), tr(target)]


STORIES = TextDataSet(
    "stories",
    tr_noop("Simple stories"),
    tr_noop("Made up: model-written"),
    "MIT",
    from_text,
)
_ALL: tuple[DataSet | GeneratedDataSet | TextDataSet[Data], ...] = (
    DataSet(
        "iris",
        tr_noop("Iris flowers"),
        "Fisher (1936), doi:10.24432/C56C76",
        "CC BY 4.0",
        _listed(tr_noop("sepal length, sepal width, petal length, petal width, species")),
        {4: ("setosa", "versicolor", "virginica")},
    ),
    DataSet(
        "penguins",
        tr_noop("Palmer penguins"),
        "Horst, Hill, Gorman; Palmer Station LTER",
        "CC0 1.0",
        _listed(
            tr_noop("bill length, bill depth, flipper length, body mass, island, sex, species")
        ),
        {
            4: ("Biscoe", "Dream", "Torgersen"),
            5: (tr_noop("female"), tr_noop("male")),
            6: (tr_noop("Adelie"), tr_noop("Chinstrap"), tr_noop("Gentoo")),
        },
    ),
    DataSet(
        "wine",
        tr_noop("Wines"),
        "Aeberhard, Forina (1992), doi:10.24432/C5PC7J",
        "CC BY 4.0",
        _listed(
            tr_noop(
                "alcohol, malic acid, ash, alkalinity of ash, magnesium, total phenols, "
                "flavanoids, nonflavanoid phenols, proanthocyanins, colour intensity, hue, "
                "OD280/OD315, proline, cultivar"
            )
        ),
        {13: (tr_noop("cultivar 1"), tr_noop("cultivar 2"), tr_noop("cultivar 3"))},
    ),
    DataSet(
        "breast-cancer",
        tr_noop("Breast cancer (Wisconsin)"),
        "Wolberg, Mangasarian, Street, Street (1993), doi:10.24432/C5DW2B",
        "CC BY 4.0",
        _nuclei,
        {30: (tr_noop("malignant"), tr_noop("benign"))},
    ),
    DataSet(
        "auto-mpg",
        tr_noop("Fuel economy of cars"),
        "Quinlan (1993), doi:10.24432/C5859H",
        "CC BY 4.0",
        _listed(
            tr_noop(
                "cylinders, displacement, horsepower, weight, acceleration, model year, origin, "
                "miles per gallon"
            )
        ),
        {6: ("USA", tr_noop("Europe"), tr_noop("Japan"))},
    ),
    GeneratedDataSet("heart", tr_noop("Heart attacks, few women")),
    GeneratedDataSet("heart-balanced", tr_noop("Heart attacks, half women")),
    DataSet(
        "digits",
        tr_noop("Handwritten digits, 8×8"),
        "Alpaydin, Kaynak (1998), doi:10.24432/C50P49",
        "CC BY 4.0",
        _pixels(8),
        image=(8, 8),
    ),
    DataSet(
        "mnist",
        tr_noop("MNIST digits, 28×28"),
        "LeCun, Cortes",
        "CC BY-SA 3.0",
        _pixels(28),
        image=(28, 28),
    ),
    DataSet(
        "fashion",
        tr_noop("Fashion-MNIST, 28×28"),
        "Xiao, Rasul, Vollgraf (2017); Zalando",
        "MIT",
        _pixels(28, tr_noop("garment")),
        {
            784: (
                *(tr_noop("T-shirt"), tr_noop("trousers"), tr_noop("pullover"), tr_noop("dress")),
                *(tr_noop("coat"), tr_noop("sandal"), tr_noop("shirt"), tr_noop("sneaker")),
                *(tr_noop("bag"), tr_noop("ankle boot")),
            )
        },
        image=(28, 28),
    ),
    GeneratedDataSet(coloured_shapes.FAIR, tr_noop("Colour shapes")),
    GeneratedDataSet(coloured_shapes.BIASED, tr_noop("Shapes, telltale background")),
    TextDataSet(
        "reviews",
        tr_noop("Reviews"),
        tr_noop("Made up: model-written and model-labelled"),
        "MIT",
        _reviews,
    ),
    TextDataSet(
        "sunspots",
        tr_noop("Sunspots, by year"),
        "NOAA, National Geophysical Data Center",
        tr_noop("public domain"),
        _series(tr_noop("year, sunspots")),
    ),
    TextDataSet(
        "co2",
        tr_noop("CO₂ at Mauna Loa, by month"),
        "Keeling, Whorf (2004); Scripps",
        tr_noop("public domain"),
        _series(tr_noop("month, CO₂ (ppm)")),
    ),
    TextDataSet("towns", tr_noop("Italian towns"), "ISTAT", "CC BY 3.0 IT", from_text),
    TextDataSet("names", tr_noop("First names"), "Faker", "MIT", from_text),
    STORIES,
    _puzzle("reverse", tr_noop("Reverse four letters")),
    _puzzle("sort", tr_noop("Sort four digits")),
    _puzzle("look-up", tr_noop("Look up a letter's digit"), "words"),
    _puzzle("translation", tr_noop("Translate ten words"), "words"),
)
DATA_SETS = {data_set.key: data_set for data_set in _ALL}
