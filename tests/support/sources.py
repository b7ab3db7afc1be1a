"""Small files in the official formats of the public image sets."""

import gzip
import struct


def idx_images(digits):
    return struct.pack(">4I", 2051, len(digits), 28, 28) + digits.tobytes()


def write_mnist(folder, digits):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx_images(digits.train), 1))
    (folder / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx_images(digits.holdout), 1))
    return folder
