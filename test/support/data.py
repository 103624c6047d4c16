"""Real data: the bundled samples, and the larger files in a `shared` folder beside the checkout."""

import csv
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest

from movesig.core.fixes import build_tracks

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared" / "data"


def shared(name):
    """The path of a shared file; skips the test if it is absent."""
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/data/{name}")
    return SHARED / name


def csv_uri(path, x="x", y="y", crs=None):
    """A delimited-text source, as `INPUT` takes it. Without `crs` the layer has none."""
    query = {"type": "csv", "xField": x, "yField": y, **({"crs": crs} if crs else {})}
    return f"delimitedtext://{Path(path).as_uri()}?{urlencode(query, safe=':')}"


@dataclass(frozen=True)
class Dataset:
    file: str
    id: str
    time: str = "time"
    x: str = "x"
    y: str = "y"
    crs: str = ""
    time_unit: float = 1

    def rows(self):
        with shared(self.file).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def tracks(self):
        rows = self.rows()
        ids, times, x, y = (
            [row[key] for row in rows] for key in (self.id, self.time, self.x, self.y)
        )
        places = np.array([x, y], float)
        return build_tracks(
            ids, times, *places, geographic=bool(self.crs), time_unit_s=self.time_unit
        )

    @property
    def parameters(self):
        return {
            "INPUT": csv_uri(shared(self.file), self.x, self.y, self.crs),
            "ID_FIELD": self.id,
            "TIME_FIELD": self.time,
            "TIME_UNIT": self.time_unit,
        }


WGS84 = "EPSG:4326"
DATASETS = {
    "ais": Dataset("ais_new_york.csv", "MMSI", "BaseDateTime", "LON", "LAT", WGS84),
    "buffalo": Dataset(
        "buffalo_kruger_movebank.csv",
        "individual-local-identifier",
        "timestamp",
        "location-long",
        "location-lat",
        WGS84,
    ),
    "cyclones": Dataset("cyclones_jtwc.csv", "track_id", "time", "lon", "lat", WGS84),
    "deer": Dataset("deer_two_males.csv", "id", "time", "lon", "lat", WGS84),
    "eth": Dataset("pedestrians_eth.csv", "id"),
    "football": Dataset("football_liverpool_chelsea.csv", "player", "frame", time_unit=0.05),
    "gotrack": Dataset("gotrack_car_bus.csv", "track_id", "time", "longitude", "latitude", WGS84),
    "nfl": Dataset("nfl_rush_2018.csv", "displayName"),
    "salsa1": Dataset("dance_salsa_01.csv", "id"),
    "salsa2": Dataset("dance_salsa_02.csv", "id"),
    "storms": Dataset("storms_atlantic.csv", "storm_id", "time", "long", "lat", WGS84),
    "students03": Dataset("pedestrians_students03.csv", "id"),
    "us101": Dataset("vehicles_us101.csv", "id"),
    "zara01": Dataset("pedestrians_zara01.csv", "id"),
}
