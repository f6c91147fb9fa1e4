"""Set up what `run` or `test` needs: Qt's system libraries, an environment, the pinned packages.

Usage: prepare.py runtime|test. It does nothing when all is in place.
"""

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)

# What Qt's wheel needs and does not bring, with its package in Debian and in Fedora.
LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def is_missing(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def install_system_packages() -> None:
    debian = shutil.which("apt-get") is not None
    packages = {names[not debian] for library, names in LIBRARIES.items() if is_missing(library)}
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        packages.add("python3-venv")
    if not packages:
        return
    installer = "apt-get update && apt-get install -y" if debian else "dnf install -y"
    command = f"{installer} {' '.join(sorted(packages))}"
    if os.geteuid() != 0:
        sys.exit(
            "Some system packages are missing. Run this, then try "
            f'again:\n\n  sudo sh -c "{command}"'
        )
    subprocess.run(
        command, shell=True, check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    )


def install_python_packages(purpose: str) -> None:
    wanted = "".join(path.read_text() for path in sorted((ROOT / "requirements").glob("*.txt")))
    stamp = HOME / f"{purpose}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
    pins = ROOT / "requirements" / f"{purpose}.txt"
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--requirement", pins], check=True, stdout=sys.stderr
    )
    stamp.write_text(wanted)


if __name__ == "__main__":
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit("neurosim needs Python {}.{} or later. Set PYTHON to one.".format(*OLDEST_PYTHON))
    try:
        if sys.platform == "linux":
            install_system_packages()
        install_python_packages(sys.argv[1])
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed: {error}")
