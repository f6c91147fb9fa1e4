"""What the window offers for pictures."""

from neurosim.data.base import Data
from neurosim.data.examples import EncodedExamples
from neurosim.data.pictures.layouts import pictures_of, pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.lab.inspection.reconstruction import as_pictures
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.data_kinds import DataKindUi, ExampleImages, FileImporter
from neurosim.ui.state.panes import SET_CHOICE, Pane


class PixelImages(ExampleImages):
    """Shows each example as the picture whose pixels are its inputs."""

    def of_rows(self, examples: EncodedExamples, rows: Array) -> Array:
        return pictures_of(examples, rows)

    def of_inputs(self, compiled: CompiledProject, inputs: Array) -> Array:
        encoder = compiled.encoder
        return pixels_to_pictures(encoder.data, inputs * encoder.spread / encoder.brightest)

    def of_reconstructions(self, compiled: CompiledProject, values: Array) -> Array:
        return as_pictures(compiled, values)


def _has_labels(compiled: CompiledProject) -> bool:
    return not compiled.project.data.autoencode


def _is_classifier(compiled: CompiledProject) -> bool:
    return _has_labels(compiled) and compiled.architecture.heads[0].is_class


_REBUILT_PICTURES = Pane(
    "rebuilt_pictures",
    tr_noop("Reconstructions"),
    "kinds.pictures.reconstructions:RebuiltPicturesView",
    applies=lambda compiled: compiled.project.data.autoencode,
    before="pad",
)


class PicturesUi(DataKindUi):
    """A new picture is drawn on a pad, or is a photo. Examples are shown in galleries."""

    try_it_panes = (
        Pane(
            "pad",
            tr_noop("Drawing pad"),
            "kinds.pictures.pad_view:PadView",
            applies=_has_labels,
            kept=("pad.strokes", "pad.photo", "centre", "slide"),
            before="regions",
        ),
    )
    other_panes = (
        _REBUILT_PICTURES,
        Pane(
            "gallery",
            tr_noop("Gallery"),
            "kinds.pictures.galleries:GalleryView",
            applies=_has_labels,
            kept=SET_CHOICE,
            before="regions",
        ),
        Pane(
            "weight_pictures",
            tr_noop("Weights as pictures"),
            "kinds.pictures.galleries:WeightPicturesView",
            applies=lambda compiled: compiled.architecture.specs[0].has_activation,
            before="regions",
        ),
        Pane(
            "looked",
            tr_noop("Where it looked"),
            "kinds.pictures.occlusion:OcclusionView",
            applies=_is_classifier,
            before="gradients",
        ),
    )
    settings = ("telltale",)
    example_images = PixelImages()
    widest_number = "888"
    has_input_names = False
    slides_favour_canvas = True

    def file_importer(self) -> FileImporter:
        from neurosim.ui.kinds.pictures.importer import PhotoImporter

        return PhotoImporter()

    def autoencoder_pane(self, data: Data) -> Pane:
        return _REBUILT_PICTURES

    def can_be_exercise(self, data: Data) -> bool:
        return False
