"""Every setting, by key. The settings panels and the lessons pick their controls from here."""

from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.settings import Training
from neurosim.language import tr_noop
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.overrides import OVERRIDES
from neurosim.project.presets.sequence_families import blocks_of, model_of, models_for, size_of
from neurosim.project.schema.document import Project
from neurosim.teaching.vocabulary import (
    MODEL_NAMES,
    OPTIMIZER_NAMES,
    RULE_NAMES,
    START_NAMES,
    model_names,
)
from neurosim.ui.settings.control import Control, Test, key_control, override_control
from neurosim.ui.settings.data_controls import DATA_CONTROLS


def _descends(project: Project) -> bool:
    return project.training.rule == "backprop"


def _uses(*optimizers: str) -> Test:
    return lambda project: project.training.optimizer in optimizers


def _has(*activations: str) -> Test:
    return lambda project: any({*k.activations} & {*activations} for k in project.network.layers)


def _squares(project: Project) -> bool:
    return project.training.loss == "squared" or not {*project.network.layers[-1].activations} <= {
        *LOG_LOSSES
    }


def _has_blocks(project: Project) -> bool:
    return bool(blocks_of(project.network))


def _set_start(project: Project, start: str) -> Project:
    return edits.setting(edits.new_start(project, project.training.seed), "network", start=start)


