"""Trees and their cuts, for signatures and for trajectories."""
