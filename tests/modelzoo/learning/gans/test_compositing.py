import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modelzoo.learning.gans.compositing import add_up, lay_over, place, thresholded_alphas

RED_AND_BLUE = torch.tensor([[1.0, 0, 0], [0, 0, 1]]).view(1, 2, 3, 1, 1)
ALPHAS = torch.tensor([0.5, 0.8]).view(1, 2, 1, 1, 1)
GREEN = torch.tensor([0.0, 1, 0]).view(1, 3, 1, 1)


def pixel(scenes):
    return pytest.approx(scenes.images.flatten().tolist())


def test_equation_2_is_a_clipped_sum():
    objects = torch.tensor([[0.2, 0.7, 0], [0.3, 0.6, 0]]).view(1, 2, 3, 1, 1)
    assert pixel(add_up(objects)) == [0.5, 1, 0]


def test_equation_6_by_hand():
    assert pixel(lay_over(RED_AND_BLUE, ALPHAS, GREEN)) == [0.5, 0.5 * 0.2, 0.5 * 0.8]
    assert pixel(lay_over(RED_AND_BLUE, ALPHAS)) == [0.5, 0, 0.4]


def test_the_object_of_least_depth_is_in_front():
    assert pixel(lay_over(RED_AND_BLUE, ALPHAS, depths=torch.tensor([[1.0, 0]]))) == [0.1, 0, 0.8]


def test_any_channel_above_a_tenth_is_opaque():
    objects = torch.tensor([[0.09, 0.09, 0.09], [0, 0.11, 0]]).view(1, 2, 3, 1, 1)
    assert thresholded_alphas(objects).flatten().tolist() == [0, 1]


def test_summed_layers_give_their_object_back_over_black():
    objects = torch.rand(2, 3, 3, 4, 4, generator=torch.Generator().manual_seed(0))
    layers = add_up(objects).layers()
    assert torch.allclose(layers[:, :, :3] * layers[:, :, 3:], objects)


@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5))
def test_a_patch_keeps_its_ink_and_lands_on_its_centre(row, column):
    canvas = place(torch.ones(4, 4), torch.tensor([row, column]), 8)
    middles = (torch.arange(8) + 0.5) / 4 - 1
    assert canvas.sum().item() == pytest.approx(16, abs=1e-4)
    assert (canvas.sum(1) @ middles / 16).item() == pytest.approx(row, abs=1e-5)
    assert (canvas.sum(0) @ middles / 16).item() == pytest.approx(column, abs=1e-5)
