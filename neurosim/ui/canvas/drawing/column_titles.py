"""The titles over the columns of an unrolled sequence. A click on one opens its layer's menu."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from neurosim.engine.architecture import Architecture
from neurosim.language import tr
from neurosim.project.presets.families import BLOCK
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.vocabulary import activation_names
from neurosim.ui.canvas.drawing.base import NORMAL, SMALL, ClickArea, Drawing
from neurosim.ui.canvas.layout.sequence_columns import TITLES_RISE, SequenceColumn, SequenceLayout
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.widgets import factory, theme

_TITLE_HEIGHT = 16
_SUBTITLE_OFFSET = 14
# A title may spread into the gaps on both sides, by this much in all.
_MOST_OVERHANG = 60


class _ColumnTitle(NamedTuple):
    """The bold line over a column, and the faint one under that."""

    title: str
    subtitle: str = ""


class ColumnTitleDrawing(Drawing):
    """Adds the method that writes the titles."""

    geometry: SequenceLayout

    def draw_titles(self) -> None:
        """Write each column's title, shortened as far as its width demands."""
        may_edit = self.session.allows("edit_layers") and not theme.presenting
        offset = theme.px(_SUBTITLE_OFFSET)
        for column in self.geometry.table_columns:
            title, subtitle = self._title_of(column)
            box = self._title_box(column)
            wordings = [title, title[:5] + ".", title[:3] + ".", title[:1]]
            if may_edit:
                wordings.insert(0, f"{title} ▾")
                open_menu = partial(self._open_layer_menu, column.layer)
                self.click_areas.append(ClickArea(box.adjusted(0, 0, 0, offset), open_menu))
            for text in wordings:
                if self.text_width(text, NORMAL, bold=True) <= box.width():
                    self.draw_text(box, text, NORMAL, self.colours.ink, bold=True)
                    break
            if not theme.presenting and self.text_width(subtitle, SMALL) <= box.width():
                self.draw_text(box.translated(0, offset), subtitle, SMALL, self.colours.faint)

    def _title_box(self, column: SequenceColumn) -> QRectF:
        area = self.geometry.area
        overhang = min(self.geometry.gap, theme.px(_MOST_OVERHANG)) / 2 - 1
        top = area.top() - theme.px(TITLES_RISE)
        box = QRectF(
            column.left - overhang, top, column.width + 2 * overhang, theme.px(_TITLE_HEIGHT)
        )
        box.setLeft(max(box.left(), area.left()))
        box.setRight(min(box.right(), area.right()))
        return box

    def _title_of(self, column: SequenceColumn) -> _ColumnTitle:
        if column.kind == "inputs":
            data = self.session.project.data
            is_scaled = data.scale and data.can_scale
            return _ColumnTitle(tr(kind_ui(data).input_heading), tr("scaled") if is_scaled else "")
        if column.kind == "answer":
            return self._answer_title(column.layer)
        if column.kind == "grid":
            return _ColumnTitle(tr("Attention"), tr("who looks at whom"))
        if column.kind == "gates":
            units = self.architecture.output_shape(column.layer)[0]
            name = self.formatter.row_name(
                column.layer, min(self.session.viewpoint.unit, units - 1)
            )
            return _ColumnTitle(tr("Gates and memory"), tr("of {unit}", unit=name))
        if column.block:
            return self._block_title(column)
        return self._strip_title(column)

    def _answer_title(self, layer: int) -> _ColumnTitle:
        if headings := kind_ui(self.session.project.data).output_headings:
            title, subtitle = headings
            return _ColumnTitle(tr(title), tr(subtitle))
        subtitle = layer_subtitle(self.architecture, layer)
        is_scaled = self.formatter.is_scaled(self.quantity("target", layer))
        if is_scaled and self.architecture.answers_each_position:
            subtitle += f", {tr('scaled')}"
        return _ColumnTitle(tr("Output"), subtitle)

    def _block_title(self, column: SequenceColumn) -> _ColumnTitle:
        """Number a transformer block and, if its attention is on show, give its widths."""
        title = tr("Block {n}", n=column.block)
        first_layer = column.layer - BLOCK + 1
        attention_layer = first_layer + 1
        if self.session.viewpoint.layer != attention_layer:
            return _ColumnTitle(title)
        width = self.architecture.output_shape(column.layer)[0]
        hidden_width = self.architecture.output_shape(column.layer - 2)[0]
        return _ColumnTitle(title, f"{width}→{hidden_width}→{width}")

    def _strip_title(self, column: SequenceColumn) -> _ColumnTitle:
        spec = self.architecture.specs[column.layer]
        explainer = EXPLAINERS[spec.kind]
        if column.inner:
            return _ColumnTitle(tr(explainer.words[column.inner.symbol]))
        shown_layers = (other.layer for other in self.geometry.table_columns)
        if explainer.joint_titles and column.layer - 1 not in shown_layers:
            title, subtitle = explainer.joint_titles
            return _ColumnTitle(tr(title), tr(subtitle))
        name = explainer.sequence_title()
        subtitle = layer_subtitle(self.architecture, column.layer)
        return _ColumnTitle(name[0].upper() + name[1:], subtitle)

    def _open_layer_menu(self, layer: int) -> None:
        parent = QApplication.activeWindow() or QApplication.topLevelWidgets()[0]
        fill = partial(context_menus.fill_layer, self.session, layer=layer)
        menu = factory.live_menu(parent, fill)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())


def layer_subtitle(architecture: Architecture, layer: int) -> str:
    """Return a layer's count of units and their activation, or else what its kind says."""
    spec = architecture.specs[layer]
    if not spec.has_activation:
        return EXPLAINERS[spec.kind].sequence_subtitle(spec)
    names = activation_names(architecture, layer)
    return names if spec.columns == 1 else f"{spec.output_shape[0]} × {names}"
