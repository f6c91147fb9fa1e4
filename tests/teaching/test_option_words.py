"""The words that a report has for a layer's options, if its kind gives none of its own."""

from dataclasses import replace

from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.explainer import LayerExplainer
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import run_of


def default_words(name, **given):
    """Return the base class's words for the first layer of a network, with these options."""
    spec = replace(run_of(EVERY_KIND[name]).compiled.architecture.specs[0], **given)
    return LayerExplainer.report_words(EXPLAINERS[spec.kind], spec, given)


def test_an_option_has_its_menus_title_and_the_text_of_its_choice():
    assert default_words("summary", take="mean") == ["it takes the mean of the positions"]


def test_a_switch_is_named_only_if_it_is_on():
    assert default_words("attention", causal=False, scaled=True) == ["heads 2", "scale the scores"]


def test_a_start_option_is_named_only_if_the_file_gives_it():
    assert default_words("lstm") == []
    assert default_words("lstm", forget_bias=2.5) == ["forget gates start at 2.5"]
