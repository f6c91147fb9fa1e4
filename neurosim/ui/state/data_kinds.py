"""What the window does differently for each kind of data.

Each kind has a subclass of `DataKindUi` in its own folder of `ui/kinds`, and a line in `KINDS`.
The rest of the window asks `kind_ui(data)`, and does not test what kind the data is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from neurosim.data.base import Data
from neurosim.data.examples import EncodedExamples
from neurosim.engine.arithmetic import Array
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.panes import Pane, load_class
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets.mime_data import FilesOrImage

if TYPE_CHECKING:
    # The readers of data files are slow to import, and are not needed at launch.
    from neurosim.data.importing import ColumnSummary

# The class for each value of `Data.kind`. They are named and not imported, because the kinds are
# built on the rest of the window.
KINDS = {
    "table": "kinds.table.kind:TableUi",
    "sentences": "kinds.sentences.kind:SentencesUi",
    "series": "kinds.series.kind:SeriesUi",
    "text": "kinds.text.kind:TextUi",
    "pictures": "kinds.pictures.kind:PicturesUi",
}


class ExampleImages(ABC):
    """Turns examples into small pictures, for the views that would otherwise list them as rows.

    Each method returns `[example, height, width]`, or `[example, height, width, 3]` in colour,
    with 1 for full ink.
    """

    @abstractmethod
    def of_rows(self, examples: EncodedExamples, rows: Array) -> Array:
        """Return the pictures of the examples that have these row numbers."""

    @abstractmethod
    def of_inputs(self, compiled: CompiledProject, inputs: Array) -> Array:
        """Return the pictures of the network's inputs, which are `[example, input]`."""

    @abstractmethod
    def of_reconstructions(self, compiled: CompiledProject, values: Array) -> Array:
        """Return the pictures of an autoencoder's answers, which are `[column, example]`."""


class FileImporter(ABC):
    """Takes in examples that are a file each, such as photos, when they are dropped or opened."""

    @abstractmethod
    def recognises(self, files: FilesOrImage) -> bool:
        """Return whether these are, or contain, examples of this kind."""

    @abstractmethod
    def are_for_training(self, parent: QWidget, files: FilesOrImage) -> bool:
        """Return whether to learn from these, although the open network could predict them."""

    @abstractmethod
    def make_data(
        self, parent: QWidget, files: FilesOrImage, old: Data, use: Callable[[Data, str], object]
    ) -> bool:
        """Let the user make a data set of these, and return False if they cancel.

        `old` is the open project's data. `use` is called with the new data and its title.
        """

    @abstractmethod
    def predict(
        self, parent: QWidget, files: FilesOrImage, session: Session, show: Callable[[str], View]
    ) -> None:
        """Show the network's answers for these. `show` brings a pane to the front by its key."""


class DataKindUi:
    """The panes, previews and edits that one kind of data gets. A kind overrides what differs."""

    # The panes in which the user tries an example of their own.
    try_it_panes: tuple[Pane, ...] = ()
    # The kind's other panes. It also has all of `COMMON_PANES`.
    other_panes: tuple[Pane, ...] = ()
    # The keys in `CONTROLS` of the settings that the kind adds to the Data panel.
    settings: tuple[str, ...] = ()

    # If this is None, examples are listed as the rows of a table.
    example_images: ExampleImages | None = None

    # Whether the columns are cut from something else, so that the user cannot change their roles.
    has_derived_columns = False
    can_add_rows = True
    # With more inputs than this, the table of examples puts its answers first, to be in sight.
    most_inputs_before_answers = 5
    # A text as wide as any number in the table of examples. If empty, each column is measured.
    widest_number = ""

    # The canvas's heading over a sequence's inputs.
    input_heading = tr_noop("Input")
    # The heading and the subheading over its outputs, if they are not those of the last layer.
    output_headings: tuple[str, str] | None = None
    # Whether the canvas leaves room for a name beside each input.
    has_input_names = True
    # Whether a slide gives the drawing of the network most of the room, and no formula unasked.
    slides_favour_canvas = False

    @property
    def panes(self) -> tuple[Pane, ...]:
        return self.try_it_panes + self.other_panes

    def file_importer(self) -> FileImporter | None:
        """Return what takes this kind's examples in, if each of them is a file."""
        return None

    def autoencoder_pane(self, data: Data) -> Pane | None:
        """Return the pane for reconstructions, or None if the inputs cannot become the targets."""
        return None

    def units_are_columns(self, data: Data) -> bool:
        """Return whether an input or an output on the canvas stands for a column the user named."""
        return False

    def can_add_columns(self, data: Data) -> bool:
        """Return whether the canvas may add and remove inputs and outputs."""
        return False

    def can_type_single_inputs(self, data: Data) -> bool:
        """Return whether inputs can be typed on the canvas, and not only as a whole example."""
        return True

    def can_be_exercise(self, data: Data) -> bool:
        """Return whether a lone example is a textbook's, which typing on the canvas changes."""
        return not data.sequence

    def has_prediction(self, compiled: CompiledProject, row: int) -> bool:
        """Return whether the table of examples shows the network's answer for a row."""
        return True

    def word_label(self, word: str) -> str:
        """Return how the table of examples writes a cell that is not a number."""
        return word

    def previewed_columns(
        self, data: Data, columns: Sequence["ColumnSummary"]
    ) -> Sequence["ColumnSummary"]:
        """Return the columns to show before a file is opened, given those that were read."""
        return columns


def kind_ui(data: Data) -> DataKindUi:
    """Return the window's class for this data's kind."""
    return all_kinds()[data.kind]


@cache
def all_kinds() -> dict[str, DataKindUi]:
    """Return one instance of each class in `KINDS`, under the same key."""
    return {name: load_class(path, DataKindUi)() for name, path in KINDS.items()}


def importer_for(files: FilesOrImage) -> tuple[DataKindUi, FileImporter] | None:
    """Return the kind of data that these files are examples of, and its importer."""
    for kind in all_kinds().values():
        importer = kind.file_importer()
        if importer and importer.recognises(files):
            return kind, importer
    return None
