"""How a run's data was made, split and prepared."""

from neurosim.data.columns import pretty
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
    Stretch,
    listed,
    setting_line,
)
from neurosim.teaching.vocabulary import SET_NAMES


def _source(stretch: Stretch) -> str:
    data = stretch.data
    if data.recipe:
        generator = GENERATORS.get(data.recipe.name)
        name = tr(generator.title) if generator else data.recipe.name
        return f"{name}: {data.recipe.formula}" if data.recipe.formula else name
    if data.source:
        return tr(DATA_SETS[data.source].title) if data.source in DATA_SETS else data.source
    return tr("the user's own photos") if data.photos else OFF


def _is_drawn(stretch: Stretch) -> object:
    """Return whether the examples were made at random, unlike those of a truth table."""
    return SETTINGS["data_seed"].applies(stretch.project)


def _targets(stretch: Stretch) -> str:
    if stretch.data.autoencode:
        return tr("the inputs themselves")
    return listed([target.name for target in stretch.compiled.targets])


def _examples(stretch: Stretch) -> str:
    counts = stretch.compiled.examples.counts[:UNUSED]
    sets = (f"{tr(name)}: {show_count(n)}" for name, n in zip(SET_NAMES, counts, strict=False) if n)
    return f"{show_count(sum(counts))} ({joined(sets)})"


def _split(stretch: Stretch) -> str:
    data = stretch.data
    if data.sets is not None:
        return tr("each row's set is fixed in the project")
    if data.is_in_order:
        return tr("in order, with the end held out")
    return tr("at random, with the seed {seed}", seed=data.seed)


def _holds_rows_out(stretch: Stretch) -> bool:
    return stretch.compiled.training_count < sum(stretch.compiled.examples.counts[:UNUSED])


def _rows_left_out(stretch: Stretch) -> str:
    count = stretch.compiled.examples.counts[UNUSED]
    return describer(stretch).rows_left_out(show_count(count)) if count else OFF


def _categories(stretch: Stretch) -> str:
    data = stretch.data
    inputs = {*data.inputs} - {*data.sentences}
    names = [name for k, name in enumerate(data.columns) if name in inputs and data.is_category(k)]
    return listed([*map(pretty, names)])


def _scaling(stretch: Stretch) -> str:
    return describer(stretch).scaling() if stretch.data.scale else tr("none")


def _has_no_tokens(stretch: Stretch) -> bool:
    return not stretch.data.has_tokens


def _augmentation(stretch: Stretch) -> str:
    amounts, parts = stretch.data.augmentation, []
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
        "noise", keys=("Recipe.noise",), applies=lambda s: _is_drawn(s) and not s.data.sequence
    ),
    setting_line(
        "data_seed", title=tr_noop("Seed of the data"), keys=("Recipe.seed",), is_basic=True
    ),
    DescribedSetting(
        tr_noop("Inputs"), _INPUT_KEYS, lambda s: describer(s).inputs(), is_detail=True
    ),
    DescribedSetting(
        tr_noop("Features"), ("Data.features",), lambda s: joined(s.data.features) or OFF
    ),
    DescribedSetting(
        tr_noop("Target"), ("Data.targets", "Data.autoencode"), _targets, is_detail=True
    ),
    DescribedSetting(
        tr_noop("Columns left out"),
        ("Data.ignored",),
        lambda s: listed([*map(pretty, s.data.ignored)]),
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
        lambda s: describer(s).filled_values(),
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
    DescribedSetting(tr_noop("Scaling"), ("Data.scale",), _scaling, lambda s: s.data.can_scale),
    setting_line("augment", keys=_AUGMENTATION_KEYS, describe=_augmentation),
    *sentences.LINES,
    setting_line("past", keys=("Series.past",)),
    setting_line("relative", keys=("Series.relative",)),
    setting_line(
        "tokens",
        keys=_TOKEN_KEYS,
        describe=lambda s: describer(s).tokens(),
        applies=lambda s: s.data.tokens,
    ),
    setting_line("context", applies=lambda s: s.data.sequence),
)
