"""The real window: frames and epochs a second while it trains, delays, idling, and start-up."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from sklearn.datasets import make_moons

import neurosim
from benchmarks.timing import medians, print_head, print_row, project_from, seconds
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import Project
from neurosim.ui.kinds.pictures.pad import Pad
from neurosim.ui.shell import application
from neurosim.ui.shell.window import MainWindow

# Each prints its memory once its window has been painted, and leaves at once.
_LEAVE = """
def leave():
    print(next(k.split()[1] for k in open("/proc/self/status") if "VmHWM" in k), flush=True)
    os._exit(0)
def wait():
    shown = any(w.isExposed() for w in QApplication.topLevelWindows())
    QTimer.singleShot(1, leave if shown else wait)
"""
_IMPORTS = (
    "import os; from PySide6.QtCore import QTimer; from PySide6.QtWidgets import QApplication"
)
_BARE = f"""{_IMPORTS}; import pyqtgraph{_LEAVE}
qt = QApplication([]); plot = pyqtgraph.PlotWidget(); plot.plot([1, 3, 2]); plot.resize(1366, 768)
plot.show(); wait(); qt.exec()
"""
_OURS = f"""{_IMPORTS}; import sys; from neurosim.cli import main{_LEAVE}
qt = QApplication([]); wait(); main(sys.argv[1:])
"""


class Frames(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def spin(duration: float) -> None:
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(1000 * duration))
    loop.exec()


def opened(project: Project) -> MainWindow:
    application.start()
    project = edits.setting(
        edits.setting(project, "view", pace="flat_out"), "training", epochs=10**6
    )
    window = MainWindow(OpenProject.of(project))
    window.show()
    application.collect_garbage_here(window)
    spin(0.5)
    return window


def close(window: MainWindow) -> None:
    window.session.playback.halt()
    window.session.mark_saved()
    window.close()
    window.deleteLater()
    spin(0.1)


def drawing() -> None:
    """Frames of the canvas while a pen draws a ring a second, with a move every 8 ms."""
    print_head("The maps follow the pen", "Frames/s", "Target")
    for key in ("mnist", "shapes"):
        window, frames = opened(project_for(DATA_SETS[key].load())), Frames()
        pad = window.window_layout.bring_forward("pad").front().pad
        window.window_layout.view("network").canvas.installEventFilter(frames)
        elapsed = sum(seconds(partial(_draw_ring, pad)) for _ in range(4))
        print_row(key, f"{frames.count / elapsed:.0f}", "30")
        close(window)


def _draw_ring(pad: Pad) -> None:
    def place() -> QPoint:
        turn = 0.3 * pad.square.width() * np.exp(2j * np.pi * time.perf_counter())
        return pad.square.center() + QPoint(round(turn.real), round(turn.imag))

    pad.clear()
    pen = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    pen.timeout.connect(lambda: QTest.mouseMove(pad, place()))
    QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=place())
    pen.start()
    spin(1)
    pen.stop()
    QTest.mouseRelease(pad, Qt.MouseButton.LeftButton)


def _alone(project: Project, turns: int = 4) -> Iterator[float]:
    """Epochs a second with no window, for about a second each time."""
    run = OpenProject.of(project).run
    step = run.compiled.step_at(max(round(1 / run.seconds_per_update), 1))
    for turn in range(1, turns + 1):
        yield step / run.compiled.training_count / seconds(partial(run.advance, turn * step))


def _delays(window: MainWindow, turns: int) -> list[float]:
    """From when a pause or an edit falls due until it has been carried out and painted."""
    session, delays = window.session, []
    rate = session.project.training.rate
    for turn in range(turns):
        if not session.playback.playing:
            session.playback.play()
        wait = 0.04 + 0.07 * turn / turns
        due = time.perf_counter() + wait
        spin(wait)
        if turn % 2:
            QTest.mouseClick(window.transport.train, Qt.MouseButton.LeftButton)
        else:
            session.edit(partial(edits.setting, section="training", rate=rate * (1 + turn / 1000)))
        spin(0)
        delays.append(1000 * (time.perf_counter() - due))
        if turn % 2:
            # The views that follow a pause.
            spin(0.02)
    session.playback.pause()
    return delays


def _summary(delays: list[float]) -> str:
    return f"{statistics.median(delays):.0f}, {np.percentile(delays, 99):.0f}"


def racing(name: str, project: Project) -> None:
    window, frames = opened(project), Frames()
    session, turns = window.session, []
    # The decision regions, or for pictures the network, are painted in every frame.
    shown = window.window_layout.view("network" if project.data.maps else "regions")
    (shown.canvas if project.data.maps else shown.plot.viewport()).installEventFilter(frames)
    for engine in _alone(project):
        session.playback.play()
        spin(0.3)
        frames.count, first = 0, session.open_project.run.step
        elapsed = seconds(partial(spin, 1.5))
        rate = (
            (session.open_project.run.step - first)
            / session.open_project.run.compiled.training_count
            / elapsed
        )
        turns.append((frames.count / elapsed, rate, engine, rate / engine))
        session.playback.pause()
        spin(0.1)
    slow = _summary(_delays(window, 100))
    # The autosave that follows a change is not idling.
    spin(2.5)
    window.recovery.write()
    window.recovery.wait()
    began = time.process_time()
    spin(2)
    idle = (time.process_time() - began) / 2
    per_second, rate, engine, share = np.median(turns, axis=0)
    rates = f"{per_second:.0f}", f"{rate:.4g}", f"{engine:.4g}", f"{share:.0%}"
    print_row(name, *rates, slow, f"{idle:.1%}")
    close(window)


def answering() -> None:
    print_head("Example", "Pause or edit, ms: median, 99%")
    projects = {key: example.project() for key, example in catalogue.EXAMPLES.items()}
    projects |= {key: project_for(DATA_SETS[key].load()) for key in ("mnist", "reviews", "towns")}
    for key, project in projects.items():
        # A perceptron would stop by itself.
        if project.training.rule != "perceptron":
            window = opened(edits.setting(project, "training", patience=0))
            print_row(key, _summary(_delays(window, 40)))
            close(window)


def enduring(minutes: int = 60) -> None:
    """A window's memory as it trains, without the libraries' pages, which the system may drop."""
    spirals = catalogue.EXAMPLES["spirals"].project()
    window = opened(edits.setting(spirals, "training", batch=1, rate=0.003))
    window.session.playback.play()
    print_head("Minute", "Epochs", "Memory MB")
    for minute in range(1, minutes + 1):
        spin(60)
        with open("/proc/self/status", encoding="ascii") as status:
            memory = next(int(line.split()[1]) for line in status if line.startswith("RssAnon"))
        print_row(str(minute), window.session.open_project.run.epochs, memory // 1024)
    close(window)


def starting(repeats: int = 9) -> None:
    memory = {}
    # As an installed copy is.
    compileall.compile_dir(os.path.dirname(neurosim.__file__), quiet=1)

    def launch(name: str, *arguments: str) -> None:
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, check=True
        )
        memory[name] = done.stdout

    with tempfile.TemporaryDirectory() as folder:
        for key in ("and", "moons"):
            project_file.save(
                catalogue.EXAMPLES[key].project(), os.path.join(folder, f"{key}.json")
            )
        commands = {
            "bare": ("-c", _BARE),
            "Launch to the start screen": ("-c", _OURS),
            "Launch into a lesson": ("-c", _OURS, "neuron"),
            "Launch into a project": ("-c", _OURS, os.path.join(folder, "moons.json")),
            "numpy": ("-c", "import numpy"),
            "`neurosim steps` on AND": (
                "-m",
                "neurosim",
                "steps",
                os.path.join(folder, "and.json"),
            ),
        }
        times = medians(
            {name: partial(launch, name, *each) for name, each in commands.items()}, repeats
        )
    print_head("Start", "neurosim s", "Bare s", "Ratio", "Target", "Memory MB")
    for name in [name for name in commands if name not in ("bare", "numpy")]:
        peer, target = ("bare", 1.3) if name.startswith("Launch") else ("numpy", 2)
        size = round(int(memory[name]) / 1024) if peer == "bare" else ""
        print_row(
            name,
            times[name],
            times[peer],
            f"{times[name] / times[peer]:.2f}×",
            f"≤ {target}×",
            size,
        )


def main() -> None:
    print_head(
        "Flat out in the window",
        "Frames/s",
        "Epochs/s",
        "Engine alone",
        "Share",
        "Pause or edit, ms: median, 99%",
        "Idle CPU",
    )
    moons = make_moons(250, noise=0.2, random_state=0)
    racing("2-4-2-1, batch 10", project_from(*moons, (4, 2), "tanh", batch=10, rate=0.03))
    racing("2-8-8-1, batch 10", project_from(*moons, (8, 8), "tanh", batch=10, rate=0.03))
    digits = edits.set_data(catalogue.EXAMPLES["iris"].project(), DATA_SETS["mnist"].load())
    for hidden in ((128,), (512, 512)):
        large = edits.setting(
            edits.set_hidden(digits, hidden, "relu"), "training", batch=64, rate=0.001
        )
        racing(f"784-{'-'.join(map(str, hidden))}-10, batch 64, Adam", large)
