"""Qt 6 has only scoped enums: `Qt.AlignmentFlag.AlignLeft`, never `Qt.AlignLeft`."""

import ast
import enum

from movesig.test.support.data import ROOT


def is_enum(kind):
    return isinstance(kind, enum.EnumMeta) or type(kind).__name__ == "enumtype"


def resolved(node, imported):
    if isinstance(node, ast.Attribute):
        return getattr(resolved(node.value, imported), node.attr, None)
    return imported.get(getattr(node, "id", None))


def unscoped(source):
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.asname or alias.name: getattr(
            __import__(node.module, fromlist=[alias.name]), alias.name
        )
        for node in nodes
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("qgis.")
        for alias in node.names
    }
    return [
        ast.unparse(node)
        for node in nodes
        if isinstance(node, ast.Attribute)
        and is_enum(type(resolved(node, imported)))
        and not is_enum(resolved(node.value, imported))
    ]


def test_the_check_tells_the_two_apart(qgis):
    source = """
from qgis.core import QgsWkbTypes
from qgis.PyQt.QtCore import Qt
Qt.AlignLeft, Qt.AlignmentFlag.AlignLeft, QgsWkbTypes.Point, QgsWkbTypes.Type.Point
"""
    assert unscoped(source) == ["Qt.AlignLeft", "QgsWkbTypes.Point"]


def test_every_enum_is_scoped(qgis):
    paths = [
        path for name in ("processing", "ui", "plugin") for path in (ROOT / name).rglob("*.py")
    ]
    found = {path.name: unscoped(path.read_text(encoding="utf-8")) for path in paths}
    assert {name: enums for name, enums in found.items() if enums} == {}
