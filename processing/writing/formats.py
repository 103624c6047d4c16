"""The file formats that can hold a result whole."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsVectorFileWriter

from ...core.errors import InputError


@dataclass(frozen=True)
class Format:
    driver: str
    layer_options: tuple[str, ...] = ()
    has_geometry: bool = True
    holds_layers: bool = False
    """Whether one layer can be replaced while the others stay."""
    most_rows: float = math.inf
    longest_text: float = math.inf
    formula_prefix: str | None = None
    """GDAL writes text that starts like this as a formula."""

    @property
    def is_workbook(self) -> bool:
        return self.longest_text < math.inf


GEOPACKAGE = Format("GPKG", holds_layers=True)
SQLITE = Format("SQLite", ("LAUNDER=NO",), holds_layers=True)
CSV = Format("CSV", has_geometry=False)
_GEOJSON = Format("GeoJSON", ("AUTODETECT_JSON_STRINGS=NO",))
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767
_BY_SUFFIX = {
    ".gpkg": GEOPACKAGE,
    ".sqlite": SQLITE,
    # The index would reorder the rows.
    ".fgb": Format("FlatGeobuf", ("SPATIAL_INDEX=NO",)),
    ".geojson": _GEOJSON,
    ".json": _GEOJSON,
    ".csv": CSV,
    ".xlsx": Format("XLSX", (), False, False, _SHEET_ROWS, _CELL_CHARACTERS),
    ".ods": Format("ODS", (), False, False, _SHEET_ROWS, _CELL_CHARACTERS, "of:="),
}


def with_suffix(path: Path) -> Path:
    """As everywhere in Processing, a name without a format's suffix is a GeoPackage's."""
    suffix = path.suffix.lower()
    if suffix in _BY_SUFFIX or (suffix and QgsVectorFileWriter.driverForExtension(suffix)):
        return path
    return path.with_name(f"{path.name}.gpkg")


def format_of(path: Path, output: str) -> Format:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise InputError(
            "{output} cannot be a {suffix} file, which would cut or drop field names, times or "
            "long text. Use .gpkg, or one of {others}.",
            output=output,
            suffix=path.suffix,
            others=", ".join(list(_BY_SUFFIX)[1:]),
        )
    return _BY_SUFFIX[path.suffix.lower()]
