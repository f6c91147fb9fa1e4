"""Which views each card offers, and when. A new view needs only its line here."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from neurosim.data.split import TEST
from neurosim.lab.judging import grouping_columns
from neurosim.lab.plane import has_plane, varied_columns
from neurosim.lab.reconstruction import middle
from neurosim.lab.writer import can_write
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
    return len(varied_columns(problem.examples)) if has_plane(problem.project.data) else 0


def _has_regions(problem: Problem) -> bool:
    return _axes(problem) > 0 and problem.shape.heads[0].levels is not None


def _has_pictures(problem: Problem) -> bool:
    return problem.project.data.image is not None


def _sorts_pictures(problem: Problem) -> bool:
    return _has_pictures(problem) and not problem.project.data.autoencode


def _has_hidden(problem: Problem) -> bool:
    return problem.shape.depth > 1


def _is_quick(problem: Problem) -> bool:
    """Enough to be tried with hundreds of other weights."""
    return not problem.shape.length or problem.shape.products < 100_000


def _has_one_answer(problem: Problem) -> bool:
    return not problem.shape.answers_each_position


def _is_judged(problem: Problem) -> bool:
    """It has examples enough for shares, and a target with one answer for each."""
    has_target = any(target.levels or len(target.columns) == 1 for target in problem.targets)
    is_usual = _has_one_answer(problem) and not problem.project.data.autoencode
    return has_target and is_usual and not problem.is_pencil_sized


def _has_sentences(problem: Problem) -> bool:
    return bool(problem.project.data.sentences)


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
        Pane(
            "sentence",
            later("Sentence"),
            "words.sentence:SentenceView",
            lambda p: _has_sentences(p) and not p.shape.length,
        ),
        Pane("series", later("Series"), "plots.series:SeriesView", lambda p: p.project.data.series),
        Pane("network", later("Network"), "canvas.view:NetworkView"),
        Pane(
            "embedding",
            later("Token map"),
            "plots.embedding:EmbeddingView",
            lambda p: p.encoder.tokens,
        ),
        Pane("code", later("Code plane"), "plots.code:CodeView", lambda p: middle(p) is not None),
        Pane("layers", later("Layers"), "explain.layers:LayerView"),
        Pane(
            "predict",
            later("Predict"),
            "data.predict:PredictView",
            lambda p: not (_has_pictures(p) or p.project.data.text or p.project.data.series),
        ),
        Pane("race", later("Race"), "experiments.race:RaceView"),
        Pane("tuning", later("Tuning"), "experiments.tuning:TuningView"),
        Pane("compare", later("Compare"), "experiments.compare:CompareView"),
        Pane(
            "confusion",
            later("Confusion matrix"),
            "judging.confusion:ConfusionView",
            lambda p: _has_classes(p) and _has_one_answer(p),
        ),
    ),
    "tables": (
        Pane("cell", later("This cell"), "explain.cell:CellView", lambda p: p.shape.has_maps),
        Pane(
            "read_sentence",
            later("Sentence"),
            "words.sentence:SentenceView",
            lambda p: _has_sentences(p) and p.shape.length,
        ),
        Pane(
            "position", later("This row"), "words.position:PositionView", lambda p: p.shape.length
        ),
        Pane("steps", later("Steps"), "tables.steps:StepsView"),
        Pane("weights", later("Weights"), "tables.weights:WeightsView"),
        Pane("data", later("Data"), "data.table:DataView"),
        Pane(
            "groups",
            later("Groups"),
            "judging.groups:GroupsView",
            lambda p: _is_judged(p) and grouping_columns(p.project.data),
        ),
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
        Pane("write", later("Write"), "words.write:WriteView", can_write),
        Pane(
            "strongest", later("Strongest words"), "words.strongest:StrongestView", _has_sentences
        ),
        Pane(
            "fading",
            later("Error through time"),
            "plots.fading:FadingView",
            lambda p: p.shape.is_recurrent,
        ),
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
            lambda p: (
                _has_one_answer(p) and any(not t.levels and len(t.columns) == 1 for t in p.targets)
            ),
        ),
        Pane(
            "hidden_space",
            later("Hidden space"),
            "plots.hidden:HiddenView",
            lambda p: _has_hidden(p) and not p.shape.length,
        ),
        Pane(
            "importance",
            later("Which inputs matter"),
            "judging.importance:ImportanceView",
            lambda p: (
                _is_judged(p)
                and not (p.project.data.image or p.project.data.series or p.shape.length)
                and len(p.project.data.inputs) <= 200
            ),
        ),
        Pane(
            "slopes",
            later("Activation and slope"),
            "plots.slopes:SlopesView",
            lambda p: not p.has_step_rule,
        ),
        Pane("cost_map", later("Cost map"), "plots.descent:CostMapView", _is_quick),
        Pane("pytorch", later("PyTorch"), "explain.code:PyTorchView"),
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
        Pane("roc", later("ROC curve"), "plots.roc:RocView", lambda p: p.takes_threshold),
        Pane("cost", later("Cost and weight"), "plots.descent:CostView", _is_quick),
        Pane(
            "mistakes",
            later("Errors per epoch"),
            "plots.curves:ErrorsView",
            lambda p: (
                _has_classes(p) and _has_one_answer(p) and p.project.training.rule != "perceptron"
            ),
        ),
        Pane("histogram", later("Histogram of weights"), "plots.histogram:HistogramView"),
        Pane("history", later("A weight's history"), "plots.inside:HistoryView"),
        Pane(
            "favourites",
            later("What excites a unit"),
            "data.favourites:FavouritesView",
            lambda p: _has_hidden(p) and not p.shape.length,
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
