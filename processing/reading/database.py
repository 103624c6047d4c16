"""Recovers the times that QGIS's database providers lose.

They give NULL for a timestamp without a zone that falls in the machine's daylight-saving gap.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsException,
    QgsExpression,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...core.errors import InputError


@dataclass(frozen=True)
class DatabaseTable:
    provider: str
    uri: QgsDataSourceUri
    key: str
    """The name of the primary key."""

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> DatabaseTable | None:
        keys = layer.primaryKeyAttributes()
        if layer.providerType() not in ("postgres", "spatialite") or len(keys) != 1:
            return None
        uri = QgsDataSourceUri(layer.source())
        return cls(layer.providerType(), uri, layer.fields().at(keys[0]).name())

    def texts(self, field: str, keys: Sequence[Any]) -> list[str | None]:
        """The field as the database spells it, in the rows with these keys."""
        name = QgsExpression.quotedColumnRef
        is_query = self.uri.table().startswith("(")
        clauses = [
            *("SELECT", f"CAST({name(self.key)} AS TEXT), CAST({name(field)} AS TEXT)"),
            *("FROM", self.uri.table() if is_query else self.uri.quotedTablename(), "AS fixes"),
            *("WHERE", name(self.key), "IN", f"({', '.join(map(_literal, keys))})"),
        ]
        try:
            metadata = QgsProviderRegistry.instance().providerMetadata(self.provider)
            rows = metadata.createConnection(self.uri.uri(False), {}).executeSql(" ".join(clauses))
        except (QgsException, QgsProviderConnectionException) as error:
            raise InputError("INPUT could not be read: {why}", why=error) from None
        text_of = {key: text for key, text in rows if isinstance(text, str)}
        return [text_of.get(str(key)) for key in keys]


def _literal(key: Any) -> str:
    return "'" + str(key).replace("'", "''") + "'"
