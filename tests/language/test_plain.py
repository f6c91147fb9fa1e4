import os
import random
import subprocess
import sys

import pytest

from neurosim import RESOURCES
from neurosim.cli import main
from neurosim.language.user_text import text_of


@pytest.mark.parametrize("text", ["m²;€\n1;2\n", "età,sì\n", "°C\tµg\n", "“Niccolò”\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_files_keep_their_symbols(text, encoding):
    assert text_of(text.encode(encoding)) == text


def test_an_installed_guesser_changes_nothing_and_nothing_is_printed(tmp_path):
    (tmp_path / "cchardet.py").write_text("detect = lambda raw: {'encoding': 'cp437'}")
    script = (
        "from neurosim.language.user_text import text_of;"
        r"print(ascii([text_of(raw) for raw in (b'caff\x8f', b'', b'\xef\xbb\xbf')]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=os.path.dirname(RESOURCES),
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert (done.stdout, done.stderr) == ("['caff\\ufffd', '', '']\n", "")


@pytest.mark.parametrize("start", [b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0", b"\x1f\x8b", b""])
def test_a_binary_file_is_refused(start, tmp_path, capsys):
    (tmp_path / "a.csv").write_bytes(start + random.Random(0).randbytes(5000))
    assert main(["data", str(tmp_path / "a.csv"), "--language", "en"]) == 2
    assert "holds binary data" in capsys.readouterr().err
