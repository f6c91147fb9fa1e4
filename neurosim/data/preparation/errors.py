"""The errors for a cell that cannot be read. Whoever shows one translates its `message`."""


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
