"""Settings given by name and as text, as flags, races and tuning give them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from neurosim.data import series
from neurosim.data import text as texts
from neurosim.data.datasets.generators import generate
from neurosim.data.preparation.sentences import words_of
from neurosim.data.table import Augmentation, Data, Recipe, Wording
from neurosim.engine.activations import ActivationName
from neurosim.engine.optimizers import OPTIMIZERS
from neurosim.engine.settings import Rule, Training
from neurosim.language import InputError, read_number, read_whole, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.compiling.layer_specs import width
from neurosim.project.editing import edits, input_output_edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.presets import sequence_families
from neurosim.project.presets.sequence_families import MODELS, Size, model_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS, MOST_UNITS, LayerConfig

_USUAL_WIDTH = 8


class Override(NamedTuple):
    value: str
    help: str
    apply: Callable[[Project, str], Project]


def hidden_widths(project: Project) -> list[int]:
    """Of its recurrent layers or transformer blocks, if it has any; else of its dense layers."""
    own = sequence_families.size_of(project.network).widths
    return [*own] or [width(layer) for layer in project.network.chosen.values()]


def _one_of(text: str, names: Any) -> Any:
    if text.lower() not in names:
        raise InputError(tr("It must be one of: {values}.", values=", ".join(names)))
    return text.lower()


def _training(key: str, read: Callable[[str], object]) -> Callable[[Project, str], Project]:
    def apply(project: Project, text: str) -> Project:
        return edits.setting(project, "training", **{key: checked(Training, key, read(text))})

    return apply


def _dashed(text: str) -> list[str]:
    return re.split(r"\s*[-–]\s*", text.strip())


def read_widths(text: str) -> list[int]:
    parts = [] if text.strip() == "0" else _dashed(text)
    if len(parts) >= MOST_LAYERS or not all(
        re.fullmatch("[0-9]{1,4}", part) and 0 < int(part) <= MOST_UNITS for part in parts
    ):
        raise InputError(tr("Give each hidden layer's units, such as 8-8, or 0 for none."))
    return [int(part) for part in parts]


def _hidden(project: Project, text: str) -> Project:
    widths = read_widths(text)
    if widths == hidden_widths(project):
        return project
    if (size := sequence_families.size_of(project.network)).widths:
        return _resized(project, size._replace(widths=(*widths,)))
    chosen = [*project.network.chosen.values()]
    if len(widths) == len(chosen) and not project.network.is_plain:
        return edits.set_widths(project, widths)
    activation: Any = chosen[0].activations[0] if chosen else "tanh"
    if widths and project.network.start == "zeros" and project.data.sentences:
        # Hidden units that start equal would stay so.
        project = edits.setting(project, "network", start="auto")
    return edits.set_hidden(project, widths, activation)


def _resized(project: Project, size: Size) -> Project:
    """The usual network of its family, in another size."""
    model = model_of(project)
    if not size.widths:
        raise InputError(tr("A network of this family needs a hidden layer."))
    if model == "transformer" and len({*size.widths}) > 1:
        raise InputError(tr("A transformer's blocks all have the same width."))
    layers = sequence_families.hidden_layers(project.data, model, size)
    if len(layers) >= MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    return edits.with_layers(project, [*layers, LayerConfig(project.network.output)])


def _heads(project: Project, text: str) -> Project:
    size, heads = (
        sequence_families.size_of(project.network),
        checked(LayerConfig, "heads", read_whole(text)),
    )
    if model_of(project) != "transformer":
        raise InputError(tr("Only attention has heads."))
    if size.widths[0] % heads:
        raise InputError(tr("The heads must share the {n} units equally.", n=size.widths[0]))
    layers = (
        replace(k, heads=heads) if k.kind == "attention" else k for k in project.network.layers
    )
    return edits.with_layers(project, [*layers])


def _wording(key: str, read: Callable[[str], object]) -> Callable[[Project, str], Project]:
    def apply(project: Project, text: str) -> Project:
        if not (words := project.data.words):
            raise InputError(tr("The data has no column of sentences."))
        words = replace(words, **{key: checked(Wording, key, read(text))})
        return _with_data(project, replace(project.data, words=words))

    return apply


def _with_data(project: Project, data: Data) -> Project:
    """The inputs mean something else now, and so the weights that were learned mean nothing."""
    if data == project.data:
        return project
    return edits.set_rows(
        edits.with_layers(project, [*map(edits.forgotten, project.network.layers)]), data
    )


def _past(project: Project, text: str) -> Project:
    data, past = project.data, read_whole(text)
    if not data.series:
        if not past:
            return project
        raise InputError(tr("The data is no series."))
    if past == data.series.past:
        return project
    return _with_data(project, series.with_past(data, past, data.series.relative))


def set_relative(project: Project, relative: bool) -> Project:
    assert project.data.series
    return _with_data(project, series.with_past(project.data, project.data.series.past, relative))


def _length(project: Project, text: str) -> Project:
    data, length = project.data, checked(Data, "sequence", read_whole(text))
    if data.text:
        return _with_data(project, texts.recut(data, length))
    if data.recipe and data.sequence:
        recipe = replace(data.recipe, length=checked(Recipe, "length", length))
        return _with_data(project, replace(generate(recipe), split=data.split, seed=data.seed))
    if data.sentences and data.sequence:
        return _with_data(project, replace(data, sequence=length))
    raise InputError(tr("Only a text, a made-up sequence or a sentence can take another length."))


def retokenised(project: Project, by: texts.By, is_list: bool) -> Project:
    """Its text in other tokens, with the usual network of the same family."""
    from neurosim.project.presets.defaults import project_for

    if project.data.text and (project.data.text.by, project.data.text.is_list) == (by, is_list):
        return project
    data = texts.recut(project.data, by=by, is_list=is_list)
    return edits.started_on(project, project_for(data, project.title, model_of(project)))


def _model(project: Project, text: str) -> Project:
    """The usual network of a family, and its training. One of that family stays as it is."""
    from neurosim.project.presets.defaults import project_for

    model = _one_of(text, MODELS)
    if model == model_of(project):
        return project
    usual = project_for(project.data, model=model)
    training = replace(usual.training, seed=project.training.seed)
    data = sequence_families.as_read_by(project.data, model)
    grain = project.view.grain if data.sequence == project.data.sequence else usual.view.grain
    view = replace(project.view, grain=grain)
    return replace(project, data=data, network=usual.network, training=training, view=view)


def _filters(project: Project, text: str) -> Project:
    """One number for every convolution, or one for each."""
    layers = [k for k, layer in enumerate(project.network.layers) if layer.kind == "convolution"]
    counts = [*map(read_whole, _dashed(text))]
    if not layers or len(counts) not in (1, len(layers)):
        raise InputError(
            tr("Give one number, or one for each convolution: it has {n}.", n=len(layers))
        )
    project = edits.with_layers(project, [*map(edits.forgotten, project.network.layers)])
    for index, count in zip(layers, counts * len(layers), strict=False):
        project = edits.layer_setting(
            project, index, filters=checked(LayerConfig, "filters", count)
        )
    return edits.refitted(project)


def _layers(project: Project, text: str) -> Project:
    count = read_whole(text)
    if not 0 <= count < MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    widths = hidden_widths(project) or [_USUAL_WIDTH]
    return _hidden(project, "-".join(map(str, (widths + widths[-1:] * count)[:count])) or "0")


def _width(project: Project, text: str) -> Project:
    units = read_whole(text)
    if not 1 <= units <= MOST_UNITS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_UNITS))
    return _hidden(project, "-".join([str(units)] * max(len(hidden_widths(project)), 1)))


def _activation(project: Project, text: str) -> Project:
    name = _one_of(text, get_args(ActivationName))
    layers = project.network.activated
    if sequence_families.blocks_of(project.network):
        # The projections must stay linear.
        layers = {k: layer for k, layer in layers.items() if layer.activation != "identity"}
    for index in layers or [len(project.network.layers) - 1]:
        project = edits.set_activation(project, index, name)
    return project


def _threshold(project: Project, text: str) -> Project:
    if not CompiledProject(project).takes_threshold:
        raise InputError(
            tr("A threshold needs one target of two classes, and their probabilities.")
        )
    return replace(project, threshold=checked(Project, "threshold", read_number(text)))


def _epochs(project: Project, text: str, is_fresh: bool = False) -> Project:
    return edits.set_epochs(project, checked(Training, "epochs", read_whole(text)), is_fresh)


def _dropout(project: Project, text: str) -> Project:
    share = checked(LayerConfig, "dropout", read_number(text))
    if share and not project.network.dropped:
        raise InputError(tr("Dropout needs a hidden layer."))
    return edits.set_dropout(project, share)


def _augment(project: Project, text: str) -> Project:
    """On keeps the project's own augmentation, if it has any."""
    data, chosen = project.data, Augmentation()
    if _one_of(text, ("off", "on")) == "on":
        usual = Augmentation(data.image[-1] / 16, 15) if data.image else Augmentation(noise=0.2)
        chosen = usual if data.augmentation == chosen else data.augmentation
    return edits.setting(project, "data", augmentation=chosen)


