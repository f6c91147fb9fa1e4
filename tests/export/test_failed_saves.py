import subprocess
import sys
from pathlib import Path

import pytest

import neurosim

resource = pytest.importorskip("resource")
HOUSES = Path(__file__).parents[1] / "data/tables/houses.csv"


@pytest.mark.parametrize(
    ("name", "room"),
    [("a.xlsx", 1_000), ("a.xlsx", 100_000), ("a.csv", 1_000), ("a.py", 100), ("a.tex", 100)],
)
def test_a_full_disk_gives_the_message_alone_and_keeps_the_old_file(tmp_path, name, room):
    (model := neurosim.open(HOUSES, hidden=2)).train(2)
    model.save(project := tmp_path / "houses.neurosim")
    (out := tmp_path / name).write_text("old")
    command = ["-m", "neurosim", "export", project, out, "--force", "--language", "en"]
    done = subprocess.run(
        # In its development mode, Python also reports the files that fail as they are collected.
        [sys.executable, "-B", "-X", "dev", "-W", "ignore", *command],
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.stderr == f"neurosim: Cannot save “{out}”: the disk takes no file this large.\n"
    assert (done.returncode, out.read_text()) == (2, "old")
