"""The errors for a cell that cannot be read.

An error keeps its English `message` apart from the `values` that fill it, so that whoever shows it
can translate it.
"""


class Unreadable(ValueError):
    """A cell is not written in a way that the training examples were."""

    def __init__(self, message: str, **values: object) -> None:
        super().__init__(message.format(**values))
        self.message = message
        self.values = values


class Unknown(Unreadable):
    """A cell holds a category or a token that the network has never seen."""


class WrongUnit(Unreadable):
    """A number has another unit than the training examples had."""


class UnsureMark(Unreadable):
    """A number such as 1.234 could have a decimal point or a separator of thousands."""
