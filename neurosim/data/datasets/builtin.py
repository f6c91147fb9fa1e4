"""The data sets that ship with neurosim, listed in `DATA_SETS` by their keys.

Each entry has a title, a credit and a licence, which are translated where they are shown, and a
`load` method. Loading names the columns and the classes in the user's language. The files are in
resources/datasets.
"""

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
    """A table or a set of pictures that is kept as one matrix, in the file KEY.npz."""

    key: str
    title: str
    credit: str
    licence: str
    # The translated names of the columns, of which the last is the target.
    columns: Callable[[], Sequence[str]]
    # For a column of categories, by position, the word that each stored code stands for.
    words: Mapping[int, Sequence[str]] = {}
    # The height and the width, if the rows are pictures.
    image: tuple[int, int] | None = None

    def load(self) -> Data:
        with np.load(os.path.join(RESOURCES, "datasets", f"{self.key}.npz")) as file:
            values = file["table"].astype(np.float32 if self.image else np.float64)
        columns = tuple(self.columns())
        words: list[Sequence[str]] = [()] * len(columns)
        for column, stored_words in self.words.items():
            # The classes are sorted in the user's language, so their codes change.
            words[column] = sorted(tr(word) for word in stored_words)
            new_codes = [words[column].index(tr(word)) for word in stored_words]
            # A missing cell becomes −1, which picks the NaN at the end.
            stored_codes = np.nan_to_num(values[:, column], nan=-1).astype(int)
            values[:, column] = np.array([*new_codes, np.nan])[stored_codes]
        table = TableData(
            columns=columns,
            rows=Rows(values, words),
            targets=columns[-1:],
            categories=columns[-1:] if self.image else (),
            scale=True,
            split=(60, 20, 20),
            source=self.key,
        )
        return PictureData.of(table, self.image) if self.image else table


class GeneratedDataSet(NamedTuple):
    """A data set that has no file, since it is generated from a fixed seed when it is loaded."""

    key: str
    title: str
    # It is given the key.
    generate: Callable[[str], Data]
    credit: str = tr_noop("Made up by neurosim")
    licence: str = "MIT"

    def load(self) -> Data:
        return self.generate(self.key)


class TextDataSet(NamedTuple, Generic[Loaded_co]):
    """A data set that `read` makes from a text.

    The text is that of a generated puzzle, or of the file KEY-LANGUAGE.txt, or else of KEY.txt.
    """

    key: str
    title: str
    credit: str
    licence: str
    read: Callable[[str], Loaded_co]

    def load(self) -> Loaded_co:
        return replace(self.read(self._text()), source=self.key)

    def _text(self) -> str:
        if self.key in sequence_puzzles.TEXTS:
            return sequence_puzzles.TEXTS[self.key]()
        stem = os.path.join(RESOURCES, "datasets", self.key)
        translated = f"{stem}-{translation.current().code}.txt"
        path = translated if os.path.exists(translated) else f"{stem}.txt"
        with open(path, encoding="utf-8") as file:
            return file.read()


def _read_reviews(content: str) -> Data:
    """Read a header, and then lines that each have a review, a tab and its class."""
    names, *rows = (line.split("\t") for line in content.splitlines())
    sentences = Wording((names[0],))
    return SentenceData(
        columns=(*names,),
        rows=Rows.of(rows),
        targets=(names[1],),
        split=(60, 20, 20),
        words=sentences,
    )


def _series_reader(names: str) -> Callable[[str], Data]:
    """Return a function that reads lines of a date and a value, as a series with these names."""

    def read(content: str) -> Data:
        cells: list[list[Cell]] = []
        for line in content.splitlines():
            date, value = line.split()
            # A month, such as 1958-03, stays a date. A year is a plain number.
            cells.append([date if "-" in date else int(date), float(value)])
        date_name, value_name = tr(names).split(", ")
        return series_of((date_name, value_name), Rows.of(cells))

    return read


def _puzzle(key: str, title: str, by: TokenUnit = "letters") -> TextDataSet[TextData]:
    """Return the entry for one of `sequence_puzzles.TEXTS`."""
    read = partial(from_text, by=by, is_list=True, asks=sequence_puzzles.QUESTION_END)
    return TextDataSet(key, title, tr_noop("Made up by neurosim"), "MIT", read)


