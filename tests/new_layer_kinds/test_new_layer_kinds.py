"""A new kind of layer takes two files of its own, and an entry in each of two lists."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent


def add_to_list(path, import_line, entry, last_entry):
    """Add an import after the last one, and an entry after the last one of the list."""
    before, last_import, after = path.read_text("utf-8").rpartition("\nfrom ")
    assert after.count(last_entry) == 1
    after = after.replace(last_entry, f"{last_entry}    {entry}\n")
    path.write_text(f"{before}\n{import_line}{last_import}{after}", "utf-8")


def add_kind(package, kind):
    name = kind.capitalize()
    for folder in ("engine", "teaching"):
        shutil.copy(HERE / folder / f"{kind}.py", package / folder / "layers")
    add_to_list(
        package / "engine" / "layers" / "__init__.py",
        f"from neurosim.engine.layers.{kind} import {name}Spec",
        f"{name}Spec,",
        last_entry="    SummarySpec,\n",
    )
    add_to_list(
        package / "teaching" / "layers" / "__init__.py",
        f"from neurosim.teaching.layers.{kind} import {name}Explainer",
        f'"{kind}": {name}Explainer(),',
        last_entry='    "summary": SummaryExplainer(),\n',
    )


@pytest.mark.slow
def test_a_kind_that_is_added_in_four_files_works_everywhere(tmp_path):
    """The kinds are added to a copy of the source, on which `checks.py` is then run."""
    for folder in ("neurosim", "resources", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for kind in ("scale", "bundle", "prelu"):
        add_kind(tmp_path / "neurosim", kind)
    # They need the fixtures of the window's tests.
    shutil.copy(HERE / "checks.py", tmp_path / "tests" / "ui" / "test_trial_kinds.py")
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/ui/test_trial_kinds.py"]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert result.returncode == 0, result.stdout + result.stderr
