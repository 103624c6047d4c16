"""Sequence signatures (SESI): what a run of QTC episodes looks like, and how two compare."""
