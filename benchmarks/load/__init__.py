"""Simulated raters against real servers on loopback."""
