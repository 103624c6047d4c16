"""A result layer as arrays. Its features are called rows, and are in the order of their ids."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from qgis.core import QgsVectorLayer

from ...core.clock import SECOND_US, Clock
from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.fixes.times import NO_TIME, Times
from ...core.language import tr
from ...core.progress import Progress, portion
from ...core.sesi.comparison import SignatureComparison
from ...core.sesi.mosaic import SINGLE, Mosaic
from ...processing.reading.clock import stored_clock
from ...processing.results.clusters import TREE_FIELDS, StoredTree, read_tree
from ...processing.results.header import HEADER_FIELD, Header, damaged
from ...processing.results.kinds import ResultKind, kind_of
from ...processing.results.signature_text import SIGNATURE_FIELD, PairIds, read_signatures
from ...processing.results.signatures import Method, read_method
from ...processing.results.trajectories import NUMBER_FIELD
from .snapshot import Snapshot

MEMBER_IDS = "member_ids"
_OBJECT_FIELDS = "id_k", "id_l", "id", "id_a"
_NAME_FIELDS = (
    *_OBJECT_FIELDS,
    *("scene", "part", "part_a", "sig_id", "encounter", "group", NUMBER_FIELD, MEMBER_IDS),
)
_VIEWS_OF_ALL_FIELDS = {"clusters", "table", "groups", "association"}


@dataclass(frozen=True)
class Signed:
    method: Method
    comparison: SignatureComparison
    pair_ids: PairIds
    """Empty for plain signatures."""

    @cached_property
    def mosaic(self) -> Mosaic:
        return Mosaic.of(self.pair_ids) if self.pair_ids else SINGLE

    def pattern(self, pair: int, cell: int) -> tuple[str, str]:
        """In symbols and in words."""
        cells = self.comparison.cells
        words = cells.words(cell)
        if self.pair_ids:
            k, l = self.pair_ids[pair]
            words = tr("{words} (k = {k}, l = {l})", words=words, k=k, l=l)
        return cells.symbols(cell), words

    def column_of(self, pair: int, cell: int) -> int | None:
        found = np.flatnonzero((self.comparison.pair == pair) & (self.comparison.cell == cell))
        return int(found[0]) if len(found) else None

    def rows_with(self, column: int) -> np.ndarray:
        """Those that contain a pattern, in either roles where these are interchangeable."""
        mirror = self.comparison.mirror
        columns = [column] if mirror is None else [column, mirror[column]]
        return np.flatnonzero(self.comparison.values[:, columns].getnnz(axis=1))


@dataclass(frozen=True)
class Result:
    header: Header
    fids: np.ndarray
    texts: dict[str, np.ndarray]
    """The fields that name a row, and those of `titles`; empty text for NULL."""
    titles: dict[str, str]
    """The aliases of the fields that users see, if a view shows them all."""
    numeric: frozenset[str]
    tree: StoredTree | None = None
    signed: Signed | None = None
    periods_us: np.ndarray | None = None
    """(2, rows): the starts and the ends, if a view shows all fields."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why one of the last three is missing, by that name."""

    def __len__(self) -> int:
        return len(self.fids)

    @property
    def kind(self) -> ResultKind:
        return kind_of(self.header)

    @cached_property
    def typical(self) -> np.ndarray:
        return (
            self.numbers("typical") == 1 if "typical" in self.numeric else np.zeros(len(self), bool)
        )

    def column(self, name: str) -> np.ndarray:
        if name not in self.texts:
            raise missing_field(name)
        return self.texts[name]

    def numbers(self, name: str) -> np.ndarray:
        """NaN for NULL."""
        return _numbers(self.texts, name)

    @property
    def playable(self) -> bool:
        return "periods_us" not in self.problems and bool(
            self.signed or {MEMBER_IDS, "id_k", "id"} & self.texts.keys()
        )

    def objects(self, row: int) -> list[str]:
        """The ids of those that take part in a feature."""
        if self.signed and self.signed.pair_ids:
            pairs = self.signed.comparison.presence[row].indices.tolist()
            return list(dict.fromkeys(str(i) for at in pairs for i in self.signed.pair_ids[at]))
        if MEMBER_IDS in self.texts:
            try:
                return [str(member) for member in json.loads(self.texts[MEMBER_IDS][row])]
            except (ValueError, TypeError):
                raise damaged(MEMBER_IDS) from None
        return [self.texts[name][row] for name in ("id_k", "id_l", "id") if name in self.texts]

    def rows_of(self, fids: Collection[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.fids, np.fromiter(fids, np.int64, len(fids))))

    def text(self, name: str, row: int) -> str:
        return self.texts[name][row] if name in self.texts else ""

    def tag(self, row: int) -> str:
        """The shortest name."""
        if number := self.text("sig_id", row) or self.text("encounter", row):
            return f"#{number}"
        if number := self.text("group", row):
            return f"{tr('Group {number}', number=number)} {self.text('id', row)}".strip()
        parts = (self.text(name, row) for name in ("id", "id_a", "part", "part_a"))
        return " #".join(filter(None, parts))

    def name(self, row: int) -> str:
        """Such as `#12 · Ann – Bob`."""
        pair = " – ".join(filter(None, (self.text("id_k", row), self.text("id_l", row))))
        scene = self.text("scene", row)
        parts = self.tag(row), scene and f"{self.header.source.get('scene_field')} {scene}", pair
        return " · ".join(filter(None, parts)) or tr("Feature {id}", id=self.fids[row])

    def rows_involving(self, wanted: Collection[tuple[str, str]]) -> np.ndarray:
        """Those in which any of these objects, given as (scene, id), takes part."""
        scenes = self.texts.get("scene", [""] * len(self))
        involved = np.zeros(len(self), bool)
        for name in self.texts.keys() & _OBJECT_FIELDS:
            involved |= [whose in wanted for whose in zip(scenes, self.texts[name])]
        if MEMBER_IDS in self.texts:
            members = enumerate(map(self.objects, range(len(self))))
            involved |= [any((scenes[row], i) in wanted for i in ids) for row, ids in members]
        if self.signed and self.signed.pair_ids:
            for scene in {scene for scene, _ in wanted}:
                pairs = [any((scene, i) in wanted for i in ids) for ids in self.signed.pair_ids]
                having = self.signed.comparison.presence @ np.array(pairs, float) > 0
                involved |= having & (objects(scenes) == scene)
        return np.flatnonzero(involved)


