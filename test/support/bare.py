"""A QGIS as users have it: without this checkout, and without the packages of `scripts/env`."""

import os
import subprocess
import sys
from pathlib import Path

from movesig.test.support.data import ROOT


def bare_variables():
    """The environment variables that differ; None removes one."""

    def without_ours(variable):
        paths = os.environ.get(variable, "").split(os.pathsep)
        venv = sys.prefix != sys.base_prefix
        ours = [
            p for p in paths if (venv and p.startswith(sys.prefix)) or Path(p, "movesig").exists()
        ]
        return os.pathsep.join(path for path in paths if path not in ours)

    paths = {name: without_ours(name) for name in ("PATH", "PYTHONPATH")}
    return {**paths, "QGIS_PLUGINPATH": None}


def bare_environment(**more):
    variables = {**os.environ, **bare_variables(), **more}
    return {name: str(value) for name, value in variables.items() if value is not None}


def build_zip(folder):
    command = [sys.executable, ROOT / "scripts" / "package", folder]
    return Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip())
