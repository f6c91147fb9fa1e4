import math
from contextlib import suppress

import numpy as np
import pytest

from neurosim.data.datasets.generators import GENERATORS, generate
from neurosim.data.formulas import parse
from neurosim.data.options import Recipe
from neurosim.language import InputError, translation

ROW = {"x": 3, "x1": 2, "x2": 5, "x10": 7, "petal length": 1.5, "area (m²)": 4, "2019": 9}
TRUTH = {"a": np.array([0, 0, 1, 1]), "b": np.array([0, 1, 0, 1])}


def value(text):
    return parse(text, ROW).evaluate({name: np.array([v]) for name, v in ROW.items()})[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x1*x2", 10),
        ("x₁·x₂", 10),
        ("x1x2", 10),
        ("X1 + x10", 9),
        ("2x-1", 5),
        ("y = 2x − 1", 5),
        ("f(x) = 0,5x", 1.5),
        ("x^2", 9),
        ("x**2", 9),
        ("-x²", -9),
        ("2x₁²x₂", 40),
        ("x⁻¹", 1 / 3),
        ("2^-1", 0.5),
        ("2^3^2", 512),
        ("8/4/2 - 1 - 1", -1),
        ("1/2x", 1.5),
        ("(x+1)(x-1)", 8),
        ("sin x", math.sin(3)),
        ("sen(x)^2", math.sin(3) ** 2),
        ("sin x^2", math.sin(9)),
        ("sin²x + cos²x", 1),
        ("sin 2x + 1", math.sin(6) + 1),
        ("2 sin x cos x", math.sin(6)),
        ("2pi + πx", 5 * math.pi),
        ("xe^x", 3 * math.exp(3)),
        ("1e-2", 0.01),
        ("|x1 - x2| + √4", 5),
        ("max(0,1-x)", 0),
        ("min(1,2)+max(x-3,1.5)", 2.5),
        ("max(0,min(2,5*x))", 2),
        ("max(0,5; 0,25)", 0.5),
        ("max(0,x) + min(1,5; x)", 4.5),
        ("2 Petal Length", 3),
        ('area (m²) + "2019" + 2019', 2032),
        ("x2 > 2x1 - 1", 1),
        ("4 < x < 5", 0),
        ("1 < x <= 3 < x2", 1),
        ("0.1 + 0.2 = 0.3", 1),
        ("x > 1 e x < 2", 0),
    ],
)
def test_formulas_mean_what_they_do_on_paper(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spellings", "table"),
    [
        (("a and b", "a e b", "A AND B", "a ∧ b", "a && b", "ab"), [0, 0, 0, 1]),
        (("a or b", "a o b", "a ∨ b", "a | b"), [0, 1, 1, 1]),
        (("a xor b", "a ⊕ b", "a e non b o non a e b", "a != b"), [0, 1, 1, 0]),
        (("a nand b", "not (a and b)", "¬a ∨ ¬b"), [1, 1, 1, 0]),
        (("a nor b", "!a & !b"), [1, 0, 0, 0]),
        (("a -> b",), [1, 1, 0, 1]),
        (("vero",), [1, 1, 1, 1]),
    ],
)
def test_boolean_expressions_give_their_truth_tables(spellings, table):
    for text in spellings:
        assert parse(text, TRUTH).evaluate(TRUTH).tolist() == table, text


def test_a_formula_lists_the_columns_it_uses():
    assert parse("x₂ + sin X1 · x2", ROW).names == ("x2", "x1")


def test_what_is_undefined_or_missing_is_nan_without_a_warning():
    x = {"x": np.array([-1, 0, np.nan, 1])}
    np.testing.assert_equal(parse("ln x", x).evaluate(x), [np.nan, np.nan, np.nan, 0])
    np.testing.assert_equal(parse("x > 0", x).evaluate(x), [0, 0, np.nan, 1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not finished"),
        ("x +", "not finished"),
        ("(x + 1", r"closing “\)”"),
        ("x + 1)", r"“\)” is out of place"),
        ("2 3", "“3” is out of place"),
        ("x3", "“x3” is not a column"),
        ("2 xylophone", "“xylophone” is not a column"),
        ("max(1.2)", "two values"),
        ("max(1,2*3,4)", "two values"),
        ("__import__('os')", "not a column"),
        ("(" * 200 + "x" + ")" * 200, "too deeply"),
        ("x+" * 600 + "x", "at most"),
    ],
)
def test_a_faulty_formula_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, ROW)


TYPED = [name for name, generator in GENERATORS.items() if generator.formula]
PIECES = [
    *'xxx12  ()()[]|^²⁻-+*/<=,;."eπ√¬İſ٣½_\n',
    *("x1", "petal length", '"2019"', "sin", "ln", "round", "max(", "not ", " e ", " mod ", "->"),
    *("y =", "f(x)=", "0", "0,5", "9e999", "(" * 30, "x<" * 30),
]


def test_any_text_gives_a_value_or_a_message(fuzz):
    values = []
    for chance in fuzz:
        translation.use(chance.choice(("en", "it")))
        pieces = list(chance.choice(("", "2x - 1", "max(0; x) < sin²x1", "|x| e not (x2 > 1)")))
        for piece in chance.choices(PIECES, k=chance.choice((1, 1, 2, 3, 6, 40))):
            pieces.insert(chance.randint(0, len(pieces)), piece)
        text = "".join(pieces)
        with suppress(InputError):
            values.append(value(text))
        with suppress(InputError):
            generate(Recipe(chance.choice(TYPED), count=8, formula=text))
    assert values
    assert not np.isinf(values).any()
