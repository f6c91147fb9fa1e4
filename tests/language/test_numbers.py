from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.language import (
    InputError,
    read_number,
    read_whole,
    show,
    show_full,
    show_percent,
    translation,
)


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        ("0.5", 0.5),
        ("1/2", 0.5),
        (" ,5 ", 0.5),
        ("−2", -2),
        ("1e-3", 0.001),
        ("-1 / 3", -1 / 3),
        ("0,1/0,3", 1 / 3),
        ("1,5E2", 150),
    ],
)
def test_a_number_reads_the_same_in_both_languages(language, text, value):
    translation.use(language)
    assert read_number(text) == value


@pytest.mark.parametrize(
    "text",
    ["", "abc", "1,2,3", "1.000,5", "1/0", "nan", "inf", "1e999", "0..5", "1 2", "--1", "1_0"],
)
def test_a_mistyped_number_is_refused(text):
    with pytest.raises(InputError, match="not a number"):
        read_number(text)


@pytest.mark.parametrize("text", ["2000", "2.000", "2,000", "2 000", "2\u00a0000", "2e3"])
def test_a_count_may_have_marks_between_its_thousands(text):
    assert read_whole(text) == 2000


@pytest.mark.parametrize("text", ["1.000,000", "1,000.000", "1 000,500"])
def test_decimals_after_the_thousands_do_not_make_a_million(text):
    with pytest.raises(InputError, match="not a whole number"):
        read_whole(text)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.1 + 0.2, "0.3"),
        (-0.0, "0"),
        (0.1 + 0.2 - 0.3, "0"),
        (-1.5, "−1.5"),
        (0.00125, "0.0013"),
        (-0.00125, "−0.0013"),
        (3.2e-7, "3.2e−7"),
        (-(2.0**511), "−6.704e153"),
        (Fraction(1, 10**20), "1e−20"),
        (100, "100"),
    ],
)
def test_numbers_read_like_a_textbooks(value, text):
    assert show(value) == text
    translation.use("it")
    assert show(value) == text.replace(".", ",")


def test_only_everything_is_a_hundred_per_cent():
    assert [show_percent(share) for share in (0, 1e-6, 0.5, 0.99999, 1)] == [
        "0%",
        "0.1%",
        "50%",
        "99.9%",
        "100%",
    ]


@given(st.floats(-1e300, 1e300), st.sampled_from(["en", "it"]), st.integers(1, 10))
def test_what_is_shown_reads_back_as_nearly_the_same(value, language, digits):
    translation.use(language)
    assert read_number(show_full(value)) == pytest.approx(value, rel=1e-14, abs=1e-320)
    assert read_number(show(value, digits)) == pytest.approx(
        value, rel=1e-3, abs=0.51 * 10**-digits
    )


PIECES = [*"00123456789..,,/eE+-−– x_%²٣½\u00a0\n\0", "000", "e308", "e-330", "9" * 60, "inf"]


@pytest.mark.parametrize("language", ["en", "it"])
def test_any_text_gives_a_finite_number_or_a_clear_error(fuzz, language):
    translation.use(language)
    for chance in fuzz:
        text = "".join(chance.choices(PIECES, k=chance.randrange(9)))
        for read in (read_number, read_whole):
            try:
                number = read(text)
            except InputError as error:
                assert text[:40] in str(error)  # noqa: PT017
            else:
                assert read_number(show(number)) == pytest.approx(number, rel=1e-3, abs=1e-4)
