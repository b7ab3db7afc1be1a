"""The report: a finding, figures, tables and methods, from `Results`."""
