import pytest

from analysis.errors import InputError
from raters.domain.study_files import read_study_file

CLEAN = 'name = "s"\nkind = "comparison"\npools = ["a", "b"]\nitems_per_rater = 5\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return read_study_file(tmp_path / "study.toml")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("kind", "Kind").replace("comparison", " Comparison ").replace('"a"', '"A"'),
        CLEAN.replace("items_per_rater", "items-per-rater"),
    ],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(read, text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("pools", "pols"), "no key 'pols'. Did you mean 'pools'"),
        (CLEAN.replace('name = "s"', ""), "'name' is missing"),
        (CLEAN.replace('"s"', "s"), "not valid TOML.*line 1"),
        (CLEAN.replace(', "b"', ""), "two or more 'pools'"),
        (CLEAN.replace('"b"', '"A"'), "names 'a' more than once"),
        (CLEAN.replace("5", "0"), "'items_per_rater' cannot be 0"),
        (CLEAN.replace("5", "true"), "'items_per_rater' cannot be True"),
        (CLEAN.replace("comparison", "questionnaire"), "needs 'questions'"),
        (CLEAN + 'baseline = "c"', "'c', is not among the 'pools'"),
        (CLEAN + 'Name = "t"', "one key twice"),
        (CLEAN + "title = " + "[" * 5000, "not valid TOML"),
        (CLEAN + "#" * 1_000_000, "too large"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_is_told_why(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(CLEAN, "utf-16")
