import pytest
from qgis.core import QgsProcessingException

from movesig.test.support.headless import Feedback, run
from movesig.test.support.points import sample

RUNS = {
    "qtclabel": {"ENCOUNTERS": "encounters.gpkg"},
    "findpattern": {},
    "findencounters": {"PATHS": "paths.gpkg", "REPORT": "report.html"},
    "sesicluster": {"DISTANCES": "distances.gpkg", "RASTER": "means.tif", "REPORT": "report.html"},
    "hypersesi": {"REPORT": "report.html"},
}


@pytest.mark.parametrize("percent", [1, 30, 50, 70, 90, 99])
@pytest.mark.parametrize("algorithm", RUNS)
def test_a_cancelled_run_says_so_and_leaves_nothing(qgis, tmp_path, algorithm, percent):
    feedback = Feedback()
    feedback.progressChanged.connect(lambda now: now >= percent and feedback.cancel())
    files = {"OUTPUT": "output.gpkg", **RUNS[algorithm]}
    outputs = {name: str(tmp_path / file) for name, file in files.items()}
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(algorithm, feedback, **sample("traffic"), **outputs)
    assert list(tmp_path.iterdir()) == []
