"""The Python packages that QGIS may lack, and a folder in its profile to hold them."""

from __future__ import annotations

import importlib
import re
import shutil
import subprocess  # nosec B404
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from qgis.core import QgsApplication, QgsFeedback
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.errors import Cancelled, MovesigError
from ..core.language import tr


class Package(NamedTuple):
    name: str
    oldest: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.name}>={'.'.join(map(str, self.oldest))}"

    def is_installed(self) -> bool:
        try:
            return _numbers(metadata.version(self.name)) >= self.oldest
        except metadata.PackageNotFoundError:
            return False


_SCIPY = Package("scipy", (1, 7))
PACKAGES = {
    "scipy": [_SCIPY],
    "shapely": [Package("shapely", (2,))],
    # scikit-fuzzy imports the other two without declaring them.
    "skfuzzy": [Package("scikit-fuzzy", (0, 5)), _SCIPY, Package("packaging", (20,))],
    "pyqtgraph": [Package("pyqtgraph", (0, 13))],
    "plotly": [Package("plotly", (4, 14))],
    "jinja2": [Package("jinja2", (2, 11))],
}
"""What each module needs."""


class Alerts(QObject):
    lacking = pyqtSignal(list)
    """An algorithm stopped for want of these modules."""


ALERTS = Alerts()


def missing(modules: Iterable[str] = PACKAGES) -> list[Package]:
    needed = {package for module in modules for package in PACKAGES[module]}
    return sorted(package for package in needed if not package.is_installed())


def require(modules: Iterable[str]) -> None:
    if absent := missing(modules):
        ALERTS.lacking.emit(list(modules))
        raise MovesigError(
            "This needs Python packages that are missing: {names}. Run the algorithm Install "
            "missing packages, or the command: qgis_process run movesig:installpackages",
            names=", ".join(map(str, absent)),
        )


def folder() -> Path:
    """One per Python and NumPy, as an upgraded QGIS cannot load what was built for the last."""
    build = f"{sys.implementation.cache_tag}-numpy-{'.'.join(np.__version__.split('.')[:2])}"
    return Path(QgsApplication.qgisSettingsDirPath()) / "python" / "movesig-packages" / build


def activate() -> None:
    """Put the folder first on the path, where its shapely 2 comes before a system's 1.8."""
    if not folder().is_dir():
        return
    if str(folder()) not in sys.path:
        sys.path.insert(0, str(folder()))
    importlib.invalidate_caches()
    # Newer QGIS versions import the system's shapely before any plugin, so a restart cannot help.
    if _numbers(getattr(sys.modules.get("shapely"), "__version__", "2")) < (2,) and not missing(
        ["shapely"]
    ):
        for name in [name for name in sys.modules if name.partition(".")[0] == "shapely"]:
            del sys.modules[name]


def install(packages: Iterable[Package], feedback: QgsFeedback) -> None:
    """Download and unpack into `folder`. Nothing there changes unless pip succeeds."""
    folder().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder().parent) as staging:
        # Pinning numpy makes pip choose versions that fit it; its copy is then left behind.
        wanted = [*map(str, packages), f"numpy=={np.__version__}"]
        options = ["--only-binary=:all:", "--no-input", "--no-compile", "--target", staging]
        _run_pip(["install", *options, *wanted], feedback)
        for entry in Path(staging).iterdir():
            if entry.is_dir() and not re.match(r"numpy\b|bin$|Scripts$", entry.name):
                shutil.rmtree(folder() / entry.name, ignore_errors=True)
                folder().mkdir(exist_ok=True)
                entry.rename(folder() / entry.name)
    activate()


def _run_pip(arguments: list[str], feedback: QgsFeedback) -> None:
    # There is no shell, and no word comes from a user.
    pip = subprocess.Popen(  # nosec B603
        [str(_interpreter()), "-m", "pip", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    said = None
    while said is None:
        if feedback.isCanceled():
            pip.kill()
        with suppress(subprocess.TimeoutExpired):
            _, said = pip.communicate(timeout=0.2)
    if feedback.isCanceled():
        raise Cancelled("Cancelled. Nothing was installed.")
    if pip.returncode:
        advice = tr("Check the network and proxy, and try again.")
        if "No module named pip" in said:
            advice = tr("Install pip first; Debian and Ubuntu call it python3-pip.")
        raise MovesigError(
            "pip failed, and nothing was installed. {advice} It said:\n{said}",
            advice=advice,
            said="\n".join(said.splitlines()[-4:]),
        )


def _interpreter() -> Path:
    """The Python of this QGIS. On Windows and macOS, `sys.executable` is QGIS itself."""
    name = "python{}.{}".format(*sys.version_info)
    prefix, program = Path(sys.exec_prefix), Path(sys.executable).parent
    places = (
        prefix / "python.exe",
        prefix / "bin" / name,
        program / "bin" / name,
        program / "python",
    )
    for place in places:
        if place.is_file():
            return place
    raise MovesigError(
        "The Python of this QGIS was not found. Install the packages with its pip: {names}",
        names=" ".join(f'"{package}"' for package in missing()),
    )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))
