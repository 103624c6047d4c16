"""The Qualitative Trajectory Calculus: how two objects move relative to each other."""
