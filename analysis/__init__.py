"""Arrays and DataFrames in, numbers out. Nothing here knows of Django."""
