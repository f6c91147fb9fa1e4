import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.teaching.notation.markup import as_html, inline

NBSP = "\N{NO-BREAK SPACE}"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("$w_1 x^2$", f"<i>w</i><sub>1</sub>{NBSP}<i>x</i><sup>2</sup>"),
        (r"$\delta_{12}$", "δ<sub>12</sub>"),
        (r"$\hat{y}-y$", "<i>ŷ</i>−<i>y</i>"),
        (r"$\frac{1}{\sqrt{2}}$", "(1/√(2))"),
        (r"$\frac{1}{2}x$", "½<i>x</i>"),
        (r"$\frac{3}{2x}$", "(3/(2<i>x</i>))"),
        ("$2^{-3^2}$", "2<sup>−3^(2)</sup>"),
        (r"$\left(1\right)\odd$", r"(1)\odd"),
        ("$tanh(a<b)$", "tanh(<i>a</i>&lt;<i>b</i>)"),
        ("It costs $5, or $10 with **two**.", "It costs $5, or $10 with <b>two</b>."),
        ("5$ or 10$", "5$ or 10$"),
    ],
)
def test_formulas_are_set_and_prices_stay_text(text, html):
    assert inline(text) == html


def test_a_formula_alone_is_centred():
    assert as_html("So:\n\n$x$") == '<p>So:</p><p align="center"><big><i>x</i></big></p>'


@given(st.lists(st.sampled_from([*'$${}_^<>&"\n a', "**", r"\frac", "<img src=x>", "\\"])))
def test_no_text_makes_a_tag_of_its_own(pieces):
    html = as_html("".join(pieces))
    assert not set("<>") & set(re.sub(r'</?(p|b|i|big|br|sub|sup)( align="center")?>', "", html))
