"""The default language models."""

import math

from neurosim.data.text.data import TextData
from neurosim.language import tr_noop
from neurosim.project.presets import recipes
from neurosim.project.presets.families import ModelFamily, SequenceSize
from neurosim.project.presets.kinds.table import TablePreset
from neurosim.project.presets.recipes import TrainingRecipe

# However short a text is, it needs so many updates to get as far as whole words.
_FEWEST_UPDATES = {"letters": 900, "words": 400}


class TextPreset(TablePreset):
    """A text gets a transformer, whose size follows the text's length.

    A text is questions with answers (`asks`), a list with an item on each line, or running prose.
    """

    data: TextData
    dense_title = tr_noop("Table of pairs")

    def usual_model(self) -> ModelFamily:
        return "transformer"

    def sequence_size(self, model: ModelFamily) -> SequenceSize:
        text = self.data.text
        # Each row starts `hop` tokens after the one before.
        tokens = len(self.data.rows) * self.data.hop
        if model == "dense":
            return SequenceSize((min(len(self.data.tokens), 48),))
        if model != "transformer":
            if text.asks or tokens < 20_000:
                return SequenceSize((32,))
            return SequenceSize((128,) if model == "recurrent" else (96,))
        if text.asks:
            return SequenceSize((16,), heads=1)
        if tokens > 100_000 and not text.is_list:
            return SequenceSize((64, 64), heads=4)
        return SequenceSize((32, 32) if tokens > 20_000 else (32,))

    def sequence_recipe(self, model: ModelFamily) -> TrainingRecipe:
        text = self.data.text
        if text.asks:
            recipe = recipes.QUESTIONS
        elif text.is_list:
            recipe = recipes.LIST_BY_WORDS if text.by == "words" else recipes.LIST_BY_LETTERS
        else:
            recipe = recipes.BOOK_BY_WORDS if text.by == "words" else recipes.BOOK_BY_LETTERS
        if not text.is_list:
            # A running text keeps its small batches, however long it is.
            recipe = recipe._replace(many_rows=math.inf)
        if text.asks:
            return recipe
        if model == "recurrent" or self.sequence_size(model).widths[0] == 64:
            recipe = recipe._replace(rate=0.005)
        return recipe._replace(most_epochs=self._most_epochs(recipe, model))

    def _most_epochs(self, recipe: TrainingRecipe, model: ModelFamily) -> int:
        """Return the limit on the epochs: enough to learn words, but not the text by heart."""
        text = self.data.text
        per_epoch = recipe.updates_per_epoch(self.rows)
        if text.is_list and self.rows < 100:
            return math.ceil(_FEWEST_UPDATES["words"] / per_epoch)
        most = recipe.most_epochs
        if text.by == "letters" and not text.is_list and model in ("transformer", "dense"):
            most *= 2
        if text.overlap:
            # An epoch reads each token several times.
            passes = round(2 * most * self.data.hop / self.data.sequence)
            most = max(min(passes, most), math.ceil(_FEWEST_UPDATES[text.by] / per_epoch))
        return most
