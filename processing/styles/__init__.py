"""General renderers, field aliases and time settings, from which result kinds make their look."""
