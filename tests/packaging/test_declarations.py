import plistlib
import re
import runpy
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from neurosim.data.importing import SUFFIXES
from neurosim.project.files.project_file import SUFFIX

ROOT = Path(__file__).resolve().parents[2]


def test_the_mac_app_owns_projects_and_takes_all_that_open_does():
    info = plistlib.loads((ROOT / "packaging/macos/Info.plist").read_bytes())
    (project,), (owned, taken) = info["UTExportedTypeDeclarations"], info["CFBundleDocumentTypes"]
    assert project["UTTypeTagSpecification"]["public.filename-extension"] == [SUFFIX[1:]]
    assert owned["LSItemContentTypes"] == [project["UTTypeIdentifier"]]
    assert {f".{name}" for name in taken["CFBundleTypeExtensions"]} == {".json", *SUFFIXES}


def test_the_workflow_installs_the_libraries_without_which_the_tests_will_not_start():
    needed = runpy.run_path(str(ROOT / "scripts/prepare.py"))["LIBRARIES"]
    workflow = (ROOT / ".github/workflows/installers.yml").read_text("utf-8")
    assert {debian for debian, _ in needed.values()} <= set(re.findall(r"\S+", workflow))


def test_the_workflow_installs_the_latex_that_the_tests_need():
    workflow = (ROOT / ".github/workflows/installers.yml").read_text("utf-8")
    assert {"texlive-latex-base", "texlive-pictures"} <= set(workflow.split())


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_each_current_python_gets_one_pin_of_each_dependency(python):
    pins = {}
    for line in re.findall(r"(?m)^\w.*", (ROOT / "requirements/runtime.txt").read_text()):
        pin = Requirement(line)
        if not pin.marker or pin.marker.evaluate({"python_version": python}):
            assert canonicalize_name(pin.name) not in pins
            pins[canonicalize_name(pin.name)] = str(pin.specifier).removeprefix("==")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
    # Qt 6.9 refuses 3.14, and is the newest that the installers can have.
    assert (pins["pyside6-essentials"] == "6.9.3") == (python < "3.14")
