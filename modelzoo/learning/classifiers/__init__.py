"""Compositional CNNs: probe any network, and teach one."""
