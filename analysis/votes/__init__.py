"""From a table of answers to verdicts and statistics."""
