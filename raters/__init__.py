"""Studies, who sees what, and the answers."""
