"""Runs the modules of `desktop/` with pytest inside QGIS, and gives them their fixtures."""

from pathlib import Path

import pytest

from movesig.test.ui.stage import Stage


class Fixtures:
    def __init__(self, desktop):
        self._desktop = desktop
        self.passed = 0

    @pytest.fixture
    def desktop(self):
        yield self._desktop
        self._desktop.check()

    @pytest.fixture
    def stage(self, desktop):
        """An empty project and the open panel, 350 pixels wide."""
        stage = Stage(desktop)
        stage.open()
        yield stage
        stage.clear()

    @pytest.fixture
    def ships(self, stage):
        """Signatures of the sample ships in five clusters, shown in the panel and on the map."""
        layer = stage.run_sample("sesicluster", "ships", CLUSTERS=5)
        stage.zoom_to(layer)
        stage.show("dendrogram")
        return layer

    def pytest_runtest_logreport(self, report):
        self.passed += report.when == "call" and report.passed


def run_tests(desktop, *modules):
    """How many passed; a failure raises. A module may be followed by `::` and a test's name."""
    folder, fixtures = Path(__file__).with_name("desktop"), Fixtures(desktop)
    paths = [str(folder / "{}.py{}{}".format(*name.partition("::"))) for name in modules]
    options = ["--noconftest", "-p", "no:cacheprovider", "-p", "no:faulthandler", "--tb=short"]
    if pytest.main([*options, "--disable-warnings", *paths], plugins=[fixtures]):
        raise AssertionError("Tests failed inside QGIS. Their report follows.")
    return fixtures.passed
