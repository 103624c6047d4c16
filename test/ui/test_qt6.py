"""Runs `qt6/plots.py` under real PyQt6, in an environment of its own without QGIS."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

QT6 = Path(__file__).with_name("qt6")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "movesig"


def test_plots_work_under_pyqt6():
    foreign = ("PYTHON", "QT_", "LD_LIBRARY_PATH", "PYTEST_")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    venv, requirements = (
        Path(os.environ.get("MOVESIG_CACHE", CACHE)) / "venv-qt6",
        QT6 / "requirements.txt",
    )
    python, stamp = (
        venv / "bin" / "python",
        venv / f"installed-{zlib.crc32(requirements.read_bytes())}",
    )
    if not stamp.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True, env=variables)
        install = [python, "-m", "pip", "install", "-q", "--no-compile", "-r", requirements]
        subprocess.run(install, check=True, env=variables)
        stamp.touch()

    command = [python, "-m", "pytest", "-p", "no:cacheprovider", QT6 / "plots.py"]
    done = subprocess.run(command, cwd=QT6, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
