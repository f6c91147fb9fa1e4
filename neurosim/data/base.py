"""`Data`, the base class of every kind of data, which lists the questions that all kinds answer.

The answers here are mostly those of a plain table, and a kind overrides the ones that differ. Data
is immutable: an edit returns new data. The fields are in `columns.NamedColumns`.
"""

from collections.abc import Collection
from typing import ClassVar, Literal, Self, TypeVar

import numpy as np
from msgspec.structs import replace

from neurosim.data.checks import BadKey, check_columns
from neurosim.data.columns import NamedColumns
from neurosim.data.encoder import Encoder
from neurosim.data.new_cells import describe_column
from neurosim.data.options import MOST_POSITIONS, Augmentation
from neurosim.data.preparation.columns import InputColumn
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr

DataKind = Literal["table", "pictures", "sentences", "series", "text"]
Recast = TypeVar("Recast")


class Data(NamedColumns, frozen=True, kw_only=True):
    """A project's examples, and how a network is to use them. Only its subclasses are made."""

    # The name under which users know the kind, and under which higher layers look it up.
    kind: ClassVar[DataKind]
    # Each input is a quantity or a category of its own, which could be an axis of a plot.
    has_separate_inputs: ClassVar[bool] = False
    # The inputs are plain columns, which a network can be asked to give back.
    can_autoencode: ClassVar[bool] = False

    def check(self) -> None:
        """Raise BadKey if the fields do not fit each other."""
        check_columns(self)

    def check_training(self, is_backprop: bool, input_dropout: float) -> None:
        """Raise BadKey if this data cannot be learned with such a rule, dropout or augmentation."""
        if not is_backprop and (refusal := self.step_rule_refusal()):
            raise BadKey("training.rule", refusal)
        if self.has_tokens and (input_dropout or self.augmentation.noise):
            raise BadKey("network.input_dropout", tr("Tokens take no input dropout, and no noise."))
        if self.augmentation.noise and not self.inputs_are_amounts:
            raise BadKey("data.augmentation", tr("Counts of words take no noise."))

    def step_rule_refusal(self) -> str:
        """Return why a perceptron or an ADALINE cannot read this data, or "" if one can."""
        return tr("A sequence is learned by backpropagation.") if self.sequence else ""

    @property
    def is_users_own(self) -> bool:
        """Whether the user brought or made the examples, which makes them work to be saved."""
        return bool(self.read_as or self.photos)

    def source_cells(self) -> Rows:
        """Return what the user typed or brought, without the cells that are worked out from it."""
        return self.rows

    def source_key(self) -> object:
        """Return a value that stays the same however this data is cut, split or scaled."""
        return self.source, self.columns

    def recast(self, target_class: type[Recast], **fields: object) -> Recast:
        """Return an instance of another class, with these fields and those that all kinds share."""
        shared = {name: getattr(self, name) for name in Data.__struct_fields__}
        return target_class(**(shared | fields))

    # Splitting into sets

    @property
    def is_in_order(self) -> bool:
        """Whether later rows follow from earlier ones, so that it is the end that is held out."""
        return self.by_time

    def has_target(self) -> Array:
        """Return for each row whether there is something to learn from it."""
        if self.autoencode:
            # The targets are the inputs, in which a gap is filled.
            return np.ones(self.row_count, bool)
        is_missing = np.isnan(self.rows.values[:, self.column_indices(self.targets)])
        # A sequence may leave some of its positions unscored.
        is_lacking = is_missing.all(axis=1) if self.sequence else is_missing.any(axis=1)
        return np.asarray(~is_lacking)

    def is_usable(self) -> Array:
        """Return for each row whether it can belong to a set."""
        return self.has_target()

    @property
    def overlapping_rows(self) -> int:
        """How many of the rows before it a row shares some of its cells with."""
        return 0

    def strata(self) -> Array:
        """Return each row's class for a stratified split, or zeros if no target has classes."""
        if self.sequence and len(self.targets) > 1:
            # A row with a target at each position has no single class.
            return np.zeros(len(self.rows), int)
        for column in self.column_indices(self.targets):
            cells = self.rows.values[:, column]
            if self.is_category(column) or np.isin(cells[~np.isnan(cells)], (-1, 0, 1)).all():
                return np.asarray(np.unique(cells, return_inverse=True)[1])
        return np.zeros(len(self.rows), int)

    def originals(self) -> Array:
        """Return for each row the index of the first row that it is a copy of, or its own index.

        Copies are kept in one set, since a held-out copy of a training row would flatter the score.
        """
        # Each made-up row is drawn afresh, and rows in order are held out by their time.
        if self.recipe or self.is_in_order:
            return np.arange(self.row_count)
        return self.find_copies()

    def find_copies(self) -> Array:
        """Return for each row the first row that counts as the same example, or itself."""
        raise NotImplementedError

    # Encoding

    def fit_encoder(self, rows: Array) -> Encoder:
        """Return the encoder of this kind of data, fitted on these rows."""
        return Encoder(self, rows)

    def input_shape(self, inputs: int) -> tuple[int, ...]:
        """Return the shape in which the first layer gets the encoder's inputs."""
        if self.sequence:
            return inputs // self.sequence, self.sequence
        return self.maps or (inputs,)

    @property
    def example_shape(self) -> tuple[int, ...]:
        """The shape of one example's input cells, or () if they are only a row of columns."""
        if self.sequence:
            return self.sequence, len(self.inputs) // self.sequence
        return ()

    @property
    def has_fixed_inputs(self) -> bool:
        """Whether the network gets the same inputs, whichever settings a race or a tuning tries."""
        return not (self.sequence or self.words)

    @property
    def can_scale(self) -> bool:
        """Whether any input is a quantity that scaling would change."""
        return not self.has_tokens and self.inputs != self.sentences

    @property
    def inputs_are_amounts(self) -> bool:
        """Whether the inputs are amounts, to which noise can be added."""
        return not (self.has_tokens or self.sentences)

    @property
    def movements(self) -> tuple[str, ...]:
        """The ways in which augmentation can move an example, as fields of `Augmentation`."""
        return ()

    @property
    def usual_augmentation(self) -> Augmentation:
        """The settings that augmentation starts with when the user switches it on."""
        return Augmentation(noise=0.2)

    # Targets

    @property
    def target_tokens(self) -> tuple[str, ...]:
        """The tokens that every target chooses among, if each is the next token of the input."""
        return ()

    @property
    def question_end(self) -> str:
        """The token that ends the question in each example, such as "=", or an empty string."""
        return ""

    @property
    def has_target_at_each_position(self) -> bool:
        """Whether a sequence has targets for every position, and not only for its end."""
        return self.positions > 1 and len(self.targets) % self.positions == 0

    @property
    def rebuilds_pictures(self) -> bool:
        """Whether the target is a whole picture, whose pixels share one output and one scale."""
        return False

    # New examples

    @property
    def given_columns(self) -> tuple[str, ...]:
        """The columns that a new example must bring."""
        return self.inputs

    @property
    def takes_plain_numbers(self) -> bool:
        """Whether a new example is a number for each input, with nothing to read or work out."""
        has_category = any(map(self.is_category, self.input_indices))
        return self.given_columns == self.inputs and not has_category

    @property
    def echoed_columns(self) -> tuple[str, ...]:
        """The inputs that a table of predictions repeats beside each new example's answer."""
        return self.inputs

    def input_column(self, column: int) -> InputColumn:
        """Describe how a new cell is read, for any column but one of sentences."""
        return describe_column(self, column, self.token_names)

    def new_words(self, column: int, text: str) -> list[str]:
        """Return the words that a column must know before this text can be typed into it."""
        if self.tokens and self.rows.words[column] and self.columns[column] in self.inputs:
            # Any token may stand at any position.
            return list(self.token_names)
        return []

    # Editing

    def rebuilt_from(self, rows: Rows) -> Self | None:
        """Return the data for edited rows, if this kind works out its other cells and its sets.

        A series does. Any kind whose rows can be edited freely returns None.
        """
        return None

    def check_columns_may_change(self) -> None:
        """Raise InputError if no column can be added or removed."""
        if self.sequence:
            raise fixed_positions_error()

    def check_may_be_categories(self, names: Collection[str]) -> None:
        """Raise InputError if an edit may not make categories of these columns."""

    def as_sequence(self) -> "Data":
        """Return the data as a recurrent network or a transformer reads it, or raise InputError."""
        raise no_positions_error()

    def without_sequence(self) -> "Data":
        """Return the data for a network that takes all of an example's inputs at once."""
        return self

    def with_layout_for(self, other: "Data") -> "Data":
        """Return other data that has the same columns, read as a sequence only if this is."""
        return other.without_sequence()

    @property
    def can_change_length(self) -> bool:
        """Whether `with_length` can give the examples another number of positions."""
        return False

    def with_length(self, length: int) -> Self:
        """Return the same examples cut to another number of positions, or raise InputError."""
        raise InputError(
            tr("Only a text, a made-up sequence or a sentence can take another length.")
        )


class ColumnData(Data, frozen=True):
    """Data of any kind that keeps its examples as the cells of named columns."""

    columns: tuple[str, ...]
    rows: Rows

    def with_cells(self, rows: Rows, columns: tuple[str, ...] | None = None) -> Self:
        return replace(self, rows=rows, columns=columns or self.columns)


def fixed_positions_error() -> InputError:
    """Return the error for adding or removing a column of a sequence."""
    return InputError(tr("A sequence needs the same columns at each of its positions."))


def no_positions_error() -> InputError:
    """Return the error for data that cannot be read as a sequence."""
    return InputError(
        tr(
            "This family reads a sequence: sentences, a series, a text, or up to {n} columns "
            "of one kind.",
            n=MOST_POSITIONS,
        )
    )
