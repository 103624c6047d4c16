"""Point files for tests."""

import csv

from movesig.processing.samples import SAMPLES
from movesig.test.support.data import csv_uri


def sample(name):
    """The parameters that run an algorithm on a bundled sample."""
    return {"INPUT": f"delimitedtext://{SAMPLES[name].uri}", **SAMPLES[name].parameters}


def walks_file(path, walks, crs=None):
    """Write walks as a CSV, and give the parameters that read it."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([name, time, *position] for name, walk in walks.items() for time, position in walk)
        csv.writer(file).writerows([["id", "t", "x", "y"], *rows])
    return {"INPUT": csv_uri(path, crs=crs), "ID_FIELD": "id", "TIME_FIELD": "t"}
