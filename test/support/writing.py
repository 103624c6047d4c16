"""A small result, and an algorithm that only writes."""

import hashlib

import numpy as np
import shapely
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsProcessingContext,
    QgsProcessingException,
)

from movesig.core.clock import Clock
from movesig.processing.algorithms.qtclabel import QtcLabel
from movesig.processing.field_types import DATE_TIME
from movesig.processing.parameters import outputs
from movesig.processing.parameters.tracks import TRACKS
from movesig.processing.reading.gdal_errors import gdal_failures
from movesig.processing.writing.table import Column, Table, integers, reals, texts
from movesig.test.support import headless

IDS = ["=1+1", "007", "Zoë <b>", '{"format":1}']
# In Berlin the second does not exist, and the last happens twice.
TIMES = ["2021-03-28T01:30:00.250", "2021-03-28T02:30", "1950-06-01T12:00", "2021-10-31T02:30"]
TIMES_US = np.array(TIMES, "datetime64[us]").view(np.int64)

OUTPUT = outputs.LayerOutput("OUTPUT", "Lines", outputs.LINES, help="")
TABLE = outputs.LayerOutput("TABLE", "Table", outputs.NO_GEOMETRY, long_text=True, help="")
REPORT = outputs.ReportOutput(help="")
RASTER = outputs.RasterOutput("RASTER", "Raster", help="")


def table(count=4, zoned=False, ids=IDS, crs="EPSG:32633"):
    rows = np.arange(count) % 4
    columns = [
        texts("id", np.resize(np.array(ids, object), count)),
        Column(QgsField("t_start", DATE_TIME), Clock(False).values(TIMES_US[rows]), zoned),
        integers("a_long_field_name", 2**40 + np.arange(count)),
        reals("distance", np.array([0.1, np.nan, 1e-9, 0.1])[rows]),
    ]
    lines = shapely.linestrings(np.arange(4.0 * count).reshape(count, 2, 2))
    return Table(columns, lines, QgsCoordinateReferenceSystem(crs))


def write(work, **parameters):
    """Run `work` as an algorithm. The provider does not offer a subclass of another algorithm."""

    class Writer(QtcLabel):
        PARAMETERS = (*[TRACKS] * ("INPUT" in parameters), OUTPUT, TABLE, REPORT, RASTER)

        def compute(self, run):
            work(run)

    context, feedback = QgsProcessingContext(), headless.Feedback()
    parameters = {name: str(v) if hasattr(v, "stem") else v for name, v in parameters.items()}
    results, succeeded = Writer().create().run(parameters, context, feedback)
    if not succeeded:
        assert "Traceback" not in str(feedback.errors), feedback.errors[0]
        raise QgsProcessingException("\n".join(feedback.errors))
    return headless.Outcome(results, context, "")


def lines_of(result):
    return lambda run: OUTPUT.write(run, result)


def never(run):
    raise AssertionError("The work began.")


def in_package(path, layer):
    return f"ogr:dbname='{path}' table=\"{layer}\" (geom)"


def contents(folder):
    return {
        p.name: p.is_file() and hashlib.sha256(p.read_bytes()).digest() for p in folder.iterdir()
    }


def layers_in(path):
    with gdal_failures():
        package = gdal.OpenEx(str(path))
        layers = map(package.GetLayer, range(package.GetLayerCount()))
        return {layer.GetName(): [f.ExportToJson() for f in layer] for layer in layers}
