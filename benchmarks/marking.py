"""`neurosim mark` on 200 hand-ins, of which a third have slips. The whole command is timed."""

import os
import random
import subprocess
import sys
import tempfile

from msgspec.structs import replace

from benchmarks.timing import print_head, print_row, seconds
from neurosim import RESOURCES
from neurosim.project import files
from neurosim.project.document import Project
from neurosim.project.markbook import Markbook, Work
from neurosim.teaching import assignments, course

COUNT = 200


def hand_in(original: Project, number: int, draw: int | None) -> Project:
    work, chance = Work(f"Student {number}", draw=draw), random.Random(number)
    answers = [
        (
            q.blank_key(blank),
            f"{q.value(blank) + 0.1 * (chance.random() < 0.1 * (number % 3 == 0)):.4f}",
        )
        for q in assignments.questions_for(original, work)
        for blank in q.all_blanks
    ]
    return assignments.handout(original, replace(work, answers=tuple(answers)))


def main() -> None:
    perceptron = course.paths()["perceptron"]
    print_head(f"{COUNT} hand-ins of", "Numbers in each", "Seconds")
    for name, path, draw in (
        ("`perceptron`", perceptron, 0),
        ("`perceptron`, as 0.1 handed it out", perceptron, None),
        ("`backpropagation`", course.paths()["backpropagation"], 0),
        ("All six ready exercises", os.path.join(RESOURCES, "exercises.json"), 0),
    ):
        with tempfile.TemporaryDirectory() as folder:
            original, names = files.load(path), [f"Student {n}" for n in range(COUNT)]
            if draw is not None:
                # Homework with a draw is marked only from the original that was handed out.
                book = Markbook(tuple(Work(name, draw=draw) for name in names))
                path = f"{folder}/original.neurosim"
                files.save(replace(original, marks=book), path)
            for number in range(COUNT):
                files.save(made := hand_in(original, number, draw), f"{folder}/{number}.neurosim")
            command = [sys.executable, "-m", "neurosim", "mark", path, folder]
            command += ["--out", f"{folder}/marks.xlsx"]
            took = seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True))
            print_row(name, len(made.work.answers), took)
