from __future__ import annotations

from ...core.language import tr
from .. import packages
from ..algorithm import MovementAlgorithm, Toolbox
from ..parameters.base import Total
from ..run import Run


class InstallPackages(MovementAlgorithm):
    ID = "installpackages"
    TITLE = tr("Install missing packages")
    GROUP = Toolbox.SETUP
    SUMMARY = tr("Downloads the Python packages that this QGIS lacks into its profile.")
    HELP = tr(
        "Movement Signatures needs scipy, shapely 2, scikit-fuzzy, pyqtgraph, plotly and jinja2. "
        "This downloads those that are missing with pip, in versions that fit the numpy of this "
        "QGIS, into the folder python/movesig-packages of the current profile.\n\n"
        "It needs no administrator, and leaves QGIS and its numpy as they are. Delete the folder "
        "to undo it."
    )

    INSTALLED = Total("INSTALLED", tr("Packages installed"))
    PARAMETERS = (INSTALLED,)

    def compute(self, run: Run) -> None:
        missing = packages.missing()
        if missing:
            names = ", ".join(map(str, missing))
            run.log("Installing {names} into {folder}", names=names, folder=packages.folder())
            packages.install(missing, run.feedback)
        self.INSTALLED.write(run, len(missing))
        run.log("All packages are there.")
