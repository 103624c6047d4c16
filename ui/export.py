"""Saves plots as pictures, and named clusters as a report."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

from qgis.core import QgsFileUtils, QgsSettings
from qgis.PyQt.QtWidgets import QFileDialog, QWidget

from ..core.errors import InputError
from ..core.language import tr
from ..core.progress import Progress
from ..processing import packages
from ..processing.reports.named_clusters import NamedCluster, named_clusters_report
from .model.snapshot import Snapshot
from .plots.plot import Plot
from .views.clusters import ClustersView

_FOLDER = "movesig/exportFolder"


def export_plot(plot: Plot) -> None:
    """Asks for a file, and writes it."""
    kinds = tr("PNG image (*.png)"), tr("SVG drawing (*.svg)")
    if path := _ask_path(plot, plot.title, kinds):
        _write(path, plot.svg() if path.suffix.lower() == ".svg" else plot.png())


def report_work(view: ClustersView) -> Callable[[Progress], Path] | None:
    """Asks for a file, and gives the work that writes the view's clusters to it."""
    packages.require(["plotly", "jinja2"])
    path = _ask_path(view, tr("Report"), (tr("HTML page (*.html)"),))
    layer, result, labels = view.model.layer, view.model.result, view.model.labels
    if path is None or layer is None or result is None:
        return None
    title, snapshot, crs = layer.name(), Snapshot(layer), layer.crs()
    cards = list(zip(view.numbers, view.cards.cards))
    plots = {p.title: p.svg(on_white=True) for p in (view.phases, view.stacks) if p.isVisible()}

    def work(progress: Progress) -> Path:
        wkbs, clusters = snapshot.wkbs(progress), []
        for number, card in cards:
            own = [wkbs[fid] for fid in result.fids[labels == number].tolist() if fid in wkbs]
            clusters.append(NamedCluster(number, card.title, (card.size, card.description), own))
        _write(path, named_clusters_report(title, clusters, crs.isGeographic(), plots).encode())
        return path

    return work


def _ask_path(parent: QWidget, title: str, kinds: tuple[str, ...]) -> Path | None:
    folder = str(QgsSettings().value(_FOLDER, str(Path.home())))
    suffixes = {kind: QgsFileUtils.extensionsFromFilter(kind)[0] for kind in kinds}
    dialog = QFileDialog(parent.window(), tr("Export {plot}", plot=title), folder)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(kinds)
    # With the suffix added by the dialog, it also asks before replacing that file.
    dialog.setDefaultSuffix(suffixes[kinds[0]])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(QgsFileUtils.stringToSafeFilename(title.lower().replace(" ", "_")))
    accepted = dialog.exec()
    chosen = dialog.selectedFiles()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(chosen[0])
    if path.suffix.lower()[1:] not in suffixes.values():
        endings = tr(" or ").join(f".{suffix}" for suffix in suffixes.values())
        raise InputError("Give the file a name that ends in {endings}.", endings=endings)
    QgsSettings().setValue(_FOLDER, str(path.parent))
    return path


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError("Cannot write {path}: {why}", path=path, why=error.strerror) from None
