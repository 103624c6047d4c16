"""The dock: results as plots, linked to the map."""