def _augmentation(key: str) -> Callable[[Project, str], Project]:
    def apply(project: Project, text: str) -> Project:
        value = checked(Augmentation, key, read_number(text))
        if value and key != "noise" and not project.data.image:
            raise InputError(tr("Only pictures can be shifted or turned."))
        settings = replace(project.data.augmentation, **{key: value})
        return edits.setting(project, "data", augmentation=settings)

    return apply


def _flip(project: Project, text: str) -> Project:
    flip = _one_of(text, ("off", "on")) == "on"
    if flip and not project.data.image:
        raise InputError(tr("Only pictures can be flipped."))
    settings = replace(project.data.augmentation, flip=flip)
    return edits.setting(project, "data", augmentation=settings)


def _autoencode(project: Project, text: str) -> Project:
    _one_of(text, ("on",))
    return input_output_edits.autoencode(project)


def _split(project: Project, text: str) -> Project:
    shares = [read_number(part) for part in re.split("[,;/]", text)]
    if len(shares) not in (2, 3) or min(shares) < 0:
        raise InputError(tr("Give the shares for training, validation and test, such as 60,20,20."))
    split = (*shares, 0)[:3]
    return project if split == project.data.split else edits.set_split(project, split=split)


# They are applied in this order.
OVERRIDES = {
    "split": Override("60,20,20", tr_noop("per cent for training, validation and test"), _split),
    "rule": Override(
        "|".join(get_args(Rule)),
        tr_noop("the learning rule"),
        lambda project, text: edits.set_rule(project, _one_of(text, get_args(Rule))),
    ),
    "autoencode": Override("on", tr_noop("make the inputs the targets"), _autoencode),
    "model": Override("|".join(MODELS), tr_noop("the family of network"), _model),
    "past": Override("N", tr_noop("predict a series' next value from the N before it"), _past),
    "vocabulary": Override(
        "N", tr_noop("count only the N commonest words"), _wording("size", read_whole)
    ),
    "pairs": Override(
        "off|on",
        tr_noop("count pairs of words too"),
        _wording("pairs", lambda text: _one_of(text, ("off", "on")) == "on"),
    ),
    "leave-out": Override(
        "WORDS", tr_noop("words that are not counted"), _wording("left_out", words_of)
    ),
    "context": Override("N", tr_noop("the positions of a sequence"), _length),
    "filters": Override("8-16", tr_noop("the filters of each convolution"), _filters),
    "hidden": Override("8-8", tr_noop("the units of each hidden layer; 0 for none"), _hidden),
    "layers": Override("N", tr_noop("the number of hidden layers"), _layers),
    "width": Override("N", tr_noop("the units of every hidden layer"), _width),
    "heads": Override("N", tr_noop("the heads of each attention layer"), _heads),
    "activation": Override(
        "NAME", tr_noop("the hidden layers' activation, or a single layer's"), _activation
    ),
    "optimizer": Override(
        "|".join(OPTIMIZERS),
        tr_noop("the optimizer"),
        _training("optimizer", lambda text: _one_of(text, OPTIMIZERS)),
    ),
    "rate": Override("X", tr_noop("the learning rate"), _training("rate", read_number)),
    "momentum": Override(
        "X",
        tr_noop("the share of its velocity that a weight keeps"),
        _training("momentum", read_number),
    ),
    "epochs": Override("N", tr_noop("stop after this many epochs"), _epochs),
    "warm-up": Override(
        "X", tr_noop("the epochs in which the rate rises from 0"), _training("warm_up", read_number)
    ),
    "cool-down": Override(
        "X",
        tr_noop("the epochs in which the rate then falls to a tenth"),
        _training("cool_down", read_number),
    ),
    "clip": Override(
        "X",
        tr_noop("shorten a longer gradient to this length; 0 for never"),
        _training("clip", lambda text: read_number(text) or None),
    ),
    "batch": Override("N", tr_noop("examples in a batch"), _training("batch", read_whole)),
    "threshold": Override(
        "X",
        tr_noop("of two classes, the probability from which the answer is the second"),
        _threshold,
    ),
    "l1": Override("X", tr_noop("the L1 penalty"), _training("l1", read_number)),
    "l2": Override("X", tr_noop("the L2 penalty"), _training("l2", read_number)),
    "dropout": Override("X", tr_noop("the share of hidden outputs dropped"), _dropout),
    "augment": Override("off|on", tr_noop("alter the training examples at random"), _augment),
    "shift": Override(
        "X", tr_noop("augment: shift by up to so many pixels"), _augmentation("shift")
    ),
    "rotate": Override(
        "X", tr_noop("augment: turn by up to so many degrees"), _augmentation("rotate")
    ),
    "flip": Override("off|on", tr_noop("augment: swap left and right, half of the time"), _flip),
    "noise": Override("X", tr_noop("augment: add this much noise"), _augmentation("noise")),
    "patience": Override(
        "N",
        tr_noop("stop early after this many epochs without a better validation loss"),
        _training("patience", lambda text: read_whole(text) or None),
    ),
    "seed": Override("N", tr_noop("the seed of all random choices"), _training("seed", read_whole)),
}


def overridden(project: Project, name: str, text: str, is_fresh: bool) -> Project:
    """If its run is yet to be planned, a schedule shrinks with the epochs too."""
    if name == "epochs":
        return _epochs(project, text, is_fresh)
    return OVERRIDES[name].apply(project, text)