def _column_names(names: str) -> Callable[[], list[str]]:
    """Return a function that translates and splits a list of names with commas between them.

    One message holds all the names, since the translation of "area" depends on those beside it.
    """
    return lambda: tr(names).split(", ")


def _breast_cancer_columns() -> list[str]:
    measures = tr(
        "radius, texture, perimeter, area, smoothness, compactness, concavity, concave points, "
        "symmetry, fractal dimension"
    ).split(", ")
    summaries = (
        tr_noop("{measure} (mean)"),
        tr_noop("{measure} (error)"),
        tr_noop("{measure} (worst)"),
    )
    inputs = [tr(summary, measure=measure) for summary in summaries for measure in measures]
    return [*inputs, tr("diagnosis")]


def _pixel_columns(side: int, target: str = tr_noop("digit")) -> Callable[[], list[str]]:
    """Return a function that names the pixels of a square picture, and then its class."""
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
        _column_names(tr_noop("sepal length, sepal width, petal length, petal width, species")),
        {4: ("setosa", "versicolor", "virginica")},
    ),
    DataSet(
        "penguins",
        tr_noop("Palmer penguins"),
        "Horst, Hill, Gorman; Palmer Station LTER",
        "CC0 1.0",
        _column_names(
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
        _column_names(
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
        _breast_cancer_columns,
        {30: (tr_noop("malignant"), tr_noop("benign"))},
    ),
    DataSet(
        "auto-mpg",
        tr_noop("Fuel economy of cars"),
        "Quinlan (1993), doi:10.24432/C5859H",
        "CC BY 4.0",
        _column_names(
            tr_noop(
                "cylinders, displacement, horsepower, weight, acceleration, model year, origin, "
                "miles per gallon"
            )
        ),
        {6: ("USA", tr_noop("Europe"), tr_noop("Japan"))},
    ),
    GeneratedDataSet("heart", tr_noop("Heart attacks, few women"), patients.patients),
    GeneratedDataSet("heart-balanced", tr_noop("Heart attacks, half women"), patients.patients),
    DataSet(
        "digits",
        tr_noop("Handwritten digits, 8×8"),
        "Alpaydin, Kaynak (1998), doi:10.24432/C50P49",
        "CC BY 4.0",
        _pixel_columns(8),
        image=(8, 8),
    ),
    DataSet(
        "mnist",
        tr_noop("MNIST digits, 28×28"),
        "LeCun, Cortes",
        "CC BY-SA 3.0",
        _pixel_columns(28),
        image=(28, 28),
    ),
    DataSet(
        "fashion",
        tr_noop("Fashion-MNIST, 28×28"),
        "Xiao, Rasul, Vollgraf (2017); Zalando",
        "MIT",
        _pixel_columns(28, tr_noop("garment")),
        {
            784: (
                tr_noop("T-shirt"),
                tr_noop("trousers"),
                tr_noop("pullover"),
                tr_noop("dress"),
                tr_noop("coat"),
                tr_noop("sandal"),
                tr_noop("shirt"),
                tr_noop("sneaker"),
                tr_noop("bag"),
                tr_noop("ankle boot"),
            )
        },
        image=(28, 28),
    ),
    GeneratedDataSet(coloured_shapes.FAIR, tr_noop("Colour shapes"), coloured_shapes.shapes),
    GeneratedDataSet(
        coloured_shapes.BIASED, tr_noop("Shapes, telltale background"), coloured_shapes.shapes
    ),
    TextDataSet(
        "reviews",
        tr_noop("Reviews"),
        tr_noop("Made up: model-written and model-labelled"),
        "MIT",
        _read_reviews,
    ),
    TextDataSet(
        "sunspots",
        tr_noop("Sunspots, by year"),
        "NOAA, National Geophysical Data Center",
        tr_noop("public domain"),
        _series_reader(tr_noop("year, sunspots")),
    ),
    TextDataSet(
        "co2",
        tr_noop("CO₂ at Mauna Loa, by month"),
        "Keeling, Whorf (2004); Scripps",
        tr_noop("public domain"),
        _series_reader(tr_noop("month, CO₂ (ppm)")),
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
