"""The settings of a network's family, its size and its starting weights."""

from neurosim.data.base import Data
from neurosim.language import tr_noop
from neurosim.project.presets.defaults import models_for
from neurosim.project.presets.families import blocks_of, model_of, size_of
from neurosim.project.presets.kinds import preset_for
from neurosim.project.schema.document import Project
from neurosim.project.settings import network_setters as setters
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import WHOLE_NUMBER, ChoiceType, TextType

MODEL_NAMES = {
    "dense": tr_noop("Dense"),
    "convolution": tr_noop("Convolutional"),
    "recurrent": tr_noop("Recurrent"),
    "lstm": "LSTM",
    "transformer": "Transformer",
}
START_NAMES = {
    "auto": tr_noop("Automatic"),
    "glorot": "Glorot",
    "he": "He",
    "small": tr_noop("Small uniform"),
    "zeros": tr_noop("All zeros"),
}


def model_names(data: Data) -> dict[str, str]:
    """Return the families that suit this data, each with the untranslated title it has there."""
    names = {model: MODEL_NAMES[model] for model in models_for(data)}
    names["dense"] = preset_for(data).dense_title
    return {str(model): name for model, name in names.items()}


def _offered_models(project: Project) -> dict[str, str]:
    """Return the families that suit the data, or all of them if the network is of another."""
    suitable = model_names(project.data)
    return suitable if model_of(project) in suitable else MODEL_NAMES


def _has_choice_of_models(project: Project) -> bool:
    return len(models_for(project.data)) > 1


def _has_blocks(project: Project) -> bool:
    return bool(blocks_of(project.network))


SETTINGS = (
    Setting(
        key="model",
        title=tr_noop("Model"),
        value_type=ChoiceType(MODEL_NAMES),
        getter=model_of,
        setter=setters.set_model,
        applies=_has_choice_of_models,
        help=tr_noop("the family of network"),
        tip=tr_noop("Start again with the usual network of this family, and its training."),
        group="family",
        offered_choices=_offered_models,
        trial_values="dense,convolution",
        trial_title=tr_noop("Family"),
        can_try=_has_choice_of_models,
    ),
    Setting(
        key="filters",
        title=tr_noop("Filters"),
        value_type=TextType("8-16"),
        getter=setters.filter_counts_text,
        setter=setters.set_filter_counts,
        help=tr_noop("the filters of each convolution"),
        trial_values="2,8,16",
        can_try=lambda project: project.network.map_layer_count,
    ),
    Setting(
        key="hidden",
        title=tr_noop("Hidden units"),
        value_type=TextType("8-8"),
        getter=setters.hidden_widths_text,
        setter=lambda project, text: setters.set_hidden_widths(project, setters.read_widths(text)),
        help=tr_noop("the units of each hidden layer; 0 for none"),
        trial_values="4,16,8-8",
    ),
    # The window shows the depth and the width only for a transformer, and words them for one.
    # Any other network has controls for each of its layers.
    Setting(
        key="blocks",
        title=tr_noop("Blocks"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: len(setters.hidden_widths(project)),
        setter=setters.set_depth,
        applies=_has_blocks,
        help=tr_noop("the number of hidden layers"),
        flag_name="layers",
        tip=tr_noop("How many transformer blocks follow each other."),
        group="family",
        trial_values="1,2,3",
        trial_title=tr_noop("Depth"),
    ),
    Setting(
        key="width",
        title=tr_noop("Width"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: max(setters.hidden_widths(project), default=0),
        setter=setters.set_width,
        applies=_has_blocks,
        help=tr_noop("the units of every hidden layer"),
        tip=tr_noop("How many numbers stand for each token."),
        group="family",
        trial_values="2,4,16",
        trial_title=tr_noop("Units in each layer"),
    ),
    Setting(
        key="heads",
        title=tr_noop("Heads"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: size_of(project.network).heads,
        setter=setters.set_heads,
        applies=_has_blocks,
        help=tr_noop("the heads of each attention layer"),
        tip=tr_noop("Each head of an attention layer looks back in its own way."),
        group="family",
        trial_values="1,2,4",
        can_try=lambda project: model_of(project) == "transformer",
    ),
    Setting(
        key="activation",
        title=tr_noop("Activation"),
        value_type=TextType("NAME"),
        getter=setters.first_activation,
        setter=setters.set_hidden_activation,
        help=tr_noop("the hidden layers' activation, or a single layer's"),
        trial_values="sigmoid,tanh,relu",
    ),
    Setting(
        key="start",
        title=tr_noop("Starting weights"),
        value_type=ChoiceType(START_NAMES),
        field=("network", "start"),
        setter=setters.set_initialisation,
        tip=tr_noop("How the first weights are drawn."),
        group="start",
    ),
)
