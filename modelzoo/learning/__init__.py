"""Scenes, networks and training. Nothing here knows of Django."""
