"""The methods on arrays. Nothing here knows QGIS or Qt."""
