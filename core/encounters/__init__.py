"""Encounters as events: when two objects were closest, how they met, and who gives way."""
