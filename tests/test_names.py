"""A newcomer who searches for a name finds one thing."""

import ast
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "neurosim"


def test_no_two_classes_share_a_name():
    files_by_name = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                files_by_name[node.name.lstrip("_")].append(str(path.relative_to(SOURCE)))
    assert "Project" in files_by_name
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}
