"""Weights for torch-fidelity's Inception that need no download. They cost what real ones do."""

from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch_fidelity import feature_extractor_inceptionv3 as source


def untrained_inception_weights() -> dict[str, Tensor]:
    with (
        patch.object(source, "load_state_dict_from_url"),
        patch.object(source.FeatureExtractorInceptionV3, "load_state_dict"),
    ):
        network = source.FeatureExtractorInceptionV3("untrained", ["2048"])
    torch.manual_seed(0)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        elif isinstance(layer, nn.BatchNorm2d):
            nn.init.normal_(layer.bias, std=0.05)
    return dict(network.state_dict())
