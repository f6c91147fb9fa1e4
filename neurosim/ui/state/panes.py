"""Which views each card offers, and when. A new view needs only its line here."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from neurosim.data.split import TEST
from neurosim.lab.evaluation.metrics import grouping_columns
from neurosim.lab.input_plane import has_plane, varied_columns
from neurosim.lab.inspection.reconstruction import middle
from neurosim.lab.inspection.text_generation import can_write
from neurosim.language import tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View


class Pane(NamedTuple):
    key: str
    # For `tr`.
    title: str
    # The view's module inside `ui`, and its class. It is imported on first use.
    view: str
    applies: Callable[[CompiledProject], object] = lambda compiled: True

    def make(self, session: Session) -> View:
        module, name = self.view.split(":")
        view: View = getattr(importlib.import_module(f"neurosim.ui.{module}"), name)(session)
        view.setAccessibleName(tr(self.title))
        return view


def _has_classes(compiled: CompiledProject) -> bool:
    return any(head.levels for head in compiled.architecture.heads)


def _axes(compiled: CompiledProject) -> int:
    return len(varied_columns(compiled.examples)) if has_plane(compiled.project.data) else 0


def _has_regions(compiled: CompiledProject) -> bool:
    return _axes(compiled) > 0 and compiled.architecture.heads[0].levels is not None


def _has_pictures(compiled: CompiledProject) -> bool:
    return compiled.project.data.image is not None


def _sorts_pictures(compiled: CompiledProject) -> bool:
    return _has_pictures(compiled) and not compiled.project.data.autoencode


def _has_hidden(compiled: CompiledProject) -> bool:
    return compiled.architecture.depth > 1


def _is_quick(compiled: CompiledProject) -> bool:
    """Enough to be tried with hundreds of other weights."""
    return not compiled.architecture.sequence_length or compiled.architecture.flops < 100_000


def _has_one_answer(compiled: CompiledProject) -> bool:
    return not compiled.architecture.answers_each_position


def _is_judged(compiled: CompiledProject) -> bool:
    """It has examples enough for shares, and a target with one answer for each."""
    has_target = any(target.levels or len(target.columns) == 1 for target in compiled.targets)
    is_usual = _has_one_answer(compiled) and not compiled.project.data.autoencode
    return has_target and is_usual and not compiled.is_pencil_sized


def _has_sentences(compiled: CompiledProject) -> bool:
    return bool(compiled.project.data.sentences)


CARD_TITLES = {
    "settings": tr_noop("Left panel"),
    "network": tr_noop("Centre panel"),
    "tables": tr_noop("Bottom panel"),
    "space": tr_noop("Top right panel"),
    "progress": tr_noop("Bottom right panel"),
}
PANES = {
    "settings": (
        Pane("lesson", tr_noop("Lesson"), "lessons.lesson:LessonView"),
        Pane("lesson_editor", tr_noop("Lesson"), "lessons.editor:LessonEditor"),
        Pane("data_settings", tr_noop("Data"), "data.panel:DataPanel"),
        Pane("network_settings", tr_noop("Network"), "settings.panels:NetworkPanel"),
        Pane("training_settings", tr_noop("Training"), "settings.panels:TrainingPanel"),
    ),
    "network": (
        Pane(
            "sentence",
            tr_noop("Sentence"),
            "text.sentence:SentenceView",
            lambda p: _has_sentences(p) and not p.architecture.sequence_length,
        ),
        Pane(
            "series",
            tr_noop("Series"),
            "plots.predictions.series:SeriesView",
            lambda p: p.project.data.series,
        ),
        Pane("network", tr_noop("Network"), "canvas.view:NetworkView"),
        Pane(
            "embedding",
            tr_noop("Token map"),
            "plots.representations.embedding:EmbeddingView",
            lambda p: p.encoder.tokens,
        ),
        Pane(
            "code",
            tr_noop("Code plane"),
            "plots.representations.code_plane:CodeView",
            lambda p: middle(p) is not None,
        ),
        Pane("layers", tr_noop("Layers"), "explain.layers:LayerView"),
        Pane(
            "predict",
            tr_noop("Predict"),
            "data.predict:PredictView",
            lambda p: not (_has_pictures(p) or p.project.data.text or p.project.data.series),
        ),
        Pane("race", tr_noop("Race"), "experiments.race:RaceView"),
        Pane("tuning", tr_noop("Tuning"), "experiments.tuning:TuningView"),
        Pane("compare", tr_noop("Compare"), "experiments.compare:CompareView"),
        Pane(
            "confusion",
            tr_noop("Confusion matrix"),
            "evaluation.confusion:ConfusionView",
            lambda p: _has_classes(p) and _has_one_answer(p),
        ),
    ),
    "tables": (
        Pane(
            "cell", tr_noop("This cell"), "explain.cell:CellView", lambda p: p.architecture.has_maps
        ),
        Pane(
            "read_sentence",
            tr_noop("Sentence"),
            "text.sentence:SentenceView",
            lambda p: _has_sentences(p) and p.architecture.sequence_length,
        ),
        Pane(
            "position",
            tr_noop("This row"),
            "text.position:PositionView",
            lambda p: p.architecture.sequence_length,
        ),
        Pane("steps", tr_noop("Steps"), "tables.steps:StepsView"),
        Pane("weights", tr_noop("Weights"), "tables.weights:WeightsView"),
        Pane("data", tr_noop("Data"), "data.table:DataView"),
        Pane(
            "groups",
            tr_noop("Groups"),
            "evaluation.groups:GroupsView",
            lambda p: _is_judged(p) and grouping_columns(p.project.data),
        ),
        Pane("runs", tr_noop("Runs"), "experiments.runs:RunsView"),
        Pane(
            "test_set",
            tr_noop("Test set"),
            "experiments.test_set:SealedView",
            lambda p: p.examples.counts[TEST],
        ),
        Pane("gradient_check", tr_noop("Gradient check"), "explain.gradient:GradientView"),
        Pane(
            "biology",
            tr_noop("A real neuron"),
            "lessons.biology:BiologyView",
            lambda compiled: compiled.is_neuron,
        ),
    ),
    "space": (
        Pane("write", tr_noop("Write"), "text.write:WriteView", can_write),
        Pane(
            "strongest", tr_noop("Strongest words"), "text.strongest:StrongestView", _has_sentences
        ),
        Pane(
            "fading",
            tr_noop("Error through time"),
            "plots.training.error_through_time:FadingView",
            lambda p: p.architecture.is_recurrent,
        ),
        Pane(
            "reconstructions",
            tr_noop("Reconstructions"),
            "tables.reconstructions:TableView",
            lambda p: p.project.data.autoencode and not _has_pictures(p),
        ),
        Pane(
            "rebuilt_pictures",
            tr_noop("Reconstructions"),
            "tables.reconstructions:PicturesView",
            lambda p: p.project.data.autoencode and _has_pictures(p),
        ),
        Pane("pad", tr_noop("Drawing pad"), "pictures.pad:PadView", _sorts_pictures),
        Pane("gallery", tr_noop("Gallery"), "pictures.views:GalleryView", _sorts_pictures),
        Pane(
            "weight_pictures",
            tr_noop("Weights as pictures"),
            "pictures.views:WeightPicturesView",
            lambda p: _has_pictures(p) and p.architecture.specs[0].has_activation,
        ),
        Pane(
            "regions",
            tr_noop("Decision regions"),
            "plots.predictions.regions:RegionsView",
            _has_regions,
        ),
        Pane(
            "surface",
            tr_noop("Fitted surface"),
            "plots.predictions.regions:RegionsView",
            lambda compiled: _axes(compiled) > 1 and not _has_regions(compiled),
        ),
        Pane(
            "curve",
            tr_noop("Fitted curve"),
            "plots.predictions.fitted_curve:CurveView",
            lambda compiled: _axes(compiled) == 1 and not _has_regions(compiled),
        ),
        Pane(
            "actual",
            tr_noop("Predicted and actual"),
            "plots.predictions.predicted_and_actual:ActualView",
            lambda p: (
                _has_one_answer(p) and any(not t.levels and len(t.columns) == 1 for t in p.targets)
            ),
        ),
        Pane(
            "hidden_space",
            tr_noop("Hidden space"),
            "plots.representations.hidden_space:HiddenView",
            lambda p: _has_hidden(p) and not p.architecture.sequence_length,
        ),
        Pane(
            "importance",
            tr_noop("Which inputs matter"),
            "evaluation.importance:ImportanceView",
            lambda p: (
                _is_judged(p)
                and not (
                    p.project.data.image or p.project.data.series or p.architecture.sequence_length
                )
                and len(p.project.data.inputs) <= 200
            ),
        ),
        Pane(
            "slopes",
            tr_noop("Activation and slope"),
            "plots.training.slopes:SlopesView",
            lambda p: not p.has_step_rule,
        ),
        Pane("cost_map", tr_noop("Cost map"), "plots.training.descent:CostMapView", _is_quick),
        Pane("pytorch", tr_noop("PyTorch"), "explain.code:PyTorchView"),
    ),
    "progress": (
        Pane(
            "errors",
            tr_noop("Errors per epoch"),
            "plots.training.curves:ErrorsView",
            lambda compiled: compiled.project.training.rule == "perceptron",
        ),
        Pane("loss", tr_noop("Loss"), "plots.training.curves:LossView"),
        Pane("accuracy", tr_noop("Accuracy"), "plots.training.curves:AccuracyView", _has_classes),
        Pane(
            "roc",
            tr_noop("ROC curve"),
            "plots.predictions.roc:RocView",
            lambda p: p.takes_threshold,
        ),
        Pane("cost", tr_noop("Cost and weight"), "plots.training.descent:CostView", _is_quick),
        Pane(
            "mistakes",
            tr_noop("Errors per epoch"),
            "plots.training.curves:ErrorsView",
            lambda p: (
                _has_classes(p) and _has_one_answer(p) and p.project.training.rule != "perceptron"
            ),
        ),
        Pane(
            "histogram", tr_noop("Histogram of weights"), "plots.training.histogram:HistogramView"
        ),
        Pane("history", tr_noop("A weight's history"), "plots.training.weight_history:HistoryView"),
        Pane(
            "favourites",
            tr_noop("What excites a unit"),
            "data.favourites:FavouritesView",
            lambda p: _has_hidden(p) and not p.architecture.sequence_length,
        ),
        Pane(
            "looked",
            tr_noop("Where it looked"),
            "pictures.looked:LookedView",
            lambda p: _sorts_pictures(p) and p.architecture.heads[0].levels,
        ),
        Pane(
            "gradients",
            tr_noop("Gradient by layer"),
            "plots.training.weight_history:GradientsView",
            _has_hidden,
        ),
    ),
}
