"""What can be done with studies: one topic a file."""
