"""The panel: results as plots, linked to the map."""
