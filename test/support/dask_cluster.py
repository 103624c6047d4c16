"""A real Dask cluster, whose workers are processes on the loopback interface."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from distributed import Client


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
