"""How a run's data was made, split and prepared."""

import numpy as np

from neurosim.data import series, text
from neurosim.data.columns import pretty
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.split import UNUSED
from neurosim.language import show_count, show_full, tr, tr_noop, trn
from neurosim.project.compiling.layer_specs import shown_shape
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.teaching.notation.conventions import joined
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


def _inputs(stretch: Stretch) -> str:
    data = stretch.data
    if data.text:
        return text.described(data)
    if data.image:
        return shown_shape(data.image)
    return f"{show_count(len(data.inputs))}: {listed([*map(pretty, data.inputs)])}"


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
    data, count = stretch.data, show_count(stretch.compiled.examples.counts[UNUSED])
    if not stretch.compiled.examples.counts[UNUSED]:
        return OFF
    if data.text:
        return tr("{n}, for reaching into the next set", n=count)
    if data.series:
        return tr("{n}, for having no value or too few before them", n=count)
    return tr("{n}, for having no target", n=count)


def _filled_values(stretch: Stretch) -> str:
    """Count the empty cells that the network was given a value for, and say which value."""
    data = stretch.data
    if data.series:
        count = int(np.isnan(data.rows.values[:, series.VALUE]).sum())
        return tr("{n}, with the value before", n=show_count(count)) if count else OFF
    used = {*data.inputs, *(name for f in stretch.compiled.encoder.formulas for name in f.names)}
    gaps = _empty_cells(stretch)
    numbers: list[str] = []
    categories: list[str] = []
    for column, name in enumerate(data.columns):
        if gaps[column] and name in used and name not in data.sentences:
            entry = f"{pretty(name)} ({show_count(gaps[column])})"
            (categories if data.is_category(column) else numbers).append(entry)
    parts = []
    if numbers:
        parts.append(tr("{columns}, with the training rows' mean", columns=listed(numbers)))
    if categories:
        parts.append(tr("{columns}, with the commonest value", columns=listed(categories)))
    return joined(parts) or OFF


def _empty_cells(stretch: Stretch) -> list[int]:
    """Count each column's empty cells in the rows that are used, without a sequence's padding."""
    data, examples = stretch.data, stretch.compiled.examples
    is_empty = np.isnan(data.rows.values)
    is_empty[examples.sets == UNUSED] = False
    if data.sequence:
        lengths = stretch.compiled.inputs[examples.places, -1]
        width = max(len(data.inputs) // data.sequence, 1)
        for place, name in enumerate(data.inputs):
            is_empty[lengths <= place // width, data.columns.index(name)] = False
    counts: list[int] = is_empty.sum(axis=0).tolist()
    return counts


def _categories(stretch: Stretch) -> str:
    data = stretch.data
    inputs = {*data.inputs} - {*data.sentences}
    names = [name for k, name in enumerate(data.columns) if name in inputs and data.is_category(k)]
    return listed([*map(pretty, names)])


def _scaling(stretch: Stretch) -> str:
    data = stretch.data
    if not data.scale:
        return tr("none")
    if data.image:
        return tr("pixels from 0 to 1")
    if any(target.spread != 1 for target in stretch.compiled.targets):
        return tr("inputs and target to mean 0 and spread 1")
    return tr("inputs to mean 0 and spread 1")


def _is_scalable(stretch: Stretch) -> bool:
    data = stretch.data
    return not (data.has_tokens or data.inputs == data.sentences)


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


def _tokens(stretch: Stretch) -> str:
    plain, kinds = stretch.data.text, len(stretch.data.tokens or ())
    parts = [trn("{n} kind", "{n} kinds", kinds)]
    if plain:
        parts.insert(0, tr("letters") if plain.by == "letters" else tr("words"))
    if plain and plain.overlap:
        parts.append(tr("rows overlap by {n}", n=plain.overlap))
    if plain and plain.asks:
        parts.append(tr("only what follows “{token}” is learned", token=plain.asks))
    return joined(parts)


def _has_wording(stretch: Stretch) -> bool:
    return bool(stretch.data.words)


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
    DescribedSetting(tr_noop("Inputs"), _INPUT_KEYS, _inputs, is_detail=True),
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
        _filled_values,
        lambda s: not s.data.has_tokens,
        is_detail=True,
    ),
    DescribedSetting(
        tr_noop("Categories, as one-hot"),
        ("Data.categories",),
        _categories,
        lambda s: not s.data.has_tokens,
        is_detail=True,
    ),
    DescribedSetting(tr_noop("Scaling"), ("Data.scale",), _scaling, _is_scalable),
    setting_line("augment", keys=_AUGMENTATION_KEYS, describe=_augmentation),
    DescribedSetting(
        tr_noop("Read as words"),
        ("Wording.columns",),
        lambda s: listed([*s.data.sentences]),
        is_detail=True,
    ),
    setting_line("vocabulary", keys=("Wording.size",), applies=_has_wording),
    setting_line("pairs", keys=("Wording.pairs",), applies=_has_wording),
    DescribedSetting(
        tr_noop("Words left out"),
        ("Wording.left_out",),
        lambda s: listed([*s.data.words.left_out] if s.data.words else []),
    ),
    setting_line("past", keys=("Series.past",)),
    setting_line("relative", keys=("Series.relative",)),
    setting_line("tokens", keys=_TOKEN_KEYS, describe=_tokens, applies=lambda s: s.data.tokens),
    setting_line("context", applies=lambda s: s.data.sequence),
)
