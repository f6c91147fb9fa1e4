"""What a folder holds, without what systems leave there; and names that any system takes."""

import os
import re
from collections.abc import Iterable

from neurosim.data.preparation.spelling import fold
from neurosim.language.file_errors import cannot_save
from neurosim.project.files import project_file
from neurosim.project.files.safe_writing import Path

# A Mac's twin of each file on a stick or a share; locks; backups; files still being written.
_STRAY_FILE = re.compile(r"(\._|\.~|~\$).*|.*(\.lock|~|\.part)|\.DS_Store|Thumbs\.db|desktop\.ini")
_SYSTEM_FOLDER = re.compile(
    r"(\$|\.[^.]).*|__MACOSX|System Volume Information|RECYCLER|lost\+found", re.I
)


def projects_in(folder: str) -> list[str]:
    """Their paths, in order. Raises OSError if the folder cannot be listed."""
    return list(filter(project_file.is_project, files_in(folder)))


def files_in(folder: str) -> list[str]:
    return list(filter(os.path.isfile, _listed(folder, _STRAY_FILE)))


def folders_in(folder: str) -> list[str]:
    return list(filter(os.path.isdir, _listed(folder, _SYSTEM_FOLDER)))


def is_stray_zip_member(member: str) -> bool:
    """Of a zip: it is a folder, or one of those stray files."""
    *inside, name = re.split(r"[/\\]", member)
    return not name or bool(
        _STRAY_FILE.fullmatch(name) or any(map(_SYSTEM_FOLDER.fullmatch, inside))
    )


def make_folder(folder: Path) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise cannot_save(folder, error) from error


def file_name(text: str) -> str:
    """Short, and with nothing that Windows refuses or that leads out of its folder."""
    name = " ".join(re.sub(r'[<>:"/\\|?*.]', " ", text).split())
    name = "".join(filter(str.isprintable, name)).encode()[:60].decode(errors="ignore").strip()
    return f"_{name}" if re.fullmatch(r"(?i)|con|prn|aux|nul|(com|lpt)[0-9]", name) else name


def file_names(texts: Iterable[str]) -> list[str]:
    """No two are alike, in any case, and none takes a name that belongs to another text."""
    plain = [file_name(text) for text in texts]
    reserved = {fold(name) for name in plain}
    names: dict[str, str] = {}
    for name in plain:
        own, number = name, 1
        while fold(own) in names or (number > 1 and fold(own) in reserved):
            number += 1
            own = f"{name} ({number})"
        names[fold(own)] = own
    return [*names.values()]


def _listed(folder: str, unwanted: re.Pattern[str]) -> list[str]:
    names = sorted(os.listdir(folder))
    return [os.path.join(folder, name) for name in names if not unwanted.fullmatch(name)]
