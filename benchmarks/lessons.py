"""Each lesson in a window held to one core: its longest training, its memory, and its bits."""

import hashlib
import json
import os
import subprocess
import sys
import time
from itertools import pairwise

from benchmarks.timing import print_head, print_row
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.teaching.lessons import course


def bits(run: Run) -> str:
    return hashlib.sha256(run.weights(run.step).astype(float).tobytes()).hexdigest()


def play(name: str, saved: str) -> None:
    """Open each scene and train it flat out, and save the one that took longest."""
    from PySide6.QtCore import QEventLoop, QTimer

    from neurosim.ui.shell import application
    from neurosim.ui.shell.window import MainWindow

    application.start()
    window = MainWindow(OpenProject.of(catalogue.EXAMPLES["and"].project()))
    window.documents.open_lesson(name)
    window.show()
    application.collect_garbage_here(window)
    session, loop, longest = window.session, QEventLoop(), {"seconds": 0.0}
    moves, still = [], 0.0
    session.playback.changed.connect(lambda: moves.append(time.perf_counter()))
    watch = QTimer(interval=20)
    watch.timeout.connect(lambda: session.playback.busy or loop.quit())
    watch.start()
    for number in range(len(session.project.lesson.pages)):
        moves[:] = [time.perf_counter()]
        before = session.open_project.run
        session.lesson_runner.turn_to(number)
        if number and session.open_project.run is before:
            continue
        session.set_view(pace="flat_out")
        session.playback.play()
        loop.exec()
        moves.append(time.perf_counter())
        still = max(still, *(later - earlier for earlier, later in pairwise(moves)))
        if (seconds := moves[-1] - moves[0]) > longest["seconds"]:
            longest = {"seconds": seconds, "bits": bits(session.open_project.run)}
            project_file.save(session.open_project.saved(), saved)
    with open("/proc/self/status", encoding="ascii") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(json.dumps(longest | {"still": still, "MB": peak // 1024}), flush=True)
    os._exit(0)


def main() -> None:
    print_head("Lesson", "Longest training, s", "Longest still, s", "Peak MB", "Same bits")
    saved, core = (
        os.path.join(os.environ["NEUROSIM_HOME"], "a.neurosim"),
        min(os.sched_getaffinity(0)),
    )
    for name in course.paths():
        command = ["taskset", "-c", str(core), sys.executable, "-m", __name__, name, saved]
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        pinned = OpenProject.of(project_file.load(saved)).run
        (free := Run(pinned.compiled, pinned.changes)).advance(pinned.step)
        is_same = "yes" if bits(free) == found["bits"] else "NO"
        print_row(name, found["seconds"], found["still"], found["MB"], is_same)


if __name__ == "__main__":
    play(*sys.argv[1:])
