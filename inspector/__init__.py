"""Erosion Inspector: an erosion control log, and the deadlines that follow from it."""
