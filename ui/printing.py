"""Puts plots into a print layout."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from itertools import count
from typing import Any

from qgis.core import (
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutItemScaleBar,
    QgsLegendStyle,
    QgsPrintLayout,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF
from qgis.PyQt.QtGui import QFont

from .plots.plot import Plot

# Millimetres on an A4 page that lies on its side.
_TITLE = QRectF(10, 8, 277, 12)
_MAP = QRectF(10, 22, 172, 178)
_BESIDE_THE_MAP = QRectF(187, 22, 100, 178)
_GAP = 4
_CAPTION = 6
_LEGEND_ROW = 5
_LEGEND_ROWS = 8


def print_plots(iface: Any, plots: Sequence[Plot], layer: QgsVectorLayer | None) -> None:
    """Adds them to the layout that is open, or else to a new one with the map and its legend."""
    designers = [each for each in iface.openLayoutDesigners() if each.window().isVisible()]
    if designers:
        _add_plots(designers[-1].layout(), plots, _BESIDE_THE_MAP)
        designers[-1].window().raise_()
        return
    project = QgsProject.instance()
    layout, title = QgsPrintLayout(project), plots[0].title if layer is None else layer.name()
    layout.initializeDefaults()
    names = (f"{title} {number}".removesuffix(" 1") for number in count(1))
    layout.setName(next(name for name in names if not project.layoutManager().layoutByName(name)))
    _add_label(layout, title, 18, _TITLE)
    _add_map(layout, iface.mapCanvas(), layer)
    _add_plots(layout, plots, _BESIDE_THE_MAP)
    project.layoutManager().addLayout(layout)
    iface.openLayoutDesigner(layout)


def _add_map(layout: QgsPrintLayout, canvas: Any, layer: QgsVectorLayer | None) -> None:
    """The legend goes under it, where it hides nothing."""
    area, renderer = QRectF(_MAP), None if layer is None else layer.renderer()
    if renderer is not None:
        entries = len(renderer.legendSymbolItems())
        columns = min(-(-entries // _LEGEND_ROWS), 3)
        area.setHeight(area.height() - _LEGEND_ROW * min(entries, _LEGEND_ROWS) - _GAP)
        legend = _place(
            layout, QgsLayoutItemLegend(layout), QRectF(area.bottomLeft(), _MAP.bottomRight())
        )
        legend.setAutoUpdateModel(False)
        legend.model().rootGroup().clear()
        legend.model().rootGroup().addLayer(layer).setCustomProperty("legend/title-style", "hidden")
        legend.setStyleFont(QgsLegendStyle.Style.SymbolLabel, QFont(QFont().family(), 8))
        legend.setStyleMargin(QgsLegendStyle.Style.Symbol, QgsLegendStyle.Side.Top, 1)
        legend.setSplitLayer(True)
        legend.setColumnCount(columns)
    frame = _place(layout, QgsLayoutItemMap(layout), area)
    frame.setCrs(canvas.mapSettings().destinationCrs())
    frame.zoomToExtent(canvas.extent())
    frame.setFrameEnabled(True)
    if layer is not None and layer.crs().isValid():
        bar = QgsLayoutItemScaleBar(layout)
        bar.setLinkedMap(frame)
        bar.applyDefaultSettings()
        bar.applyDefaultSize(bar.guessUnits())
        _place(layout, bar, QRectF(area.left() + 2, area.bottom() - 14, 60, 12))


def _add_plots(layout: QgsPrintLayout, plots: Sequence[Plot], area: QRectF) -> None:
    """One under the other, as drawings that the project holds."""
    sizes = [plot.viewport().size() for plot in plots]
    room = area.height() - (_GAP + _CAPTION) * len(plots) + _GAP
    top = area.top()
    for plot, size in zip(plots, sizes):
        scale = min(area.width() / size.width(), room / sum(each.height() for each in sizes))
        _add_label(layout, plot.title, 10, QRectF(area.left(), top, area.width(), _CAPTION))
        box = QRectF(area.left(), top + _CAPTION, size.width() * scale, size.height() * scale)
        picture = _place(layout, QgsLayoutItemPicture(layout), box)
        picture.setId(plot.title)
        drawing = "base64:" + base64.b64encode(plot.svg(on_white=True)).decode()
        picture.setPicturePath(drawing, QgsLayoutItemPicture.Format.FormatSVG)
        top = box.bottom() + _GAP


def _add_label(layout: QgsPrintLayout, text: str, points: int, box: QRectF) -> None:
    label = _place(layout, QgsLayoutItemLabel(layout), box)
    label.setText(text.replace("[%", "[ %"))  # or it would be an expression
    label.setFont(QFont(label.font().family(), points))


def _place(layout: QgsPrintLayout, item: QgsLayoutItem, box: QRectF) -> Any:
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(box)
    return item
