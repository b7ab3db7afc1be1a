"""A whole study in one zip file, which another installation can import."""
