"""The default networks for sentences."""

from msgspec.structs import replace

from neurosim.engine.settings import Training
from neurosim.language import tr_noop
from neurosim.project.presets import recipes
from neurosim.project.presets.families import ModelFamily, SequenceStyle
from neurosim.project.presets.kinds.table import SEQUENCE_MODELS, TablePreset
from neurosim.project.presets.recipes import TrainingRecipe, two_digits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import NetworkConfig


class SentencePreset(TablePreset):
    """Word counts get no hidden layer, so each weight shows how its word affects the answer."""

    dense_title = tr_noop("Word counts")
    style = SequenceStyle(forget_bias=1, first_dropout=0.4, summary="mean")

    def models(self) -> tuple[ModelFamily, ...]:
        has_only_sentences = self.data.sentences == self.data.inputs
        return SEQUENCE_MODELS if has_only_sentences else super().models()

    def dense_project(self) -> Project:
        if self.rows < 20:
            training = Training(rate=0.5)
        else:
            training = recipes.WORD_COUNTS.training(self.rows)
            training = replace(training, l2=two_digits(1 / self.rows))
        return Project(self.data, NetworkConfig((self.output,), start="zeros"), training=training)

    def sequence_recipe(self, model: ModelFamily) -> TrainingRecipe:
        return recipes.WORD_BY_WORD
