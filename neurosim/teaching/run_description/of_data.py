"""How a run's data was made, split and prepared."""

from neurosim.data.columns import textbook_name
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.split import UNUSED
from neurosim.language import show_count, show_full, tr, tr_noop
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.teaching.notation.conventions import joined
from neurosim.teaching.run_description.kinds import describer, sentences
from neurosim.teaching.run_description.setting import (
    OFF,
    DescribedSetting,
    RunSegment,
    listed,
    setting_line,
)
from neurosim.teaching.vocabulary import SET_NAMES


def _source(segment: RunSegment) -> str:
    data = segment.data
    if data.recipe:
        generator = GENERATORS.get(data.recipe.name)
        name = tr(generator.title) if generator else data.recipe.name
        return f"{name}: {data.recipe.formula}" if data.recipe.formula else name
    if data.source:
        return tr(DATA_SETS[data.source].title) if data.source in DATA_SETS else data.source
    return tr("the user's own photos") if data.photos else OFF


def _is_generated_at_random(segment: RunSegment) -> object:
    """Return whether the examples were made at random, unlike those of a truth table."""
    return SETTINGS["data_seed"].applies(segment.project)


def _targets(segment: RunSegment) -> str:
    if segment.data.autoencode:
        return tr("the inputs themselves")
    return listed([target.name for target in segment.compiled.targets])


def _examples(segment: RunSegment) -> str:
    counts = segment.compiled.examples.counts[:UNUSED]
    sets = (f"{tr(name)}: {show_count(n)}" for name, n in zip(SET_NAMES, counts, strict=False) if n)
    return f"{show_count(sum(counts))} ({joined(sets)})"


def _split(segment: RunSegment) -> str:
    data = segment.data
    if data.sets is not None:
        return tr("each row's set is fixed in the project")
    if data.is_in_order:
        return tr("in order, with the end held out")
    return tr("at random, with the seed {seed}", seed=data.seed)


def _holds_rows_out(segment: RunSegment) -> bool:
    return segment.compiled.training_count < sum(segment.compiled.examples.counts[:UNUSED])


def _rows_left_out(segment: RunSegment) -> str:
    count = segment.compiled.examples.counts[UNUSED]
    return describer(segment).rows_left_out(show_count(count)) if count else OFF


def _categories(segment: RunSegment) -> str:
    data = segment.data
    inputs = {*data.inputs} - {*data.sentences}
    names = [name for k, name in enumerate(data.columns) if name in inputs and data.is_category(k)]
    return listed([*map(textbook_name, names)])


def _scaling(segment: RunSegment) -> str:
    return describer(segment).scaling() if segment.data.scale else tr("none")


def _has_no_tokens(segment: RunSegment) -> bool:
    return not segment.data.has_tokens


def _augmentation(segment: RunSegment) -> str:
    amounts = segment.data.augmentation
    parts = []
    if amounts.shift:
        parts.append(tr("shifts of up to {n} px", n=show_full(amounts.shift)))
    if amounts.rotate:
        parts.append(tr("turns of up to {n}°", n=show_full(amounts.rotate)))
    if amounts.flip:
        parts.append(tr("flips"))
    if amounts.noise:
        parts.append(tr("noise {n}", n=show_full(amounts.noise)))
    return joined(parts) or OFF


_SOURCE_KEYS = ("Data.source", "Data.photos", "Recipe.name", "Recipe.formula")
_INPUT_KEYS = ("Data.columns", "Data.image", "PlainText.is_list")
_AUGMENTATION_KEYS = tuple(f"Augmentation.{key}" for key in ("shift", "rotate", "flip", "noise"))
_TOKEN_KEYS = ("Data.tokens", "PlainText.by", "PlainText.overlap", "PlainText.asks")

DATA_SETTINGS = (
    DescribedSetting(tr_noop("Data set"), _SOURCE_KEYS, _source),
    setting_line(
        "noise",
        keys=("Recipe.noise",),
        applies=lambda segment: _is_generated_at_random(segment) and not segment.data.sequence,
    ),
    setting_line(
        "data_seed", title=tr_noop("Seed of the data"), keys=("Recipe.seed",), is_basic=True
    ),
    DescribedSetting(
        tr_noop("Inputs"), _INPUT_KEYS, lambda segment: describer(segment).inputs(), is_detail=True
    ),
    DescribedSetting(
        tr_noop("Features"),
        ("Data.features",),
        lambda segment: joined(segment.data.features) or OFF,
    ),
    DescribedSetting(
        tr_noop("Target"), ("Data.targets", "Data.autoencode"), _targets, is_detail=True
    ),
    DescribedSetting(
        tr_noop("Columns left out"),
        ("Data.ignored",),
        lambda segment: listed([*map(textbook_name, segment.data.ignored)]),
        is_detail=True,
    ),
    DescribedSetting(tr_noop("Examples"), ("Data.split",), _examples, is_detail=True),
    DescribedSetting(
        tr_noop("Split"),
        ("Data.seed", "Data.sets", "Data.by_time"),
        _split,
        _holds_rows_out,
        is_detail=True,
    ),
    DescribedSetting(tr_noop("Rows left out"), ("Data.rows",), _rows_left_out, is_detail=True),
    DescribedSetting(
        tr_noop("Missing values filled"),
        ("Data.rows",),
        lambda segment: describer(segment).filled_values(),
        _has_no_tokens,
        is_detail=True,
    ),
    DescribedSetting(
        tr_noop("Categories, as one-hot"),
        ("Data.categories",),
        _categories,
        _has_no_tokens,
        is_detail=True,
    ),
    DescribedSetting(
        tr_noop("Scaling"), ("Data.scale",), _scaling, lambda segment: segment.data.can_scale
    ),
    setting_line("augment", keys=_AUGMENTATION_KEYS, describe=_augmentation),
    *sentences.LINES,
    setting_line("past", keys=("Series.past",)),
    setting_line("relative", keys=("Series.relative",)),
    setting_line(
        "tokens",
        keys=_TOKEN_KEYS,
        describe=lambda segment: describer(segment).tokens(),
        applies=lambda segment: segment.data.tokens,
    ),
    setting_line("context", applies=lambda segment: segment.data.sequence),
)
