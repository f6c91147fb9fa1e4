"""Measure all but the hour, or the parts named, and print the tables of docs/speed.md.

Usage: xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python -m benchmarks [PART ...]
"""

import os
import sys
import tempfile

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks import (
    convolution,
    engine,
    features,
    lessons,
    marking,
    photos,
    sequences,
    tuning,
    window,
    words,
)
from neurosim.ui.shell import application

PARTS = {
    "engine": engine.main,
    "convolution": convolution.main,
    "sequences": sequences.main,
    "words": words.main,
    "pen": window.drawing,
    "tuning": tuning.main,
    "window": window.main,
    "answer": window.answering,
    "start": window.starting,
    "history": features.history,
    "features": features.main,
    "lessons": lessons.main,
    "marking": marking.main,
    "photos": photos.main,
}
ON_REQUEST = {"hour": window.enduring}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NEUROSIM_HOME"]:
        application.start()
        for part in sys.argv[1:] or PARTS:
            (PARTS | ON_REQUEST)[part]()
