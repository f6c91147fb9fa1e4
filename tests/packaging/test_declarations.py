import plistlib
import re
import runpy
from pathlib import Path

from neurosim.data.reading import SUFFIXES
from neurosim.project.files import SUFFIX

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
