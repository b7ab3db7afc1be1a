"""What can be done with datasets, runs and pools: one topic a file."""
