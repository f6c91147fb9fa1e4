"""Which views each card offers, and when. A new view needs only its line here."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from neurosim.data.split import TEST
from neurosim.lab.plane import varied_columns
from neurosim.lab.reconstruction import middle
from neurosim.language import later, tr
from neurosim.project.problem import Problem
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View


class Pane(NamedTuple):
    key: str
    # For `tr`.
    title: str
    # The view's module inside `ui`, and its class. It is imported on first use.
    view: str
    applies: Callable[[Problem], object] = lambda problem: True

    def make(self, session: Session) -> View:
        module, name = self.view.split(":")
        view: View = getattr(importlib.import_module(f"neurosim.ui.{module}"), name)(session)
        view.setAccessibleName(tr(self.title))
        return view


def _has_classes(problem: Problem) -> bool:
    return any(head.levels for head in problem.shape.heads)


def _axes(problem: Problem) -> int:
    """Two pixels of a picture make no plane worth plotting."""
    return 0 if problem.project.data.image else len(varied_columns(problem.examples))


def _has_regions(problem: Problem) -> bool:
    return _axes(problem) > 0 and problem.shape.heads[0].levels is not None


def _has_pictures(problem: Problem) -> bool:
    return problem.project.data.image is not None


def _sorts_pictures(problem: Problem) -> bool:
    return _has_pictures(problem) and not problem.project.data.autoencode


def _has_hidden(problem: Problem) -> bool:
    return problem.shape.depth > 1


CARD_TITLES = {
    "settings": later("Left panel"),
    "network": later("Centre panel"),
    "tables": later("Bottom panel"),
    "space": later("Top right panel"),
    "progress": later("Bottom right panel"),
}
PANES = {
    "settings": (
        Pane("lesson", later("Lesson"), "lessons.lesson:LessonView"),
        Pane("lesson_editor", later("Lesson"), "lessons.editor:LessonEditor"),
        Pane("data_settings", later("Data"), "data.panel:DataPanel"),
        Pane("network_settings", later("Network"), "settings.panels:NetworkPanel"),
        Pane("training_settings", later("Training"), "settings.panels:TrainingPanel"),
    ),
    "network": (
        Pane("network", later("Network"), "canvas.view:NetworkView"),
        Pane("code", later("Code plane"), "plots.code:CodeView", lambda p: middle(p) is not None),
        Pane("layers", later("Layers"), "explain.layers:LayerView"),
        Pane(
            "predict",
            later("Predict"),
            "data.predict:PredictView",
            lambda p: not _has_pictures(p),
        ),
        Pane("race", later("Race"), "experiments.race:RaceView"),
        Pane("tuning", later("Tuning"), "experiments.tuning:TuningView"),
        Pane("compare", later("Compare"), "experiments.compare:CompareView"),
        Pane("confusion", later("Confusion matrix"), "data.confusion:ConfusionView", _has_classes),
    ),
    "tables": (
        Pane("cell", later("This cell"), "explain.cell:CellView", lambda p: p.shape.has_positions),
        Pane("steps", later("Steps"), "tables.steps:StepsView"),
        Pane("weights", later("Weights"), "tables.weights:WeightsView"),
        Pane("data", later("Data"), "data.table:DataView"),
        Pane("runs", later("Runs"), "experiments.runs:RunsView"),
        Pane(
            "test_set",
            later("Test set"),
            "experiments.sealed:SealedView",
            lambda p: p.examples.counts[TEST],
        ),
        Pane("gradient_check", later("Gradient check"), "explain.gradient:GradientView"),
        Pane(
            "biology",
            later("A real neuron"),
            "lessons.biology:BiologyView",
            lambda problem: problem.is_neuron,
        ),
    ),
    "space": (
        Pane(
            "reconstructions",
            later("Reconstructions"),
            "tables.reconstructions:TableView",
            lambda p: p.project.data.autoencode and not _has_pictures(p),
        ),
        Pane(
            "rebuilt_pictures",
            later("Reconstructions"),
            "tables.reconstructions:PicturesView",
            lambda p: p.project.data.autoencode and _has_pictures(p),
        ),
        Pane("pad", later("Drawing pad"), "pictures.pad:PadView", _sorts_pictures),
        Pane("gallery", later("Gallery"), "pictures.views:GalleryView", _sorts_pictures),
        Pane(
            "weight_pictures",
            later("Weights as pictures"),
            "pictures.views:WeightPicturesView",
            lambda p: _has_pictures(p) and p.shape.plans[0].has_activation,
        ),
        Pane("regions", later("Decision regions"), "plots.regions:RegionsView", _has_regions),
        Pane(
            "surface",
            later("Fitted surface"),
            "plots.regions:RegionsView",
            lambda problem: _axes(problem) > 1 and not _has_regions(problem),
        ),
        Pane(
            "curve",
            later("Fitted curve"),
            "plots.fit:CurveView",
            lambda problem: _axes(problem) == 1 and not _has_regions(problem),
        ),
        Pane(
            "actual",
            later("Predicted and actual"),
            "plots.actual:ActualView",
            lambda p: any(not t.levels and len(t.columns) == 1 for t in p.targets),
        ),
        Pane("hidden_space", later("Hidden space"), "plots.hidden:HiddenView", _has_hidden),
        Pane("cost_map", later("Cost map"), "plots.descent:CostMapView"),
    ),
    "progress": (
        Pane(
            "errors",
            later("Errors per epoch"),
            "plots.curves:ErrorsView",
            lambda problem: problem.project.training.rule == "perceptron",
        ),
        Pane("loss", later("Loss"), "plots.curves:LossView"),
        Pane("accuracy", later("Accuracy"), "plots.curves:AccuracyView", _has_classes),
        Pane("cost", later("Cost and weight"), "plots.descent:CostView"),
        Pane(
            "mistakes",
            later("Errors per epoch"),
            "plots.curves:ErrorsView",
            lambda problem: _has_classes(problem) and problem.project.training.rule != "perceptron",
        ),
        Pane("histogram", later("Histogram of weights"), "plots.histogram:HistogramView"),
        Pane("history", later("A weight's history"), "plots.inside:HistoryView"),
        Pane(
            "favourites",
            later("What excites a unit"),
            "data.favourites:FavouritesView",
            _has_hidden,
        ),
        Pane(
            "looked",
            later("Where it looked"),
            "pictures.looked:LookedView",
            lambda p: _sorts_pictures(p) and p.shape.heads[0].levels,
        ),
        Pane("gradients", later("Gradient by layer"), "plots.inside:GradientsView", _has_hidden),
    ),
}
