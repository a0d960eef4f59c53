"""Stacking as a sequential problem (thesis 5.8.2): look again, place, or stop."""
