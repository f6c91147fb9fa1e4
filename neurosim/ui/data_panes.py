"""The views of data and predictions, by card."""

from neurosim.language import later
from neurosim.project.problem import Problem
from neurosim.ui.card import Pane


def _has_pictures(problem: Problem) -> bool:
    return problem.project.data.image is not None


FIRST: dict[str, tuple[Pane, ...]] = {
    "network": (Pane("pad", later("Drawing pad"), "pictures.pad:PadView", _has_pictures),),
    "space": (
        Pane("gallery", later("Gallery"), "pictures.views:GalleryView", _has_pictures),
        Pane(
            "weight_pictures",
            later("Weights as pictures"),
            "pictures.views:WeightPicturesView",
            _has_pictures,
        ),
    ),
}
PANES: dict[str, tuple[Pane, ...]] = {
    "network": (
        Pane(
            "predict",
            later("Predict"),
            "panels.predict:PredictView",
            lambda problem: not _has_pictures(problem),
        ),
        Pane(
            "confusion",
            later("Confusion matrix"),
            "tables.confusion:ConfusionView",
            lambda problem: any(target.levels for target in problem.targets),
        ),
    ),
    "space": (
        Pane(
            "actual",
            later("Predicted and actual"),
            "plots.actual:ActualView",
            lambda problem: not all(target.levels for target in problem.targets),
        ),
    ),
}
