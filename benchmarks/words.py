"""Words in use: the window while a language model trains and writes, and memory on large inputs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest

from benchmarks.timing import print_head, print_row, seconds
from benchmarks.window import close, opened, spin
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.text.data import from_text
from neurosim.project.presets.defaults import project_for

_COMMAND = """
import sys
from neurosim.cli import main
main(sys.argv[1:])
print(next(k.split()[1] for k in open("/proc/self/status") if "VmHWM" in k))
"""


def _spread(delays: list[float]) -> str:
    return f"{1000 * statistics.median(delays):.0f}, {1000 * np.percentile(delays, 99):.0f}"


def _book(times: int) -> str:
    return "\n\n".join([DATA_SETS["stories"].load().body] * times)


def writing() -> None:
    print_head("Transformer", "A key, until painted, ms: median, 99%", "Lateness in training, ms")
    for name, data in {
        "towns": DATA_SETS["towns"].load(),
        "a book": from_text(_book(5)),
    }.items():
        window = opened(project_for(data))
        session, view, late = window.session, window.window_layout.view("write"), []
        session.playback.play()
        for _ in range(150):
            due = time.perf_counter() + 0.03
            spin(0.03)
            late.append(time.perf_counter() - due)
        session.playback.pause()
        spin(1)

        def key(letter: str, view=view) -> None:
            QTest.keyClick(view.text, letter)
            view.bars.repaint()

        delays = []
        for letter in "san martino al mare " * 5:
            delays.append(seconds(partial(key, letter)))
            spin(0.1)
        print_row(
            f"{name}, {session.snapshot.architecture.parameter_count} weights",
            _spread(delays),
            _spread(late),
        )
        close(window)


def memory() -> None:
    """The reviews have 100 words each, drawn from 30,000 by Zipf's law."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, 30_001)
    picks = random.choice(len(shares), (50_000, 100), p=shares / shares.sum())
    lines = (" ".join(f"wo{k}" for k in row) + f"\t{int(5 in row)}" for row in picks.tolist())
    works = {
        "50,000 reviews": ("\n".join(lines), ()),
        "A text of 600,000 letters, no training": (
            _book(14),
            ("--text", "letters", "--epochs", "0"),
        ),
        "A text of 5.9 million letters, no training": (
            _book(200)[:5_900_000],
            ("--text", "letters", "--epochs", "0"),
        ),
    }
    print_head("`neurosim train`", "Seconds", "Memory MB")
    with tempfile.TemporaryDirectory() as folder:
        for name, (content, flags) in works.items():
            Path(path := os.path.join(folder, "in.txt")).write_text(content, encoding="utf-8")
            began = time.perf_counter()
            command = [sys.executable, "-c", _COMMAND, "train", path, *flags]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            print_row(name, time.perf_counter() - began, int(done.stdout.split()[-1]) // 1024)


def main() -> None:
    writing()
    memory()
