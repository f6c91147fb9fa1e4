"""Gather Python, the pinned wheels and neurosim in one folder: stage.py PLATFORM WORK FOLDER.

WORK/python holds conda-forge's Python for PLATFORM. Nothing built for PLATFORM is run, so any
system can stage any other, with the same minor version of Python.
"""

import compileall
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "{}.{}".format(*sys.version_info)
TAG = PYTHON.replace(".", "")

# All are under the LGPL. The wheel also holds modules that are under the GPL alone.
ALLOWED_QT = {"Core", "Gui", "Widgets", "Svg", "SvgWidgets", "PrintSupport"}
PYQTGRAPH_QT = {"Core", "Gui", "Widgets", "OpenGL", "OpenGLWidgets"}
PLUGINS = re.compile(
    r"(lib)?(qwindows|qxcb|qcocoa|qoffscreen|qsvg|qsvgicon|qjpeg"
    # Dead keys and input methods, for accents.
    r"|(compose|ibus)platforminputcontextplugin)\.(dll|so|dylib)"
)
UNUSED_MODULES = re.compile(
    r"_?(test|xx|ctypes_test|tkinter|turtle|idlelib|ensurepip|venv|lib2to3|distutils|pydoc_data"
    r"|site-packages|lib-dynload|config-|__pycache__|sqlite3|ssl|curses|readline|crypt|nis|dbm|msi"
    r"|ossaudiodev)|_hashlib|_uuid"
)
UNUSED_IN_WHEELS = (
    *("bin", "**/tests", "**/*.pyi", "**/*.pxd", "**/*.lib", "**/*.a", "numpy/_core/include"),
    *("numpy/distutils", "numpy/f2py", "numpy/random/_examples", "pyqtgraph/examples"),
    "pyqtgraph/icons/peegee",
    # Pillow's parts for AVIF, fonts, colour profiles and Tk.
    *("PIL/_avif.*", "PIL/_imagingft.*", "PIL/_imagingcms.*", "PIL/_imagingtk.*"),
)


class Layout(NamedTuple):
    wheel_tags: tuple[str, ...]
    interpreter: str
    library: str
    extensions: str
    packages: str
    archive: str
    # Patterns for conda's shared libraries, and the folder in which the loader finds them.
    shared: tuple[str, ...]
    shared_to: str


def unix(interpreter: str, shared: str, *tags: str) -> Layout:
    library = f"lib/python{PYTHON}"
    folders = (library, f"{library}/lib-dynload", f"{library}/site-packages")
    return Layout(tags, interpreter, *folders, f"lib/python{TAG}.zip", (shared,), "lib")


LAYOUTS = {
    "win-64": Layout(
        wheel_tags=("win_amd64",),
        interpreter=f"python{TAG}.dll",
        library="Lib",
        extensions="DLLs",
        packages="packages",
        archive=f"python{TAG}.zip",
        shared=("*.dll", "Library/bin/*.dll"),
        shared_to=".",
    ),
    "linux-64": unix(
        f"bin/python{PYTHON}", "lib/*.so.*", "manylinux_2_28_x86_64", "manylinux2014_x86_64"
    ),
    "osx-arm64": unix(f"lib/libpython{PYTHON}.dylib", "lib/*.dylib", "macosx_12_0_arm64"),
    "osx-64": unix(f"lib/libpython{PYTHON}.dylib", "lib/*.dylib", "macosx_12_0_x86_64"),
}


def files(*folders: Path) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def needed(users: Iterable[Path], libraries: Iterable[Path]) -> set[Path]:
    """The libraries that the users load, directly or not.

    ELF, PE and Mach-O files all spell out those names, and end each with a zero byte.
    """
    waiting, left, found = list(users), set(libraries), set()
    while waiting:
        content = waiting.pop().read_bytes().lower()
        named = {path for path in left if _loaded_as(path) in content}
        left -= named
        found |= named
        waiting += named
    return found


def _loaded_as(library: Path) -> bytes:
    parts = library.parts[-3:] if "Versions" in library.parts else library.parts[-1:]
    return "/".join(parts).lower().encode() + b"\0"


def qt_modules(package: Path) -> set[str]:
    sources = "\n".join(path.read_text("utf-8") for path in package.rglob("*.py"))
    imports = re.findall(r"\b(?:from|import) PySide6(\.\w+| import (?:\([^)]*|.*))", sources)
    used = set(re.findall(r"\bQt(\w+)", " ".join(imports)))
    if refused := used - ALLOWED_QT - PYQTGRAPH_QT:
        sys.exit(f"Check the licence of Qt{min(refused)}, then add it to ALLOWED_QT.")
    return used | PYQTGRAPH_QT


