import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
stage = runpy.run_path(str(ROOT / "packaging/stage.py"))


def test_everything_that_is_pinned_has_its_licence_text():
    lists = [ROOT / "requirements/runtime.txt", *ROOT.glob("packaging/*/conda.txt")]
    pinned = {name for path in lists for name in re.findall(r"(?m)^[\w-]+(?==)", path.read_text())}
    texts = tuple(path.stem for path in (ROOT / "resources/licences").iterdir())
    names = {name.lower().replace("_", "-").replace("shiboken6", "pyside6") for name in pinned}
    assert {"numpy", "python", "vc14-runtime"} <= names
    assert [n for n in names if n not in texts and not n.startswith(("pyside6", "xcb-util"))] == []


def test_the_shipped_licence_is_the_projects():
    shipped = (ROOT / "resources/licences/neurosim.txt").read_text()
    assert shipped == f"neurosim\n\n{(ROOT / 'LICENSE').read_text()}"


def test_only_the_qt_modules_in_use_are_shipped(tmp_path):
    (tmp_path / "a.py").write_text(
        "def f():\n    from PySide6.QtSvg import QSvgRenderer, QtMsgType"
    )
    (tmp_path / "b.py").write_text("from PySide6 import (\n    QtPrintSupport,\n)\n# QtNetwork")
    always = {"Core", "Gui", "Widgets", "OpenGL", "OpenGLWidgets"}
    assert stage["qt_modules"](tmp_path) == always | {"Svg", "PrintSupport"}
    assert "Svg" in stage["qt_modules"](ROOT / "neurosim")


def test_a_qt_module_under_another_licence_stops_the_build(tmp_path):
    (tmp_path / "a.py").write_text("import PySide6.QtCharts")
    with pytest.raises(SystemExit, match="QtCharts"):
        stage["qt_modules"](tmp_path)


def test_libraries_are_followed_from_one_to_the_next(tmp_path):
    contents = {"user": b"\0A.DLL\0", "a.dll": b"b.so.1\0a.dll\0", "b.so.1": b"", "b.so": b""}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    user, *libraries = (tmp_path / name for name in contents)
    assert {path.name for path in stage["needed"]([user], libraries)} == {"a.dll", "b.so.1"}


def test_only_the_libraries_that_pillow_still_loads_are_shipped(tmp_path):
    for name, content in {
        "PIL/_imaging.so": b"libjpeg.so.62\0",
        "pillow.libs/libjpeg.so.62": b"",
        "pillow.libs/libavif.so.16": b"",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    stage["prune_pillow"](tmp_path)
    assert [path.name for path in (tmp_path / "pillow.libs").iterdir()] == ["libjpeg.so.62"]
