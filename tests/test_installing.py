import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.mark.slow
def test_the_wheel_runs_outside_the_checkout_with_its_resources(tmp_path):
    install = ["pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", *install, "--target", tmp_path / "site", ROOT], check=True
    )
    (tmp_path / "xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    resources = Path(run("-c", "import neurosim; print(neurosim.RESOURCES)").strip())
    assert resources == tmp_path / "site" / "neurosim" / "resources"
    shipped = {path.relative_to(resources) for path in resources.rglob("*")}
    assert shipped >= {p.relative_to(ROOT / "resources") for p in (ROOT / "resources").rglob("*.*")}
    assert "100% corretti" in run("-m", "neurosim", "train", "xor.csv", "--language", "it")
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    )
    assert len(examples) == 2
    run("-c", "\n".join(examples))
    assert (resources.parent / "py.typed").exists()
