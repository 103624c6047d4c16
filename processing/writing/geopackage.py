"""Fills an empty GeoPackage layer, which GDAL has made, with bulk SQL.

SQL cannot bind names, and GDAL binds nothing. So the statements marked for Bandit are joined from
constants, `_quoted` names and `_text`.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsExpression

from ...core.threads import cancellable
from . import rtree
from .batches import Batches, row_by_row
from .table import Table

Sql = Callable[[str], list[Any]]
"""Runs a statement, and returns its rows."""

_MOST_VALUES = 999
"""In one statement, before SQLite 3.32."""
_HEADER = np.dtype([("magic", "S3"), ("flags", "u1"), ("crs", "<i4"), ("envelope", "<f8", 4)])
_LITTLE_ENDIAN_WITH_ENVELOPE, _EMPTY = 0b11, 0b10000
_RTREE_TABLES = ("node", "parent", "rowid")
_EXTENT = "min_x, max_x, min_y, max_y"
_quoted = QgsExpression.quotedColumnRef


def fill_draft(path: Path, layer: str, batches: Batches) -> None:
    """Only for a file that nothing else has open: Python's SQLite may not be GDAL's."""
    try:
        with closing(sqlite3.connect(path)) as database:

            def sql(statement: str) -> list[Any]:
                return database.execute(statement).fetchall()

            for statement in ("PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", "BEGIN"):
                sql(statement)
            with _without_triggers(sql, layer):
                _fill(database, layer, _geometry_of(sql, "main", layer), batches)
            database.commit()
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None


def copy_layer(sql: Sql, layer: str) -> bool:
    """From the attached `draft` to its empty namesake. False if they number the CRS differently."""
    geometry = _geometry_of(sql, "main", layer)
    if geometry != _geometry_of(sql, "draft", layer):
        return False
    index = [f"rtree_{layer}_{geometry[0]}_{part}" for part in _RTREE_TABLES] if geometry else []
    with _without_triggers(sql, layer):
        for table in map(_quoted, [layer, *index]):
            sql(f"INSERT OR REPLACE INTO main.{table} SELECT * FROM draft.{table}")  # nosec B608
    where = f"WHERE table_name = {_text(layer)}"
    for table, columns in (("gpkg_contents", _EXTENT), ("gpkg_ogr_contents", "feature_count")):
        if _has_table(sql, "main", table):
            found = f"SELECT {columns} FROM draft.{table} {where}"  # nosec B608
            sql(f"UPDATE main.{table} SET ({columns}) = ({found}) {where}")  # nosec B608
    return True


def _fill(database: sqlite3.Connection, layer: str, geometry: list[Any], batches: Batches) -> None:
    names = batches.first.fields().names()
    boxes, extent = [], np.full(4, np.nan)
    for batch in batches:
        columns = [column.python_values() for column in batch.columns]
        if geometry:
            envelopes = batch.envelopes()
            columns.append(_blobs(batch, envelopes, geometry[1]))
            boxes.append(rtree.outward(envelopes))
            extent = rtree.around(np.vstack([extent, envelopes]), np.zeros(1, np.int64))[0]
        _insert(database, layer, [*names, *geometry[:1]], columns)
    database.execute(
        "UPDATE gpkg_ogr_contents SET feature_count = ? WHERE table_name = ?",
        [batches.written, layer],
    )
    if not np.isnan(extent).any():
        database.execute(
            "UPDATE gpkg_contents SET min_x=?, max_x=?, min_y=?, max_y=? WHERE table_name = ?",
            [*extent.tolist(), layer],
        )
        _index(database, f"rtree_{layer}_{geometry[0]}", np.concatenate(boxes), batches)


def _blobs(batch: Table, envelopes: np.ndarray, crs: int) -> list[bytearray | None]:
    """Python binds a `bytearray` faster than `bytes`."""
    headers = np.zeros(len(batch), _HEADER)
    headers["magic"], headers["crs"], headers["envelope"] = b"GP", crs, envelopes
    headers["flags"] = _LITTLE_ENDIAN_WITH_ENVELOPE + _EMPTY * np.isnan(envelopes[:, 0])
    pairs = zip(headers.view(f"V{_HEADER.itemsize}").tolist(), batch.wkbs())
    return [bytearray(header + wkb) if wkb else None for header, wkb in pairs]


def _index(database: sqlite3.Connection, name: str, boxes: np.ndarray, batches: Batches) -> None:
    rows = np.flatnonzero(~np.isnan(boxes[:, 0]))
    nodes = _quoted(f"{name}_node")
    [(node_bytes,)] = database.execute(f"SELECT length(data) FROM {nodes}")  # nosec B608
    tree = cancellable(lambda: rtree.packed(rows + 1, boxes[rows], node_bytes), batches.waiting)
    database.execute(f"DELETE FROM {nodes}")  # nosec B608
    _insert(database, f"{name}_node", ["nodeno", "data"], tree.nodes)
    _insert(database, f"{name}_parent", ["nodeno", "parentnode"], tree.parents)
    for start in range(0, len(rows), 2**16):
        batches.waiting(1)
        leaves = [column[start : start + 2**16].tolist() for column in tree.leaves]
        _insert(database, f"{name}_rowid", ["rowid", "nodeno"], leaves)


def _insert(
    database: sqlite3.Connection, table: str, names: list[str], columns: Sequence[Sequence[Any]]
) -> None:
    """Many rows to a statement, which is twice as fast as `executemany`."""
    into = f"INSERT INTO {_quoted(table)} ({', '.join(map(_quoted, names))}) VALUES "  # nosec B608
    row = f"({','.join('?' * len(names))})"
    values, step = row_by_row(columns), max(_MOST_VALUES // len(names), 1) * len(names)
    for start in range(0, len(values), step):
        some = values[start : start + step]
        database.execute(into + ",".join([row] * (len(some) // len(names))), some)


def _has_table(sql: Sql, schema: str, name: str) -> bool:
    return bool(sql(f"SELECT 1 FROM {schema}.sqlite_master WHERE name = '{name}'"))  # nosec B608


def _geometry_of(sql: Sql, schema: str, layer: str) -> list[Any]:
    """The name of the geometry column and the number of its CRS; nothing for a plain table."""
    if not _has_table(sql, schema, "gpkg_geometry_columns"):
        return []
    columns = f"SELECT column_name, srs_id FROM {schema}.gpkg_geometry_columns"  # nosec B608
    return [value for row in sql(f"{columns} WHERE table_name = {_text(layer)}") for value in row]


@contextmanager
def _without_triggers(sql: Sql, layer: str) -> Iterator[None]:
    """They would count and index the rows one by one."""
    of_layer = f"type = 'trigger' AND tbl_name = {_text(layer)}"
    triggers = sql(f"SELECT name, sql FROM main.sqlite_master WHERE {of_layer}")  # nosec B608
    for name, _ in triggers:
        sql(f"DROP TRIGGER main.{_quoted(name)}")
    yield
    for _, definition in triggers:
        sql(definition)


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
