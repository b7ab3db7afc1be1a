"""Tensors as safetensors, which hold no code."""

from collections.abc import Mapping

from safetensors.torch import save
from torch import Tensor


def tensor_bytes(tensors: Mapping[str, Tensor]) -> bytes:
    return save({key: value.cpu().contiguous() for key, value in tensors.items()})
