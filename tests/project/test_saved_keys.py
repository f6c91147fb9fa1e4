"""The words that saved files hold. Renaming something in Python must not change any of them.

`formats/saved-keys.json` lists those of every release. Add to it, and never take from it. To rename
a field, keep its key with `msgspec.field(name=...)`.
"""

import json
from pathlib import Path

import msgspec
import pytest
from msgspec import inspect

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import CONTROLS, FLAG_SETTINGS, TRIAL_SETTINGS
from neurosim.teaching.lessons.measures import MEASURES
from neurosim.ui.state.cards import PANES
from neurosim.ui.widgets.preferences.schema import Preferences

RELEASED = json.loads((Path(__file__).parent / "formats" / "saved-keys.json").read_text("utf-8"))
NAMES = {
    "panes": [pane.key for panes in PANES.values() for pane in panes],
    "controls": CONTROLS,
    "measures": MEASURES,
    "examples": EXAMPLES,
    "data sets": DATA_SETS,
    "generators": GENERATORS,
    "settings of a scene": FLAG_SETTINGS,
    "settings to compare": TRIAL_SETTINGS,
}


def facts_of(schema, path, seen):
    """Yield a line for each key, default and allowed word. A shared part is listed only once."""
    if isinstance(schema, inspect.StructType):
        if schema.cls in seen:
            return
        seen.add(schema.cls)
        if schema.tag:
            path = f"{path}({schema.tag})"
        for field in schema.fields:
            key = f"{path}.{field.encode_name}"
            yield key
            if field.default is not msgspec.NODEFAULT and field.encode_name != "format":
                yield f"{key} defaults to {json.dumps(msgspec.to_builtins(field.default))}"
            yield from facts_of(field.type, key, seen)
    elif isinstance(schema, inspect.LiteralType):
        for value in schema.values:
            yield f"{path} may be {json.dumps(value)}"
    elif isinstance(schema, inspect.UnionType):
        for option in schema.types:
            yield from facts_of(option, path, seen)
    elif isinstance(schema, inspect.DictType):
        yield from facts_of(schema.value_type, path, seen)
    elif isinstance(schema, inspect.CollectionType):
        yield from facts_of(schema.item_type, path, seen)


@pytest.mark.parametrize(("name", "document"), [("project", Project), ("preferences", Preferences)])
def test_a_file_keeps_its_keys_their_defaults_and_their_allowed_words(name, document):
    """A default is not written to the file, so a new default would change what old files mean."""
    today = set(facts_of(inspect.type_info(document), name, set()))
    assert [fact for fact in RELEASED[name] if fact not in today] == []


@pytest.mark.parametrize("what", NAMES)
def test_every_name_that_a_saved_lesson_may_hold_is_still_known(what):
    assert [name for name in RELEASED[what] if name not in NAMES[what]] == []
