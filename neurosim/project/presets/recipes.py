"""The table of training recipes, by which new data learns well without any tuning.

`benchmarks/accuracy.py` measures those for tables against scikit-learn's defaults.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.engine.settings import Training


class TrainingRecipe(NamedTuple):
    """A rule that turns the number of training rows into settings for Adam."""

    rate: float
    batch: int
    # Training lasts for about so many updates, within these limits on its epochs.
    updates: int
    least_epochs: int
    most_epochs: int
    # From so many training rows on, the batches are larger.
    many_rows: float = math.inf
    large_batch: int = 0
    # The rate falls until the last epoch.
    cools_down: bool = False
    # An epoch's last batch counts as a whole update, even if it is short.
    counts_whole_batches: bool = True
    # The epochs are rounded to a multiple of this.
    epoch_step: int = 1

    def batch_for(self, rows: int) -> int:
        return self.large_batch if rows >= self.many_rows else self.batch

    def updates_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / self.batch_for(rows))

    def epochs_for(self, rows: int) -> int:
        """Return the epochs that give about `updates` updates on so many training rows."""
        if self.counts_whole_batches:
            epochs = self.updates / self.updates_per_epoch(rows)
        else:
            epochs = self.updates * self.batch_for(rows) / rows
        rounded = round(epochs / self.epoch_step) * self.epoch_step
        return min(max(rounded, self.least_epochs), self.most_epochs)

    def training(self, rows: int) -> Training:
        """Return the settings for so many training rows, with no penalty on the weights."""
        epochs = self.epochs_for(rows)
        batch = self.batch_for(rows)
        adam = Training(optimizer="adam", rate=self.rate, batch=batch, epochs=epochs, shuffle=True)
        return replace(adam, cool_down=epochs) if self.cools_down else adam


def two_digits(value: float) -> float:
    """Round a setting that was worked out to two significant digits, as a person would type it."""
    return float(f"{value:.2g}")


# Dense networks on tables. More rows hold more detail, which takes more and steadier steps.
TINY_TABLE = TrainingRecipe(
    rate=0.01, batch=64, updates=600, least_epochs=10, most_epochs=500, epoch_step=10
)
SMALL_TABLE = TINY_TABLE._replace(rate=0.005, batch=128, updates=1200)
MEDIUM_TABLE = TINY_TABLE._replace(rate=0.005, batch=256, updates=2500)
LARGE_TABLE = TINY_TABLE._replace(rate=0.003, batch=256, updates=5000)

# Convolutional networks. The few hundred photos that a class takes need fewer updates.
MANY_PICTURES = TrainingRecipe(
    rate=0.003, batch=32, updates=1500, least_epochs=3, most_epochs=60, counts_whole_batches=False
)
FEW_PICTURES = MANY_PICTURES._replace(batch=16, updates=500)

# One layer on counts of words.
WORD_COUNTS = TrainingRecipe(
    rate=0.02,
    batch=32,
    updates=600,
    least_epochs=4,
    most_epochs=100,
    many_rows=5000,
    large_batch=128,
    cools_down=True,
    counts_whole_batches=False,
)

# A small dense network on a series' earlier values.
FORECAST = TrainingRecipe(
    rate=0.01,
    batch=32,
    updates=1500,
    least_epochs=10,
    most_epochs=300,
    many_rows=3000,
    large_batch=128,
    cools_down=True,
)

# Networks that read one position after another.
SEQUENCES = TrainingRecipe(
    rate=0.01,
    batch=16,
    updates=1500,
    least_epochs=1,
    most_epochs=150,
    many_rows=2001,
    large_batch=32,
)
WORD_BY_WORD = SEQUENCES._replace(updates=200, most_epochs=20, cools_down=True)
VALUE_BY_VALUE = SEQUENCES._replace(updates=1000, cools_down=True)

# Language models. After more epochs than these, a short text is being learned by heart.
QUESTIONS = SEQUENCES._replace(cools_down=True)
LIST_BY_LETTERS = QUESTIONS._replace(updates=1800, most_epochs=10)
LIST_BY_WORDS = QUESTIONS._replace(updates=1800, most_epochs=8)
BOOK_BY_LETTERS = QUESTIONS._replace(updates=4000, most_epochs=12)
BOOK_BY_WORDS = QUESTIONS._replace(updates=4000, most_epochs=8)
