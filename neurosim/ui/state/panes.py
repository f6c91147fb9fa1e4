"""The panes that do not belong to one kind of data. A pane is a tab of a card, and holds a view.

A new view needs only its entry here, or in its kind's class in `ui/kinds`.
"""

import importlib
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from neurosim.data.split import TEST
from neurosim.engine.layers.spec import Form
from neurosim.lab.evaluation.metrics import grouping_columns
from neurosim.lab.input_plane import has_plane, varied_columns
from neurosim.lab.inspection.reconstruction import middle
from neurosim.lab.inspection.text_generation import can_write
from neurosim.language import tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View

Base = TypeVar("Base")

_MOST_FLOPS_TO_PLOT_COST = 100_000
_MOST_INPUTS_TO_RANK = 200


def load_class(path: str, base: type[Base]) -> type[Base]:
    """Import and return a subclass of `base`, given as "module:Class" with a module inside `ui`."""
    module, name = path.split(":")
    found: type[Base] = getattr(importlib.import_module(f"neurosim.ui.{module}"), name)
    if not issubclass(found, base):
        raise TypeError(f"{path} is not a {base.__name__}.")
    return found


class Pane(NamedTuple):
    """A tab of a card: its title, the view that it holds, and the projects that it is for."""

    # Saved lessons name a pane by this, so it must never change.
    key: str
    # In English. It is translated when it is shown.
    title: str
    # The view's class, for `load_class`. It is imported on first use, so that launching is quick.
    view: str
    applies: Callable[[CompiledProject], object] = lambda compiled: True
    # The view's attributes that hold what the user chose and the session does not know. They are
    # handed on when the window is made anew, as is the text of any QLineEdit that is no TextField.
    kept: tuple[str, ...] = ()
    # For a pane that a kind of data lists: the key of the pane whose tab comes after its own.
    before: str = ""
    # The forms of network that its view can show.
    forms: tuple[Form, ...] = ("vector", "maps", "sequence")

    def make(self, session: Session) -> View:
        """Return a new view for this pane."""
        view = load_class(self.view, View)(session)
        view.setAccessibleName(tr(self.title))
        return view


def _has_classes(compiled: CompiledProject) -> bool:
    return any(head.is_class for head in compiled.architecture.heads)


def _has_one_answer(compiled: CompiledProject) -> bool:
    """Return whether the network answers once for an example, and not at each position."""
    return not compiled.architecture.answers_each_position


def _predicts_one_class(compiled: CompiledProject) -> bool:
    return _has_classes(compiled) and _has_one_answer(compiled)


def _predicts_one_number(compiled: CompiledProject) -> bool:
    has_number = any(
        not target.is_class and len(target.columns) == 1 for target in compiled.targets
    )
    return has_number and _has_one_answer(compiled)


def _is_perceptron(compiled: CompiledProject) -> bool:
    return compiled.project.training.rule == "perceptron"


def _plane_axis_count(compiled: CompiledProject) -> int:
    """Return how many of the inputs could be an axis of a plot."""
    return len(varied_columns(compiled.examples)) if has_plane(compiled.project.data) else 0


def _has_regions(compiled: CompiledProject) -> bool:
    return _plane_axis_count(compiled) > 0 and compiled.architecture.heads[0].is_class


def _has_hidden_layer(compiled: CompiledProject) -> bool:
    return compiled.architecture.depth > 1


def _can_plot_cost(compiled: CompiledProject) -> bool:
    """Return whether the network is quick enough to be tried with hundreds of other weights."""
    architecture = compiled.architecture
    return not architecture.sequence_length or architecture.flops < _MOST_FLOPS_TO_PLOT_COST


def _has_statistics(compiled: CompiledProject) -> bool:
    """Return whether there are enough examples for percentages, each with one answer to score."""
    has_target = any(target.is_class or len(target.columns) == 1 for target in compiled.targets)
    is_scored = has_target and _has_one_answer(compiled) and not compiled.project.data.autoencode
    return is_scored and not compiled.is_pencil_sized


def _can_rank_inputs(compiled: CompiledProject) -> bool:
    return _has_statistics(compiled) and len(compiled.project.data.inputs) <= _MOST_INPUTS_TO_RANK


