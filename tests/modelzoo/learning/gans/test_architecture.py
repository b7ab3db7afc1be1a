import pytest

from analysis.errors import InputError
from modelzoo.learning.gans.architecture import Architecture


@pytest.mark.parametrize("name", ["3-GAN rel.", "3-gan rel", "3gan-rel", " 3 - GAN  REL. "])
def test_case_dots_and_spaces_are_optional(name):
    assert str(Architecture.parse(name)) == "3-GAN rel."


@pytest.mark.parametrize(
    "name", ["", "3-GAN", "GAN rel.", "0-GAN ind.", "-3-GAN ind.", "1.2-GAN ind.", "1 2-GAN ind."]
)
def test_anything_else_is_refused(name):
    with pytest.raises(InputError, match="There is no model"):
        Architecture.parse(name)
