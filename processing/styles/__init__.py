"""How results look when QGIS loads them."""

from .on_load import style_on_load, style_result

__all__ = ["style_on_load", "style_result"]