CONTROLS = {
    **DATA_CONTROLS,
    "model": Control(
        tr_noop("Model"),
        tr_noop("Start again with the usual network of this family, and its training."),
        MODEL_NAMES,
        model_of,
        OVERRIDES["model"].apply,
        lambda p: models_for(p.data)[1:],
        lambda p: model_names(p.data) if model_of(p) in models_for(p.data) else MODEL_NAMES,
    ),
    "blocks": override_control(
        "layers",
        tr_noop("Blocks"),
        tr_noop("How many transformer blocks follow each other."),
        "whole",
        lambda p: len(size_of(p.network).widths),
        _has_blocks,
    ),
    "width": override_control(
        "width",
        tr_noop("Width"),
        tr_noop("How many numbers stand for each token."),
        "whole",
        lambda p: max(size_of(p.network).widths),
        _has_blocks,
    ),
    "heads": override_control(
        "heads",
        tr_noop("Heads"),
        tr_noop("Each head of an attention layer looks back in its own way."),
        "whole",
        lambda p: size_of(p.network).heads,
        _has_blocks,
    ),
    "start": Control(
        tr_noop("Starting weights"),
        tr_noop("How the first weights are drawn."),
        START_NAMES,
        lambda p: p.network.start,
        _set_start,
    ),
    "seed": Control(
        tr_noop("Seed"),
        tr_noop("The same seed gives the same start, order and dropout."),
        "whole",
        lambda p: p.training.seed,
        lambda p, seed: edits.new_start(p, checked(type(p.training), "seed", seed)),
    ),
    "train_biases": key_control(
        "training",
        "train_biases",
        tr_noop("The biases learn"),
        tr_noop("Without this, each bias keeps its starting value."),
        "switch",
    ),
    "rule": Control(
        tr_noop("Rule"),
        tr_noop("How an error becomes a change in the weights."),
        RULE_NAMES,
        lambda p: p.training.rule,
        edits.set_rule,
        lambda p: not p.data.sequence,
    ),
    "optimizer": key_control(
        "training",
        "optimizer",
        tr_noop("Optimizer"),
        tr_noop("How a gradient becomes a step."),
        OPTIMIZER_NAMES,
        lambda p: _descends(p) or p.training.optimizer != "sgd",
    ),
    "rate": key_control(
        "training",
        "rate",
        tr_noop("Learning rate"),
        tr_noop("The size of each step. It can be changed while training runs."),
        "number",
    ),
    "warm_up": key_control(
        "training",
        "warm_up",
        tr_noop("Warm-up (epochs)"),
        tr_noop("The rate rises from 0 during so many epochs."),
        "number",
        _descends,
    ),
    "cool_down": key_control(
        "training",
        "cool_down",
        tr_noop("Cool-down (epochs)"),
        tr_noop(
            "After any warm-up, the rate falls to a tenth during so many epochs. At 0 it stays."
        ),
        "number",
        _descends,
    ),
    "clip": key_control(
        "training",
        "clip",
        tr_noop("Clip the gradient at"),
        tr_noop("A batch's gradient that is longer than this is shortened to it. Empty is never."),
        "optional",
        _descends,
    ),
    "momentum": key_control(
        "training",
        "momentum",
        "Momentum μ",
        tr_noop("The share of its velocity that a weight keeps."),
        "number",
        _uses("momentum"),
    ),
    "decay": key_control(
        "training",
        "decay",
        tr_noop("Decay ρ"),
        tr_noop("The share of the mean square gradient that is kept."),
        "number",
        _uses("rmsprop"),
    ),
    "batch": key_control(
        "training",
        "batch",
        tr_noop("Batch size"),
        tr_noop("How many examples are seen before the weights move."),
        "whole",
        lambda p: p.training.rule != "perceptron" or p.training.batch > 1,
    ),
    "loss": Control(
        tr_noop("Loss"),
        tr_noop("How the distance between output and target is measured."),
        {"log": tr_noop("Log loss"), "squared": tr_noop("Squared error")},
        lambda p: p.training.loss or "log",
        lambda p, loss: edits.setting(p, "training", loss=loss),
        lambda p: bool({*p.network.layers[-1].activations} & {*LOG_LOSSES, "auto"}),
    ),
    "epochs": key_control(
        "training",
        "epochs",
        tr_noop("Stop after (epochs)"),
        tr_noop("Train pauses after this many epochs."),
        "whole",
    )._replace(put=lambda p, n: edits.set_epochs(p, checked(Training, "epochs", n))),
    "shuffle": key_control(
        "training",
        "shuffle",
        tr_noop("Shuffle each epoch"),
        tr_noop("Take the examples in a new random order in each epoch."),
        "switch",
    ),
    "l1": key_control(
        "training",
        "l1",
        tr_noop("L1 penalty"),
        tr_noop("Pulls every weight towards 0 by the same amount, so many reach it."),
        "number",
        lambda p: _descends(p) or p.training.l1,
    ),
    "l2": key_control(
        "training",
        "l2",
        tr_noop("L2 penalty"),
        tr_noop("Pulls each weight towards 0 in proportion to its size."),
        "number",
        lambda p: _descends(p) or p.training.l2,
    ),
    "dropout": Control(
        "Dropout",
        tr_noop(
            "The share of the hidden units that is dropped at random for each training example."
        ),
        "number",
        lambda p: max(layer.dropout for layer in p.network.layers),
        lambda p, share: edits.set_dropout(p, checked(type(p.network.layers[0]), "dropout", share)),
        lambda p: bool(p.network.dropped),
    ),
    "input_dropout": key_control(
        "network",
        "input_dropout",
        tr_noop("Input dropout"),
        tr_noop("The share of the inputs that is dropped at random for each training example."),
        "number",
        lambda p: (_descends(p) and not p.data.has_tokens) or p.network.input_dropout,
    ),
    "patience": key_control(
        "training",
        "patience",
        tr_noop("Early stopping (epochs)"),
        tr_noop(
            "Stop after this many epochs without a better validation loss, and go "
            "back to the best. Empty is never."
        ),
        "optional",
        lambda p: _descends(p) and p.data.split[1],
    ),
    "symbols": key_control(
        "notation",
        "symbols",
        tr_noop("Symbols"),
        tr_noop("The letters of the handout, or those of Poole and Mackworth."),
        {"auto": tr_noop("Automatic"), "handout": "v, b, m, y′", "poole": "w, b, η, ŷ"},
    ),
    "threshold": key_control(
        "notation",
        "threshold",
        tr_noop("Threshold θ, not bias"),
        tr_noop("Write the sum as Σw·x − θ, where θ is minus the bias."),
        "switch",
    ),
    "delta": key_control(
        "notation",
        "delta",
        tr_noop("Sign of δ"),
        tr_noop("Whether δ is the slope of the loss or its opposite."),
        {"slope": tr_noop("output − target"), "error": tr_noop("target − output")},
        _descends,
    ),
    "digits": key_control(
        "notation",
        "digits",
        tr_noop("Decimals shown"),
        tr_noop("The arithmetic always keeps all of its digits."),
        "whole",
    ),
    "step_at_zero": key_control(
        "conventions",
        "step_at_zero",
        tr_noop("Output 1 if"),
        tr_noop("What a step gives when its sum is exactly at the threshold."),
        {1: tr_noop("sum ≥ threshold"), 0: tr_noop("sum > threshold")},
        _has("step", "sign"),
    ),
    "dead_zone": key_control(
        "conventions",
        "dead_zone",
        tr_noop("Dead zone"),
        tr_noop("The sign gives 0 for a sum this close to 0. Empty is none."),
        "optional",
        _has("sign"),
    ),
    "perceptron_update": key_control(
        "conventions",
        "perceptron_update",
        tr_noop("Update by"),
        tr_noop("What multiplies the rate and the input after a mistake."),
        {"error": tr_noop("the error"), "target": tr_noop("the target")},
        lambda p: p.training.rule == "perceptron" and _has("sign")(p),
    ),
    "batch_rule": key_control(
        "conventions",
        "batch",
        tr_noop("A batch takes"),
        tr_noop("How the gradients of a batch's examples are combined."),
        {"mean": tr_noop("their mean"), "sum": tr_noop("their sum")},
        lambda p: p.training.batch > 1,
    ),
    "half": key_control(
        "conventions",
        "half",
        tr_noop("½ in squared error"),
        tr_noop("Without the ½, the slope is twice as large."),
        "switch",
        _squares,
    ),
    "flip_kernel": key_control(
        "conventions",
        "flip_kernel",
        tr_noop("Flip the filters"),
        tr_noop(
            "Turn each filter by half a circle before it is laid on its patch, as some books do."
        ),
        "switch",
        lambda p: any(layer.kind == "convolution" for layer in p.network.layers),
    ),
}
