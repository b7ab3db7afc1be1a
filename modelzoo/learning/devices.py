"""Choose where to train."""

import re

import torch

from analysis.errors import InputError


def choose_device(name: str | None) -> torch.device:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name is None:
        return torch.device("cuda" if gpus else "cpu")
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name.lower()):
        raise InputError(f"There is no device {name!r}. Choose cpu, cuda or cuda:N.")
    device = torch.device(name.lower())
    if device.type == "cuda" and (device.index or 0) >= gpus:
        raise InputError(f"There is no device {name!r}: PyTorch finds {gpus} CUDA GPUs here.")
    return device
