"""A result layer as arrays. Its features are called rows, and are in the order of their ids."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from qgis.core import QgsVectorLayer

from ...core.errors import InputError
from ...core.fixes.columns import objects
from ...core.language import tr
from ...core.progress import Progress, portion
from ...core.sesi.comparison import SignatureComparison
from ...core.sesi.mosaic import SINGLE, Mosaic
from ...processing.results.clusters import TREE_FIELDS, StoredTree, read_tree
from ...processing.results.header import HEADER_FIELD, Header, damaged
from ...processing.results.kinds import kind_of
from ...processing.results.signature_text import SIGNATURE_FIELD, PairIds, read_signatures
from ...processing.results.signatures import Method, read_method
from ...processing.results.trajectories import NUMBER_FIELD
from .snapshot import Snapshot

_OBJECT_FIELDS = "id_k", "id_l", "id", "id_a"
_NAME_FIELDS = *_OBJECT_FIELDS, "scene", "part", "part_a", "sig_id", "encounter", NUMBER_FIELD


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
    """The fields that name a row, as far as the layer has them; empty text for NULL."""
    tree: StoredTree | None = None
    signed: Signed | None = None
    problems: dict[str, str] = field(default_factory=dict)
    """Why `tree` or `signed` is missing, by that name."""

    def __len__(self) -> int:
        return len(self.fids)

    @property
    def views(self) -> tuple[str, ...]:
        return kind_of(self.header).views

    def rows_of(self, fids: Collection[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.fids, np.fromiter(fids, np.int64, len(fids))))

    def text(self, name: str, row: int) -> str:
        return self.texts[name][row] if name in self.texts else ""

    def tag(self, row: int) -> str:
        """The shortest name."""
        if number := self.text("sig_id", row) or self.text("encounter", row):
            return f"#{number}"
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
        if self.signed and self.signed.pair_ids:
            for scene in {scene for scene, _ in wanted}:
                pairs = [any((scene, i) in wanted for i in ids) for ids in self.signed.pair_ids]
                having = self.signed.comparison.presence @ np.array(pairs, float) > 0
                involved |= having & (objects(scenes) == scene)
        return np.flatnonzero(involved)


def is_result(layer: Any) -> bool:
    return isinstance(layer, QgsVectorLayer) and layer.fields().lookupField(HEADER_FIELD) >= 0


def missing_field(name: str) -> InputError:
    return InputError("This needs the field {field}, which the layer no longer has.", field=name)


def read_result(snapshot: Snapshot, progress: Progress) -> Result:
    """A part that cannot be read is left out, so that the other views still work."""
    names = [HEADER_FIELD, *_NAME_FIELDS, *TREE_FIELDS, SIGNATURE_FIELD]
    fids, texts = snapshot.columns(names, portion(progress, 0, 0.7))
    if HEADER_FIELD not in texts:
        raise missing_field(HEADER_FIELD)
    headers = set(texts[HEADER_FIELD]) - {""}
    if not headers:
        raise InputError(
            "No feature of the result is left. Clear the layer's filter, if it has one."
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
    for part, view, read in ("tree", "clusters", _tree), ("signed", "signature", _signed):
        try:
            parts[part] = read(header, texts, progress) if view in views else None
        except InputError as error:
            problems[part] = str(error)
    kept = {name: texts[name] for name in _NAME_FIELDS if name in texts}
    return Result(header, fids[order], kept, problems=problems, **parts)


def _tree(header: Header, texts: dict[str, np.ndarray], progress: Progress) -> StoredTree:
    numbers = {}
    for name in TREE_FIELDS:
        if name not in texts:
            raise missing_field(name)
        try:
            numbers[name] = np.where(texts[name] == "", "nan", texts[name]).astype(float)
        except ValueError:
            raise damaged(name) from None
    return read_tree(header, numbers)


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
