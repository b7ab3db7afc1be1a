"""From a table of answers to verdicts and statistics. See docs/statistics.md.

>>> from analysis.votes.results import analyse
>>> analyse(answers).summary  # doctest: +SKIP
"""
