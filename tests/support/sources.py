"""Small files in the official formats of the public image sets."""

import gzip
import struct


def idx(array):
    header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
    return header + array.tobytes()


def write_mnist(folder, digits):
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in (("train", digits.train), ("t10k", digits.holdout)):
        (folder / f"{name}-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(part.images), 1))
        (folder / f"{name}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(part.labels), 1))
    return folder


def prepare_small_dataset(installation, digits):
    mnist = write_mnist(installation.folder / "mnist", digits)
    options = "--size 16 --count 200 --as scenes"
    installation.run("prepare_dataset", "rgb-occluded", "--mnist", mnist, *options.split())
