"""Plot widgets. They know Qt and pyqtgraph but not QGIS, and report clicks as signals."""
