"""The network as a TikZ picture, in a LaTeX document from which it can be cut."""

from collections.abc import Iterable, Sequence

from neurosim.export.documents.latex import escaped
from neurosim.export.figures.network_diagram import network_figure
from neurosim.export.figures.vector_figure import Anchor, Point, VectorFigure
from neurosim.export.paper.page import BLACK, WHITE
from neurosim.export.progress import Progress
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.notation.quantities import NotationFormatter

_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}


class TikzFigure(VectorFigure):
    """A figure for LaTeX. All of its colours are greys."""

    def _add_text(
        self, x: float, y: float, text: str, size: float, anchor: Anchor, bold: bool, colour: str
    ) -> None:
        font = rf"\fontsize{{{size:.1f}}}{{{size:.1f}}}\sffamily"
        if bold:
            font += r"\bfseries"
        style = f"anchor={_ANCHORS[anchor]}, text={_grey(colour)}, font={font}"
        self._elements.append(rf"\node[{style}] at ({x:.1f},{y:.1f}) {{{escaped(text)}}};")

    def lines(
        self,
        strokes: Iterable[Sequence[Point]],
        width: float = 0.6,
        colour: str = BLACK,
        dashed: bool = False,
        fill: str | None = None,
    ) -> None:
        style = f"draw={_grey(colour)}, line width={width:.2f}pt"
        if dashed:
            style += ", dashed"
        if fill:
            style += f", fill={_grey(fill)}"
        for stroke in strokes:
            path = " -- ".join(f"({x:.1f},{y:.1f})" for x, y in stroke)
            if fill:
                path += " -- cycle"
            self._elements.append(rf"\path[{style}] {path};")

    def circle(
        self, x: float, y: float, radius: float, fill: str = WHITE, pen: float = 0.8
    ) -> None:
        style = f"draw, line width={pen}pt, fill={_grey(fill)}"
        self._elements.append(rf"\path[{style}] ({x:.1f},{y:.1f}) circle ({radius:.1f}pt);")

    def source(self) -> list[str]:
        """Return the lines of the `tikzpicture` environment."""
        opening = r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt]"
        return [opening, *(f"  {element}" for element in self._elements), r"\end{tikzpicture}"]


def _grey(colour: str) -> str:
    """Return TikZ's name for a grey that is written like "#555555"."""
    return f"black!{round(100 - int(colour[1:3], 16) / 2.55)}"


def write_tikz(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    """Write the network, with the weights of the step on screen, on a page of its own size."""
    formatter = NotationFormatter(open_project.run.compiled, open_project.project.notation)
    weights = open_project.run.weights(open_project.position.step)
    figure = network_figure(formatter, weights, TikzFigure)
    size = f"paperwidth={figure.width + 24:.0f}pt, paperheight={figure.height + 30:.0f}pt"
    lines = [
        f"% {escaped(open_project.project.title[:400])}",
        r"\documentclass{article}",
        rf"\usepackage[{size}, margin=10pt]{{geometry}}",
        r"\usepackage{tikz}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\noindent",
        *figure.source(),
        r"\end{document}",
    ]
    write_lines(path, lines)
