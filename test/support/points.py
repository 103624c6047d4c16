"""Point files for tests."""

import csv
import re
import shlex

from movesig.processing.samples import SAMPLES
from movesig.test.support.data import ROOT, csv_uri


def sample(name):
    """The parameters that run an algorithm on a bundled sample."""
    return {"INPUT": f"delimitedtext://{SAMPLES[name].uri}", **SAMPLES[name].parameters}


def recipe(algorithm, folder):
    """The parameters of the manual's first command for an algorithm, writing to this folder."""
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").replace("\\\n", "")
    command = re.search(f"movesig:{algorithm} -- (.*)", page)[1]
    given = dict(word.split("=", 1) for word in shlex.split(command))
    files = {
        name: folder / file for name, file in given.items() if file.endswith((".gpkg", ".html"))
    }
    samples = str(ROOT / "resources" / "samples")
    return {**given, **files, "INPUT": given["INPUT"].replace("$SAMPLES", samples)}


def walks_file(path, walks, crs=None):
    """Write walks as a CSV, and give the parameters that read it."""
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([name, time, *position] for name, walk in walks.items() for time, position in walk)
        csv.writer(file).writerows([["id", "t", "x", "y"], *rows])
    return {"INPUT": csv_uri(path, crs=crs), "ID_FIELD": "id", "TIME_FIELD": "t"}