# What `Pane.kept` names in a view that has a brush, and in one that has a choice of set.
_BRUSH = ("brush.tool", "brush._class_index")
SET_CHOICE = ("scope._wanted_set", "scope._wanted_target")
# For a view that needs one value of each unit for an example, and not one for each position.
NOT_SEQUENCES: tuple[Form, ...] = ("vector", "maps")

# These panes are offered to those kinds of data that list them.
PREDICT = Pane(
    "predict",
    tr_noop("Predict"),
    "data.predict:PredictView",
    kept=("_built_for", "_cells", "_words", "_last_probe"),
    before="race",
)
WRITE = Pane(
    "write",
    tr_noop("Write"),
    "kinds.text.write:WriteView",
    applies=can_write,
    kept=("text", "temperature"),
    before="fading",
)
RECONSTRUCTIONS = Pane(
    "reconstructions",
    tr_noop("Reconstructions"),
    "tables.reconstructions:ReconstructionTableView",
    applies=lambda compiled: compiled.project.data.autoencode,
    before="regions",
)
IMPORTANCE = Pane(
    "importance",
    tr_noop("Which inputs matter"),
    "evaluation.importance:ImportanceView",
    applies=_can_rank_inputs,
    forms=NOT_SEQUENCES,
    kept=SET_CHOICE,
    before="slopes",
)

