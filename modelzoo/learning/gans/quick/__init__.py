"""The `quick` recipe: our own networks, which learn on a laptop. They are not the paper's."""
