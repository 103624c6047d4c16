"""Life cycle: hands the provider, the dock and the menu to QGIS."""
