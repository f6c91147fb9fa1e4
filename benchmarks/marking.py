"""`neurosim mark` on 200 hand-ins, of which a third have slips. The whole command is timed."""

import os
import random
import subprocess
import sys
import tempfile

from msgspec.structs import replace

from benchmarks.timing import print_head, print_row, seconds
from neurosim import RESOURCES
from neurosim.project.files import project_file
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course

COUNT = 200


def hand_in(original: Project, number: int, draw: int | None) -> Project:
    work, chance = StudentWork(f"Student {number}", draw=draw), random.Random(number)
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
            original, names = project_file.load(path), [f"Student {n}" for n in range(COUNT)]
            if draw is not None:
                # Homework with a draw is marked only from the original that was handed out.
                markbook = Markbook(tuple(StudentWork(name, draw=draw) for name in names))
                path = f"{folder}/original.neurosim"
                project_file.save(replace(original, marks=markbook), path)
            for number in range(COUNT):
                project_file.save(
                    made := hand_in(original, number, draw), f"{folder}/{number}.neurosim"
                )
            command = [sys.executable, "-m", "neurosim", "mark", path, folder]
            command += ["--out", f"{folder}/marks.xlsx"]
            took = seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True))
            print_row(name, len(made.work.answers), took)