# These are offered to every kind of data. They are listed by card, in the order of their tabs.
COMMON_PANES = {
    "settings": (
        Pane("lesson", tr_noop("Lesson"), "lessons.lesson:LessonView"),
        Pane("lesson_editor", tr_noop("Lesson"), "lessons.editor:LessonEditor"),
        Pane("data_settings", tr_noop("Data"), "data.panel:DataPanel"),
        Pane("network_settings", tr_noop("Network"), "settings.panels:NetworkPanel"),
        Pane("training_settings", tr_noop("Training"), "settings.panels:TrainingPanel"),
    ),
    "network": (
        Pane("network", tr_noop("Network"), "canvas.view:NetworkView"),
        Pane(
            "embedding",
            tr_noop("Token map"),
            "plots.representations.embedding:EmbeddingView",
            applies=lambda compiled: compiled.encoder.tokens,
            kept=("chosen",),
        ),
        Pane(
            "code",
            tr_noop("Code plane"),
            "plots.representations.code_plane:CodePlaneView",
            applies=lambda compiled: middle(compiled) is not None,
            kept=("_dragged_point",),
        ),
        Pane("layers", tr_noop("Layers"), "explain.layers:LayerView", kept=("backward",)),
        Pane("race", tr_noop("Race"), "experiments.race:RaceView", kept=("metric_choice._wanted",)),
        Pane("tuning", tr_noop("Tuning"), "experiments.tuning:TuningView"),
        Pane(
            "compare",
            tr_noop("Compare"),
            "experiments.compare:CompareView",
            kept=("metric_choice._wanted",),
        ),
        Pane(
            "confusion",
            tr_noop("Confusion matrix"),
            "evaluation.confusion:ConfusionView",
            applies=_predicts_one_class,
            kept=SET_CHOICE,
        ),
    ),
    "tables": (
        Pane(
            "cell",
            tr_noop("This cell"),
            "explain.cell:CellView",
            forms=("maps",),
        ),
        Pane(
            "position",
            tr_noop("This row"),
            "explain.position:PositionView",
            forms=("sequence",),
        ),
        Pane("steps", tr_noop("Steps"), "tables.steps:StepsView"),
        Pane("weights", tr_noop("Weights"), "tables.weights:WeightsView"),
        Pane("data", tr_noop("Data"), "data.table:DataView"),
        Pane(
            "groups",
            tr_noop("Groups"),
            "evaluation.groups:GroupsView",
            applies=lambda compiled: (
                _has_statistics(compiled) and grouping_columns(compiled.project.data)
            ),
            kept=(*SET_CHOICE, "_wanted"),
        ),
        Pane("runs", tr_noop("Runs"), "experiments.runs:RunsView"),
        Pane(
            "test_set",
            tr_noop("Test set"),
            "experiments.test_set:TestSetView",
            applies=lambda compiled: compiled.examples.counts[TEST],
        ),
        Pane(
            "gradient_check",
            tr_noop("Gradient check"),
            "explain.gradient:GradientView",
            kept=("_nudge",),
        ),
        Pane(
            "biology",
            tr_noop("A real neuron"),
            "lessons.biology:BiologyView",
            applies=lambda compiled: compiled.is_single_neuron,
        ),
    ),
    "space": (
        Pane(
            "fading",
            tr_noop("Error through time"),
            "plots.training.error_through_time:ErrorThroughTimeView",
            applies=lambda compiled: compiled.architecture.is_recurrent,
        ),
        Pane(
            "regions",
            tr_noop("Decision regions"),
            "plots.predictions.regions:RegionsView",
            applies=_has_regions,
            kept=_BRUSH,
        ),
        Pane(
            "surface",
            tr_noop("Fitted surface"),
            "plots.predictions.regions:RegionsView",
            applies=lambda compiled: _plane_axis_count(compiled) > 1 and not _has_regions(compiled),
            kept=_BRUSH,
        ),
        Pane(
            "curve",
            tr_noop("Fitted curve"),
            "plots.predictions.fitted_curve:FittedCurveView",
            applies=lambda compiled: (
                _plane_axis_count(compiled) == 1 and not _has_regions(compiled)
            ),
            kept=(*_BRUSH, "by_unit"),
        ),
        Pane(
            "actual",
            tr_noop("Predicted and actual"),
            "plots.predictions.predicted_and_actual:PredictedAndActualView",
            applies=_predicts_one_number,
            kept=SET_CHOICE,
        ),
        Pane(
            "hidden_space",
            tr_noop("Hidden space"),
            "plots.representations.hidden_space:HiddenSpaceView",
            applies=_has_hidden_layer,
            forms=NOT_SEQUENCES,
            kept=("_selection",),
        ),
        Pane(
            "slopes",
            tr_noop("Activation and slope"),
            "plots.training.slopes:SlopesView",
            applies=lambda compiled: not compiled.is_perceptron_or_adaline,
            kept=("_wanted",),
        ),
        Pane(
            "cost_map",
            tr_noop("Cost map"),
            "plots.training.descent:CostMapView",
            applies=_can_plot_cost,
        ),
        Pane("pytorch", tr_noop("PyTorch"), "explain.code:PyTorchView"),
    ),
    "progress": (
        Pane(
            "errors",
            tr_noop("Errors per epoch"),
            "plots.training.curves:ErrorsView",
            applies=_is_perceptron,
        ),
        Pane(
            "loss", tr_noop("Loss"), "plots.training.curves:LossView", kept=("_loss_column", "log")
        ),
        Pane(
            "accuracy",
            tr_noop("Accuracy"),
            "plots.training.curves:AccuracyView",
            applies=_has_classes,
        ),
        Pane(
            "roc",
            tr_noop("ROC curve"),
            "plots.predictions.roc:RocView",
            applies=lambda compiled: compiled.takes_threshold,
            kept=SET_CHOICE,
        ),
        Pane(
            "cost",
            tr_noop("Cost and weight"),
            "plots.training.descent:CostView",
            applies=_can_plot_cost,
        ),
        Pane(
            "mistakes",
            tr_noop("Errors per epoch"),
            "plots.training.curves:ErrorsView",
            applies=lambda compiled: _predicts_one_class(compiled) and not _is_perceptron(compiled),
        ),
        Pane(
            "histogram", tr_noop("Histogram of weights"), "plots.training.histogram:HistogramView"
        ),
        Pane(
            "history",
            tr_noop("A weight's history"),
            "plots.training.weight_history:WeightHistoryView",
        ),
        Pane(
            "favourites",
            tr_noop("What excites a unit"),
            "data.favourites:FavouritesView",
            applies=_has_hidden_layer,
            forms=NOT_SEQUENCES,
        ),
        Pane(
            "gradients",
            tr_noop("Gradient by layer"),
            "plots.training.layer_gradients:LayerGradientsView",
            applies=_has_hidden_layer,
        ),
    ),
}
