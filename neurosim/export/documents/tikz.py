"""The network as a TikZ picture, in a LaTeX document from which it can be cut."""

from collections.abc import Iterable, Sequence

from neurosim.export.documents.latex import escaped
from neurosim.export.documents.step_tables import write_lines
from neurosim.export.figures.layer_shapes import network_figure
from neurosim.export.figures.svg_page import INK, WHITE, Anchor, Point, SvgPage
from neurosim.export.step_listing import Progress
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.notation.quantities import NotationFormatter

_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}


class _Picture(SvgPage):
    """All of its colours are greys."""

    def _write(
        self, x: float, y: float, text: str, size: float, anchor: Anchor, bold: bool, colour: str
    ) -> None:
        font = rf"\fontsize{{{size:.1f}}}{{{size:.1f}}}\sffamily" + r"\bfseries" * bold
        style = f"anchor={_ANCHORS[anchor]}, text={_grey(colour)}, font={font}"
        self._parts.append(rf"\node[{style}] at ({x:.1f},{y:.1f}) {{{escaped(text)}}};")

    def lines(
        self,
        strokes: Iterable[Sequence[Point]],
        width: float = 0.6,
        colour: str = INK,
        dashed: bool = False,
        fill: str = "none",
    ) -> None:
        style = f"draw={_grey(colour)}, line width={width:.2f}pt" + ", dashed" * dashed
        style += "" if fill == "none" else f", fill={_grey(fill)}"
        for stroke in strokes:
            path = " -- ".join(f"({x:.1f},{y:.1f})" for x, y in stroke)
            self._parts.append(rf"\path[{style}] {path}{' -- cycle' * (fill != 'none')};")

    def circle(
        self, x: float, y: float, radius: float, fill: str = WHITE, pen: float = 0.8
    ) -> None:
        style = f"draw, line width={pen}pt, fill={_grey(fill)}"
        self._parts.append(rf"\path[{style}] ({x:.1f},{y:.1f}) circle ({radius:.1f}pt);")

    def source(self) -> list[str]:
        opening = r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt]"
        return [opening, *(f"  {part}" for part in self._parts), r"\end{tikzpicture}"]


def _grey(colour: str) -> str:
    return f"black!{round(100 - int(colour[1:3], 16) / 2.55)}"


def write_tikz(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    formatter = NotationFormatter(open_project.run.compiled, open_project.project.notation)
    picture = network_figure(
        formatter, open_project.run.weights(open_project.position.step), _Picture
    )
    size = f"paperwidth={picture.width + 24:.0f}pt, paperheight={picture.height + 30:.0f}pt"
    head = [
        f"% {escaped(open_project.project.title[:400])}",
        r"\documentclass{article}",
        rf"\usepackage[{size}, margin=10pt]{{geometry}}",
    ]
    head += [r"\usepackage{tikz}", r"\pagestyle{empty}", r"\begin{document}", r"\noindent"]
    write_lines(path, [*head, *picture.source(), r"\end{document}"])
