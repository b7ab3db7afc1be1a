"""Figures, drawn with matplotlib. Each function takes tables and returns a `Figure`."""
