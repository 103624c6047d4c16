"""Similarity on a real Dask cluster, whose workers are processes on the loopback interface."""

import signal
import socket

import pytest
from qgis.core import QgsProcessingException

from movesig.core.similarity import comparison, dask_cluster, pairwise
from movesig.core.similarity.metric import TrajectoryMetric
from movesig.test.support.dask_cluster import cluster
from movesig.test.support.headless import Feedback, run
from movesig.test.support.journeys import journeys, journeys_file

pytestmark = pytest.mark.usefixtures("qgis")


def killing(process, percent):
    """Feedback that kills a process when the run gets this far."""
    feedback = Feedback()
    feedback.progressChanged.connect(lambda done: done >= percent and process.kill())
    return feedback


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A layer that is cut into many jobs, as a large one is."""
    monkeypatch.setattr(comparison, "TABLE_TRAJECTORIES", 0)
    monkeypatch.setattr(pairwise, "_GROUP_POINTS", 200)
    return {**journeys_file(tmp_path / "in.csv", journeys(60)), "GENERATIONS": 2}


def test_the_same_result_until_the_scheduler_dies(tmp_path, large, monkeypatch):
    expected, report = run("fuzzysimilarity", **large).rows(), tmp_path / "report.html"
    with cluster(tmp_path, 2) as (address, (head, worker, _)):
        found = run("fuzzysimilarity", **large, DASK_SCHEDULER=address, REPORT=str(report))
        assert found.rows() == expected
        assert address not in report.read_text(encoding="utf-8")

        with monkeypatch.context() as pruning:
            pruning.setattr(TrajectoryMetric, "break_even", lambda *_: 1)
            for match in ("whole", "part"):
                search = {
                    **large,
                    "QUERY_FILTER": "id < 9",
                    "MATCH": match,
                    "EITHER_DIRECTION": True,
                }
                assert (
                    run("cdtw", **search, DASK_SCHEDULER=address).rows()
                    == run("cdtw", **search).rows()
                )

        feedback = Feedback()
        feedback.progressChanged.connect(lambda done: done >= 68 and feedback.cancel())
        with pytest.raises(QgsProcessingException, match="Cancelled"):
            run("fuzzysimilarity", feedback, **large, DASK_SCHEDULER=address)

        found = run("fuzzysimilarity", killing(worker, 68), **large, DASK_SCHEDULER=address)
        assert worker.poll() == -signal.SIGKILL
        assert found.rows() == expected

        with pytest.raises(QgsProcessingException, match="dropped the job") as error:
            run("fuzzysimilarity", killing(head, 68), **large, DASK_SCHEDULER=address)
        assert "Traceback" not in str(error.value)


def test_a_cluster_without_the_package_is_told_to_install_it(tmp_path, large):
    with (
        cluster(tmp_path, 0, importable=False) as (address, _),
        pytest.raises(QgsProcessingException, match="cannot import"),
    ):
        run("cdtw", **large, DASK_SCHEDULER=address)


def test_an_absent_scheduler_is_a_clear_error(large, monkeypatch):
    monkeypatch.setattr(dask_cluster, "CONNECT_TIMEOUT_S", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"bogus://127.0.0.1:{port}", "127.0.0.1:x"):
            with pytest.raises(QgsProcessingException, match="No Dask scheduler answers"):
                run("cdtw", **large, DASK_SCHEDULER=address)