def prune_qt(packages: Path, modules: set[str]) -> None:
    languages = {path.stem for path in (ROOT / "resources/translations").glob("*.mo")}
    names = {f"Qt{module}{end}" for module in modules for end in (".pyd", ".abi3.so")}
    names |= {"Shiboken.pyd", "Shiboken.abi3.so", *(f"qtbase_{code}.qm" for code in languages)}
    homes = (packages / "PySide6", packages / "shiboken6")
    every = files(*homes)
    kept = {path for path in every if path.name in names or PLUGINS.fullmatch(path.name)}
    shared = re.compile(r".*\.(dll|dylib|so\.[\d.]+)|Qt[A-Za-z]+")
    kept |= needed(kept, (path for path in every if shared.fullmatch(path.name)))
    for framework in [path for path in kept if "Versions" in path.parts]:
        kept.update(files(framework.parent / "Resources"))
    kept.update(path for home in homes for path in home.glob("*.py"))
    for path in set(every) - kept:
        path.unlink()


def prune_pillow(packages: Path) -> None:
    """Drop the libraries that only its unused parts load."""
    libraries = set(files(packages / "pillow.libs", packages / "PIL/.dylibs"))
    for path in libraries - needed((packages / "PIL").glob("*.so"), libraries):
        path.unlink()


def add_wheels(layout: Layout, packages: Path) -> None:
    options = ["-qq", "--no-deps", "--no-compile", "--only-binary=:all:"]
    options += [f"--platform={tag}" for tag in layout.wheel_tags]
    pins = ROOT / "requirements/runtime.txt"
    pip = [sys.executable, "-m", "pip", "install", *options, "--target", packages, "-r", pins]
    subprocess.run(pip, check=True, timeout=300)
    for path in [path for pattern in UNUSED_IN_WHEELS for path in packages.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    prune_pillow(packages)
    prune_qt(packages, qt_modules(ROOT / "neurosim"))


def compile_sources(folder: Path, **options: bool) -> None:
    """Installers and USB sticks change files' times, which would make ordinary .pyc files stale."""
    mode = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(folder, ddir="", quiet=1, invalidation_mode=mode, **options):
        sys.exit(f"Cannot compile {folder}")


def add_python(layout: Layout, conda: Path, folder: Path) -> None:
    copy(conda / layout.interpreter, folder / layout.interpreter)
    for path in (conda / layout.extensions).iterdir():
        if path.suffix in (".pyd", ".so") and not UNUSED_MODULES.match(path.name):
            copy(path, folder / layout.extensions / path.name)
    # One archive opens much faster than hundreds of files on a network share.
    library = conda / "library"
    shutil.rmtree(library, ignore_errors=True)
    shutil.copytree(
        conda / layout.library,
        library,
        ignore=lambda _, names: [*filter(UNUSED_MODULES.match, names)],
    )
    compile_sources(library, legacy=True)
    (folder / layout.archive).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / layout.archive, "w") as archive:
        for path in sorted(library.rglob("*.pyc")):
            archive.write(path, path.relative_to(library))


def stage(layout: Layout, conda: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    packages = folder / layout.packages
    add_python(layout, conda, folder)
    add_wheels(layout, packages)
    offered = (path for pattern in layout.shared for path in conda.glob(pattern))
    binaries = [p for p in files(folder) if re.search(r"\.(pyd|dll|so|dylib)\b", p.name)]
    for path in needed(binaries, offered):
        copy(path, folder / layout.shared_to / path.name)
    litter = shutil.ignore_patterns("__pycache__", "*.po")
    shutil.copytree(ROOT / "neurosim", packages / "neurosim", ignore=litter)
    shutil.copytree(ROOT / "resources", packages / "neurosim/resources", ignore=litter)
    compile_sources(packages)
    for path in files(ROOT / "resources/licences"):
        copy(path, folder / "licences" / path.name)
    copy(ROOT / "resources/fonts/OFL.txt", folder / "licences/font.txt")
    copy(ROOT / "resources/datasets/NOTICES.md", folder / "licences/data-sets.txt")
    copy(ROOT / "packaging/neurosim.example.ini", folder / "neurosim.example.ini")
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


if __name__ == "__main__":
    platform, work, target = sys.argv[1:]
    stage(LAYOUTS[platform], Path(work, "python"), Path(target))
