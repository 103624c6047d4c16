"""A table is written under a new name, and renamed when the run has succeeded."""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsException,
    QgsExpression,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayerExporter,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.language import tr
from ...core.progress import Progress
from .batches import Batches
from .destinations import TableDestination
from .drafts import Draft
from .sinks import fill

_POSTGRES = "postgres"
_LONGEST_NAME_BYTES = 63
_REASON = re.compile(r"(?:ERROR|DETAIL): +(.*)")
_quoted = QgsExpression.quotedColumnRef


class DatabaseDraft(Draft):
    """Only PostgreSQL's tables are replaced. Elsewhere a new one is made under its own name."""

    def __init__(self, output: str, table: TableDestination) -> None:
        super().__init__(output)
        self._database = table
        self._drafts: list[QgsDataSourceUri] = []
        self._renames = ""

    def check(self, table: TableDestination) -> None:
        """Refuse before the work what would fail after it."""
        uri = table.uri
        with self._connected() as database:
            if table.provider != _POSTGRES:
                if database.tableExists(uri.schema(), uri.table()):
                    raise OSError(tr("The table exists. Choose a new name."))
            elif len(uri.table().encode()) > _LONGEST_NAME_BYTES:
                raise OSError(tr("A table's name has at most {n} bytes.", n=_LONGEST_NAME_BYTES))
            else:
                draft = _draft_of(uri)
                created = f"CREATE TABLE {draft.quotedTablename()} ();"
                database.executeSql(_transaction(created + _rename(draft, uri), keep=False))

    def write(self, table: TableDestination, geometry: Any, batches: Batches) -> QgsDataSourceUri:
        """Returns where the layer will be."""
        uri = QgsDataSourceUri(table.uri)
        is_spatial = geometry != QgsWkbTypes.Type.NoGeometry
        uri.setGeometryColumn((uri.geometryColumn() or "geom") if is_spatial else "")
        draft = _draft_of(uri) if table.provider == _POSTGRES else uri
        first = batches.first
        with self._connected():
            sink = QgsVectorLayerExporter(
                draft.uri(False), table.provider, first.fields(), geometry, first.crs
            )
            try:
                if draft is not uri or not sink.errorCode():  # never a table of someone else's
                    self._drafts.append(draft)
                if sink.errorCode():
                    raise OSError(sink.errorMessage())
                fill(sink, batches)
            finally:
                del sink
        if draft is not uri:
            self._renames += _rename(draft, uri)
        return uri

    def prepare(self, progress: Progress) -> None:
        self._run_renames(keep=False)

    def commit(self) -> None:
        self._run_renames(keep=True)
        self._drafts.clear()

    def discard(self) -> None:
        for draft in self._drafts:
            with suppress(InputError), self._connected() as database:
                database.dropVectorTable(draft.schema(), draft.table())

    def _run_renames(self, keep: bool) -> None:
        if self._renames:
            with self._connected() as database:
                database.executeSql(_transaction(self._renames, keep))

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        """QGIS's reasons may quote the address, with its password."""
        uri = self._database.uri
        try:
            metadata = QgsProviderRegistry.instance().providerMetadata(self._database.provider)
            if metadata is None:
                raise OSError(tr("QGIS has no provider {key}.", key=self._database.provider))
            yield metadata.createConnection(uri.uri(False), {})
        except (QgsException, QgsProviderConnectionException, OSError) as error:
            why = " ".join(_REASON.findall(str(error))) or str(error)
            why = why.replace(uri.password(), "…") if uri.password() else why
            raise InputError(
                "{name} could not be written: {why}", name=self.output, why=why
            ) from None


def _draft_of(uri: QgsDataSourceUri) -> QgsDataSourceUri:
    draft = QgsDataSourceUri(uri)
    name = f"movesig_draft_{secrets.token_hex(6)}"
    draft.setDataSource(uri.schema(), name, uri.geometryColumn(), "", uri.keyColumn())
    return draft


def _rename(draft: QgsDataSourceUri, uri: QgsDataSourceUri) -> str:
    return (
        f"DROP TABLE IF EXISTS {uri.quotedTablename()};"
        f"ALTER TABLE {draft.quotedTablename()} RENAME TO {_quoted(uri.table())};"
    )


def _transaction(statements: str, keep: bool) -> str:
    """One block, as QGIS lends each call another connection. Without `keep` it is only tried."""
    undone = "" if keep else "RAISE SQLSTATE 'MS000'; EXCEPTION WHEN SQLSTATE 'MS000' THEN NULL;"
    tag = f"$t{secrets.token_hex(6)}$"
    return f"DO {tag} BEGIN SET LOCAL lock_timeout = '10s'; {statements} {undone} END {tag}"
