"""The k-GAN, its baseline and their training."""
