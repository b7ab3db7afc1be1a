"""The whole of the k-GAN paper, up to the point where people have to answer."""
