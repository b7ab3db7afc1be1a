"""Instance segmentation, learned from a k-GAN's layers or from ground truth."""
