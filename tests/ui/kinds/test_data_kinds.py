"""Each kind of data gets its own panes, in their places among the common ones."""

import subprocess
import sys

import pytest

from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples.catalogue import built_in
from neurosim.ui.state.cards import PANES, suits
from neurosim.ui.state.data_kinds import all_kinds, importer_for, kind_ui
from neurosim.ui.state.panes import load_class
from neurosim.ui.state.view import View

TAB_ORDER = {
    "settings": "lesson lesson_editor data_settings network_settings training_settings",
    "network": "sentence series network embedding code layers predict race tuning compare "
    "confusion",
    "tables": "cell read_sentence position steps weights data groups runs test_set gradient_check "
    "biology",
    "space": "write strongest fading reconstructions rebuilt_pictures pad gallery weight_pictures "
    "regions surface curve actual hidden_space importance slopes cost_map pytorch",
    "progress": "errors loss accuracy roc cost mistakes histogram history favourites looked "
    "gradients",
}


def test_the_tabs_stand_in_the_order_that_users_know():
    order = {card: " ".join(pane.key for pane in panes) for card, panes in PANES.items()}
    assert order == TAB_ORDER


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("xor", {"predict"}),
        ("six_reviews", {"sentence", "predict"}),
        ("sunspots", {"series"}),
        ("three_stories", {"write"}),
        ("digits", {"pad"}),
    ],
)
def test_each_kind_is_tried_in_its_own_panes_and_in_no_others(example, expected):
    compiled = CompiledProject(built_in(example))
    every_try_it = [pane for kind in all_kinds().values() for pane in kind.try_it_panes]
    assert {pane.key for pane in every_try_it if suits(pane, compiled)} == expected


def test_a_folder_of_photos_is_recognised_and_a_table_is_not(tmp_path):
    (tmp_path / "cats").mkdir()
    (tmp_path / "cats" / "one.png").write_bytes(b"")
    (tmp_path / "marks.csv").write_text("a,b\n1,2\n")
    kind, _ = importer_for([str(tmp_path / "cats")])
    assert kind is kind_ui(built_in("digits").data)
    assert importer_for([str(tmp_path / "marks.csv")]) is None


def test_a_pane_must_name_a_view():
    with pytest.raises(TypeError, match="is not a View"):
        load_class("state.session:Session", View)


def test_listing_the_panes_imports_none_of_their_views_and_no_reader_of_files():
    code = "import sys, neurosim.ui.state.cards; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    views = {pane.view.partition(":")[0] for panes in PANES.values() for pane in panes}
    slow = {"neurosim.data.importing", *(f"neurosim.ui.{module}" for module in views)}
    assert not slow & set(done.stdout.split())
