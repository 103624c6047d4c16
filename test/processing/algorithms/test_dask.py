"""Similarity on a real Dask cluster, whose workers are processes on the loopback interface."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client
from qgis.core import QgsProcessingException

from movesig.core.similarity import comparison, dask_cluster, pairwise
from movesig.test.support.headless import Feedback, run
from movesig.test.support.journeys import journeys, journeys_file

pytestmark = pytest.mark.usefixtures("qgis")


@contextmanager
def cluster(folder, workers, importable=True):
    """Its address, and the processes: the scheduler first."""
    paths = [path for path in sys.path if importable or not Path(path, "movesig").exists()]
    options = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}}
    options["env"]["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "3s"  # to a dead worker
    note = str(folder / "scheduler.json")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", note]
    local += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["distributed.cli.dask_scheduler", "--port", "0"]]
    commands += [["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1"]] * workers
    processes = [subprocess.Popen([sys.executable, "-m", *c, *local], **options) for c in commands]
    try:
        with Client(scheduler_file=note, set_as_default=False, timeout=60) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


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


def test_the_same_result_until_the_scheduler_dies(tmp_path, large):
    expected, report = run("fuzzysimilarity", **large).rows(), tmp_path / "report.html"
    with cluster(tmp_path, 2) as (address, (head, worker, _)):
        found = run("fuzzysimilarity", **large, DASK_SCHEDULER=address, REPORT=str(report))
        assert found.rows() == expected
        assert address not in report.read_text(encoding="utf-8")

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
