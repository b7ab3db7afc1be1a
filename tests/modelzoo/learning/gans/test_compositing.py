import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modelzoo.learning.gans.compositing import composite, place


def test_the_nearer_layer_covers_the_other_by_its_alpha():
    red_and_blue = torch.tensor([[[1.0, 0, 0], [0, 0, 1]]])
    alphas = torch.tensor([0.5, 0.8]).view(1, 2, 1, 1)
    red_in_front = composite(red_and_blue, alphas, torch.tensor([[0.0, 1]]))
    blue_in_front = composite(red_and_blue, alphas, torch.tensor([[1.0, 0]]))
    assert red_in_front.flatten().tolist() == pytest.approx([0.5, 0, 0.4])
    assert blue_in_front.flatten().tolist() == pytest.approx([0.1, 0, 0.8])


@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5))
def test_a_patch_keeps_its_ink_and_lands_on_its_centre(row, column):
    canvas = place(torch.ones(4, 4), torch.tensor([row, column]), 8)
    middles = (torch.arange(8) + 0.5) / 4 - 1
    assert canvas.sum().item() == pytest.approx(16, abs=1e-4)
    assert (canvas.sum(1) @ middles / 16).item() == pytest.approx(row, abs=1e-5)
    assert (canvas.sum(0) @ middles / 16).item() == pytest.approx(column, abs=1e-5)
