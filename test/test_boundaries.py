"""Imports point inward, and loading the plugin needs none of its packages."""

import ast
import re
import subprocess
import sys

import pytest

from movesig.processing.setting_names import parameter_name
from movesig.test.support.data import ROOT

LAYERS = ["core", "processing", "ui", "plugin"]
SIBLINGS = {
    "core": [
        "fixes",
        "pairs",
        "clustering",
        "qtc",
        "encounters",
        "groups",
        "association",
        "sesi",
        "similarity",
        "fuzzy",
    ],
    "processing": [
        *("reading", "writing", "styles", "results", "reports", "parameters", "algorithms"),
    ],
    "ui": ["plots", "model", "canvas", "views"],
}


def imports(path):
    """Absolute names, with the plugin's own starting at `movesig`."""
    package = ("movesig", *path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not (node.module or "").startswith("movesig"), (
                f"{path} needs a fixed folder name"
            )
            base = package[: len(package) - node.level + 1] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_inward(layer):
    outer = [f"movesig.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]]
    banned = [*outer, "PyQt5", "PyQt6", "numba", "multiprocessing", "pickle"]
    if layer in ("core", "processing"):
        banned += ["qgis.gui", "qgis.utils", "qgis.PyQt.QtWidgets", "pyqtgraph"]
    if layer == "core":
        banned += ["qgis", "osgeo"]
    found = {(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)}
    assert found
    assert {(file, name) for file, name in found if name.startswith(tuple(banned))} == set()


@pytest.mark.parametrize("layer", SIBLINGS)
def test_a_folder_imports_only_the_siblings_before_it(layer):
    order = SIBLINGS[layer]
    assert {path.parent.name for path in (ROOT / layer).glob("*/__init__.py")} == set(order)
    for place, folder in enumerate(order):
        later = tuple(f"movesig.{layer}.{name}." for name in order[place + 1 :])
        paths = (ROOT / layer / folder).rglob("*.py")
        assert [
            (p.name, name) for p in paths for name in imports(p) if name.startswith(later)
        ] == []


def test_the_cores_messages_name_no_parameter(qgis):
    from qgis.core import QgsApplication

    algorithms = QgsApplication.processingRegistry().providerById("movesig").algorithms()
    names = {parameter.name() for each in algorithms for parameter in each.parameterDefinitions()}
    texts = [
        node.value
        for path in (ROOT / "core").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        for node in call.args
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert {word for text in texts for word in re.findall(r"\w+", text)} & names <= {"CRS"}
    settings = {name for text in texts for name in re.findall(r"`([a-z_]+)`", text)}
    assert settings
    assert {name for name in settings if parameter_name(name) not in names} == set()


def test_headless_loading_imports_no_optional_package():
    script = (
        "import qgis.core; before = set(sys.modules); "
        "from movesig.test.support.headless import start; start(); "
        "print(*set(sys.modules) - before)"
    )
    paths = [path for path in sys.path if path not in ("", str(ROOT))]
    command = [sys.executable, "-c", f"import sys; sys.path[:] = {paths!r}; {script}"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "movesig.processing.algorithms.cdtw" in loaded
    late = {
        "scipy",
        "shapely",
        "skfuzzy",
        "pyqtgraph",
        "plotly",
        "distributed",
        "pandas",
        "movesig.ui",
    }
    assert late.isdisjoint(loaded)