def is_result(layer: Any) -> bool:
    return isinstance(layer, QgsVectorLayer) and layer.fields().lookupField(HEADER_FIELD) >= 0


def clock_of(header: Header) -> Clock:
    try:
        return stored_clock(header.source)
    except (KeyError, TypeError, ValueError):
        raise damaged() from None


def missing_field(name: str) -> InputError:
    return InputError("This needs the field {field}, which the layer no longer has.", field=name)


def read_result(snapshot: Snapshot, progress: Progress) -> Result:
    """A part that cannot be read is left out, so that the other views still work."""
    titles = _titles(snapshot)
    names = [HEADER_FIELD, *_NAME_FIELDS, *titles, *TREE_FIELDS, SIGNATURE_FIELD]
    fids, texts = snapshot.columns(names, portion(progress, 0, 0.7))
    if HEADER_FIELD not in texts:
        raise missing_field(HEADER_FIELD)
    headers = set(texts[HEADER_FIELD]) - {""}
    if not headers:
        raise InputError(
            "The layer has no feature of the result. If the run found nothing, its log says why; "
            "if the layer has a filter, clear it."
        )
    if len(headers) > 1:
        raise InputError("This layer mixes features of several runs. Show one run at a time.")
    header = Header.parse(headers.pop())

    order, views = np.argsort(fids), kind_of(header).views
    if "clusters" in views:  # features that were drawn by hand have no place in the tree
        order = order[texts[HEADER_FIELD][order] != ""]
    texts = {name: values[order] for name, values in texts.items()}
    parts: dict[str, Any] = {}
    problems = {}
    for part, wanted, read in (
        ("tree", "clusters" in views, _tree),
        ("signed", "signature" in views, _signed),
        ("periods_us", titles and kind_of(header).period, _periods_us),
    ):
        try:
            parts[part] = read(header, texts, progress) if wanted else None
        except InputError as error:
            problems[part] = str(error)
    kept = {name: texts[name] for name in (*_NAME_FIELDS, *titles) if name in texts}
    numeric = frozenset(each.name() for each in snapshot.fields if each.isNumeric())
    return Result(header, fids[order], kept, titles, numeric, problems=problems, **parts)


def _titles(snapshot: Snapshot) -> dict[str, str]:
    text = snapshot.first_text(HEADER_FIELD)
    kind = kind_of(Header.parse(text)) if text else None
    if kind is None or _VIEWS_OF_ALL_FIELDS.isdisjoint(kind.views):
        return {}
    hidden = {HEADER_FIELD, "fid", *kind.hidden}
    return {
        each.name(): each.displayName() for each in snapshot.fields if each.name() not in hidden
    }


def _numbers(texts: dict[str, np.ndarray], name: str) -> np.ndarray:
    if name not in texts:
        raise missing_field(name)
    try:
        return np.where(texts[name] == "", "nan", texts[name]).astype(float)
    except ValueError:
        raise damaged(name) from None


def _tree(header: Header, texts: dict[str, np.ndarray], progress: Progress) -> StoredTree:
    return read_tree(header, {name: _numbers(texts, name) for name in TREE_FIELDS})


def _periods_us(header: Header, texts: dict[str, np.ndarray], progress: Progress) -> np.ndarray:
    clock, columns = clock_of(header), []
    for name in kind_of(header).period or ():
        if name not in texts:
            raise missing_field(name)
        if clock.numeric:
            time_us = _numbers(texts, name) * (clock.unit_s * SECOND_US)
            time_us = np.where(abs(time_us) < 2**62, time_us.round(), NO_TIME).astype(np.int64)
        else:
            times = Times(name)
            times.add(texts[name])
            time_us = times.finish()
        if np.any(time_us == NO_TIME):
            raise damaged(name)
        columns.append(time_us)
    return np.array(columns)


def _signed(header: Header, texts: dict[str, np.ndarray], progress: Progress) -> Signed:
    if SIGNATURE_FIELD not in texts:
        raise missing_field(SIGNATURE_FIELD)

    def stored() -> Iterator[str]:
        for row, text in enumerate(texts[SIGNATURE_FIELD]):
            if row % 64 == 0:
                progress(0.7 + 0.3 * row / len(texts[SIGNATURE_FIELD]))
            yield text

    cells, method = read_method(header)
    return Signed(method, *read_signatures(stored(), cells, method.metric, method.roles))
