"""Listing a folder without the files that systems leave there, and making safe file names."""

import os
import re
from collections.abc import Iterable

from neurosim.data.preparation.spelling import fold
from neurosim.language.file_errors import cannot_save
from neurosim.project.files import project_file
from neurosim.project.files.safe_writing import Path

_MOST_NAME_BYTES = 60
# Stray files are the "._" copy that a Mac makes of each file on a stick or a share, locks, backups,
# and files that are still being written.
_STRAY_FILE = re.compile(r"(\._|\.~|~\$).*|.*(\.lock|~|\.part)|\.DS_Store|Thumbs\.db|desktop\.ini")
_SYSTEM_FOLDER = re.compile(
    r"(\$|\.[^.]).*|__MACOSX|System Volume Information|RECYCLER|lost\+found", re.I
)


def projects_in(folder: str) -> list[str]:
    """Return the sorted paths of a folder's projects. Raise OSError if it cannot be listed."""
    return list(filter(project_file.is_project, files_in(folder)))


def files_in(folder: str) -> list[str]:
    """Return the sorted paths of a folder's files, without any stray ones."""
    return list(filter(os.path.isfile, _listed(folder, _STRAY_FILE)))


def folders_in(folder: str) -> list[str]:
    """Return the sorted paths of a folder's subfolders, without hidden ones or a system's."""
    return list(filter(os.path.isdir, _listed(folder, _SYSTEM_FOLDER)))


def is_stray_zip_member(member: str) -> bool:
    """Return whether a path in a zip is a folder, a stray file, or inside a system's folder."""
    *folders, name = re.split(r"[/\\]", member)
    if not name or _STRAY_FILE.fullmatch(name):
        return True
    return any(_SYSTEM_FOLDER.fullmatch(folder) for folder in folders)


def make_folder(folder: Path) -> None:
    """Create a folder and any parents that it lacks, or raise InputError."""
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise cannot_save(folder, error) from error


def file_name(text: str) -> str:
    """Return a short file name for a text, with nothing that Windows refuses and no folder."""
    name = " ".join(re.sub(r'[<>:"/\\|?*.]', " ", text).split())
    name = "".join(filter(str.isprintable, name))
    name = name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip()
    if not name or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)[0-9]", name):
        # Windows keeps these names for its devices.
        return f"_{name}"
    return name


def file_names(texts: Iterable[str]) -> list[str]:
    """Return a different file name for each text, even on a system that ignores case.

    A repeat gets a number, as in "Anna (2)", but never the name that another text has by itself.
    """
    unnumbered = [file_name(text) for text in texts]
    reserved = {fold(name) for name in unnumbered}
    taken: set[str] = set()
    names = []
    for stem in unnumbered:
        name = stem
        number = 1
        while fold(name) in taken or (number > 1 and fold(name) in reserved):
            number += 1
            name = f"{stem} ({number})"
        taken.add(fold(name))
        names.append(name)
    return names


def _listed(folder: str, unwanted: re.Pattern[str]) -> list[str]:
    names = sorted(os.listdir(folder))
    return [os.path.join(folder, name) for name in names if not unwanted.fullmatch(name)]
