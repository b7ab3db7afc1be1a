"""A model that judges Multi-MNIST scenes. It learns from real ones, and no GAN learns from it."""
