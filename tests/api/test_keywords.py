"""Keywords and flags make the same options."""

from argparse import ArgumentParser

import pytest

from neurosim.api.keywords import options_from
from neurosim.api.options import OpenOptions, PhotoOptions, TextOptions
from neurosim.cli import flags
from neurosim.data.choices import ImportChoices


@pytest.mark.parametrize(
    ("keywords", "typed", "expected"),
    [
        ({"rate": None}, "", OpenOptions()),
        (
            {"hidden": (8, 4), "warm_up": 2, "flip": True, "title": "Mine"},
            "--hidden 8-4 --warm-up 2 --flip on --title Mine",
            OpenOptions(settings={"hidden": "8-4", "warm-up": "2", "flip": "on"}, title="Mine"),
        ),
        (
            {"target": ["a", "b"], "kind": {"c": "category"}, "past": 3},
            "--target a --target b --kind c=category --past 3",
            OpenOptions(
                settings={"past": "3"},
                choices=ImportChoices(targets=("a", "b"), kinds={"c": "category"}, past=3),
            ),
        ),
        (
            {"text": "words", "list": False},
            "--text words --list no",
            OpenOptions(text=TextOptions(tokens="words", is_list=False)),
        ),
        (
            {"pixels": 16, "colour": True, "classes_like": "cat"},
            "--pixels 16 --colour yes --classes-like cat",
            OpenOptions(photos=PhotoOptions(pixels="16", is_colour=True, classes_like="cat")),
        ),
    ],
)
def test_keywords_and_flags_make_the_same_options(keywords, typed, expected):
    parser = ArgumentParser(allow_abbrev=False)
    flags.declare_file(parser)
    assert flags.open_options(parser.parse_args(["data.csv", *typed.split()])) == expected
    assert options_from(keywords) == expected
