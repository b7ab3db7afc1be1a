"""Datasets, training runs, checkpoints and pools."""
