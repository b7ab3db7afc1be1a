import gzip
import hashlib

import numpy as np
import pytest

from analysis.errors import InputError
from modelzoo.learning.scenes import mnist
from tests.support.servers import serving_files
from tests.support.sources import idx_images, write_mnist


def test_the_real_test_file_alone_is_split_with_no_digit_in_both_parts(real_images):
    digits = mnist.read_mnist(real_images / "mnist")
    assert (len(digits.train), len(digits.holdout)) == (9000, 1000)
    assert not {d.tobytes() for d in digits.train} & {d.tobytes() for d in digits.holdout}


def test_unpacked_files_in_torchvisions_layout_read_alike(tmp_path, digits):
    raw = tmp_path / "MNIST/raw"
    raw.mkdir(parents=True)
    (raw / "train-images.idx3-ubyte").write_bytes(idx_images(digits.train))
    (raw / "T10K-images-idx3-ubyte").write_bytes(idx_images(digits.holdout))
    read = mnist.read_mnist(tmp_path)
    assert np.array_equal(read.train, digits.train)
    assert np.array_equal(read.holdout, digits.holdout)


@pytest.mark.parametrize(
    "spoil", [lambda b: gzip.compress(b)[:-99], lambda b: gzip.compress(b[:-1]), lambda b: b]
)
def test_a_damaged_file_is_named(tmp_path, digits, spoil):
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(spoil(idx_images(digits.holdout)))
    with pytest.raises(InputError, match=r"t10k-images-idx3-ubyte\.gz is damaged"):
        mnist.read_mnist(tmp_path)


def test_a_download_is_used_only_if_its_checksum_is_right(tmp_path, digits, monkeypatch):
    served = write_mnist(tmp_path / "served", digits)
    with serving_files(served) as url:
        with pytest.raises(InputError, match="could not be downloaded"):
            mnist.download_mnist(tmp_path / "cache", url)
        assert not list(tmp_path.glob("cache/*"))

        checksums = {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in served.iterdir()}
        monkeypatch.setattr(mnist, "CHECKSUMS", checksums)
        assert np.array_equal(mnist.download_mnist(tmp_path / "cache", url).train, digits.train)
