"""Stands in for the module of this name in QGIS 4, which passes PyQt6 on."""

import importlib
import sys

__path__ = []
for name in "QtCore", "QtGui", "QtSvg", "QtTest", "QtWidgets":
    sys.modules[f"{__name__}.{name}"] = importlib.import_module(f"PyQt6.{name}")
