"""Networks that turn images into the features that FID and its kin compare."""
