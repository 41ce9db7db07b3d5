"""Finds scenes in a folder and opens each, whatever its product family, as a `Scene`."""
