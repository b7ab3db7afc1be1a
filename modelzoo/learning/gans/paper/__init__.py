"""The `paper` recipe: van Steenkiste et al., appendix B, to the letter."""
