"""Settings, the command line and the researcher's shell."""
