"""Saves plots as pictures."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

from qgis.core import QgsFileUtils, QgsSettings
from qgis.PyQt.QtWidgets import QFileDialog

from ..core.language import tr
from .plots.plot import Plot

_FOLDER = "movesig/exportFolder"


def export_plot(plot: Plot, failed: Callable[[str], None]) -> None:
    """Asks for a file, and writes it."""
    folder = Path(QgsSettings().value(_FOLDER, str(Path.home())))
    dialog = QFileDialog(plot.window(), tr("Export {plot}", plot=plot.title), str(folder))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters([tr("PNG image (*.png)"), tr("SVG drawing (*.svg)")])
    # With the suffix added by the dialog, it also asks before replacing that file.
    dialog.setDefaultSuffix("png")
    dialog.filterSelected.connect(
        lambda chosen: dialog.setDefaultSuffix(QgsFileUtils.extensionsFromFilter(chosen)[0])
    )
    dialog.selectFile(plot.title.lower().replace(" ", "_"))
    accepted = dialog.exec()
    chosen = dialog.selectedFiles()
    dialog.deleteLater()
    if not accepted:
        return
    path = Path(chosen[0])
    if path.suffix.lower() not in (".png", ".svg"):
        failed(tr("Give the file a name that ends in .png or .svg."))
        return
    QgsSettings().setValue(_FOLDER, str(path.parent))
    try:
        plot.export(path)
    except OSError as error:
        failed(tr("Cannot write {path}: {why}", path=path, why=error.strerror))
