"""Makes this checkout importable as `movesig`, whatever its folder is called."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SCRATCH = Path(tempfile.mkdtemp(prefix="movesig-test-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

if sys.platform != "win32":  # Wine cannot make links, but follows the one from scripts/env
    PLUGINS = SCRATCH / "plugins"
    PLUGINS.mkdir()
    (PLUGINS / "movesig").symlink_to(ROOT, target_is_directory=True)
    sys.path.insert(0, str(PLUGINS))
    os.environ["QGIS_PLUGINPATH"] = str(PLUGINS)
os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(SCRATCH / "profile")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def qgis():
    """A running QGIS with the plugin's provider. Tests that use `qgis.core` ask for this."""
    from movesig.test.support.headless import start

    return start()
