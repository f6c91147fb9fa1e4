"""The file's keys for a layer are put together from the options that the kinds declare."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import pytest

from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.options import Option
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.project.schema.layer_options import merged_option_types
from neurosim.project.schema.network import LayerConfig, check_option_names


@dataclass(frozen=True)
class TrialSpec(LayerSpec):
    take: Option[Literal["least"]] = "least"
    heads: Option[Annotated[float, msgspec.Meta(gt=0)]] = 1.0
    no_option: int = 0


def test_only_the_fields_marked_as_options_are_keys():
    assert list(TrialSpec.option_types()) == ["take", "heads"]


def test_kinds_that_share_a_key_pool_their_words():
    take = merged_option_types([PoolingSpec, TrialSpec])["take"]
    for word in ("max", "mean", "least", None):
        assert msgspec.convert(word, take) == word
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert("last", take)


def test_kinds_cannot_give_one_key_two_types():
    with pytest.raises(TypeError, match=r"TrialSpec.*heads"):
        merged_option_types([AttentionSpec, TrialSpec])


def test_an_option_cannot_take_the_name_of_a_key_that_all_layers_have():
    @dataclass(frozen=True)
    class ClashingSpec(LayerSpec):
        dropout: Option[float] = 0.5

    with pytest.raises(TypeError, match=r"ClashingSpec.*dropout"):
        check_option_names([ClashingSpec])


def test_options_are_written_after_the_other_keys_and_only_if_given():
    layer = LayerConfig(units=4, kind="attention").with_options(causal=False, heads=2)
    assert msgspec.json.encode(layer) == b'{"units":4,"kind":"attention","heads":2,"causal":false}'
