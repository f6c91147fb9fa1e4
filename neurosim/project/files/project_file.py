"""The project file: one JSON document, alone or zipped with its bulky arrays."""

import contextlib
import json
import os
import zlib
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

import msgspec
import numpy as np

from neurosim.data.rows import Numbers, Rows
from neurosim.language import InputError, show_count, tr
from neurosim.language.file_errors import cannot_open
from neurosim.project.files.safe_writing import Path, check_writable, replacing
from neurosim.project.files.validation_messages import validation_message
from neurosim.project.schema.arrays import Packer, Unpacker, size_of, written_out
from neurosim.project.schema.document import FORMAT, FileHeader, Project
from neurosim.project.schema.stored_data import after_decoding, for_encoding

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".neurosim"
MOST_JSON_BYTES = 50 * 2**20
# How much larger than its file a project may be, once it is unpacked.
MOST_BYTES = 2 * 2**30
_DOCUMENT = "project.json"


def is_project(path: Path) -> bool:
    """By its name; or, under any other, by being a zip that starts with the document."""
    if has_project_name(path):
        return not os.path.isdir(path)
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return is_start_of_project_zip(file.read(64))
    return False


def has_project_name(path: Path) -> bool:
    return os.fspath(path).lower().endswith((SUFFIX, ".json"))


def is_start_of_project_zip(start: bytes) -> bool:
    return start.startswith(_DOCUMENT.encode(), 30)


def load(path: Path) -> Project:
    """Read a project. Whether its parts fit each other is for `CompiledProject` to say."""
    try:
        with open(path, "rb") as file:
            return read(file)
    except OSError as error:
        raise cannot_open(path, error) from error


def read(file: IO[bytes], most_bytes: int = MOST_BYTES) -> Project:
    """`most_bytes` is how much larger than the file it may be, once it is unpacked."""
    is_zip, size = file.read(2) == b"PK", file.seek(0, os.SEEK_END)
    if is_zip:
        return _unzip(file, size, most_bytes)
    _check_size(size, MOST_JSON_BYTES)
    file.seek(0)
    return decode(file.read())


def save(project: Project, path: Path) -> None:
    """Write a zip; or, for a name that ends in .json, the document with all of its arrays.

    The same project always gives the same bytes.
    """
    import zipfile

    if _is_json(path):
        document = _whole(project)
        with replacing(path) as file:
            file.write(document)
        return
    packer = Packer(_arrays(project))
    members = {_DOCUMENT: _encoded(project, packer.pack), **packer.members}
    # What could not be opened again must not take the place of a file that can.
    sizes = (len(each) if isinstance(each, bytes) else each.nbytes for each in members.values())
    method = zipfile.ZIP_DEFLATED if sum(sizes) < MOST_BYTES * 0.9 else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=name != _DOCUMENT) as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    np.save(member, content, allow_pickle=False)


def check_savable(project: Project, path: Path) -> None:
    """Fail before the training, if saving after it surely would."""
    check_writable(path, _whole(project)[:20] if _is_json(path) else b"PK")


def _is_json(path: Path) -> bool:
    return os.fspath(path).lower().endswith(".json")


def _arrays(project: Project) -> list[Numbers | Rows]:
    found: list[Numbers | Rows] = []
    msgspec.to_builtins(for_encoding(project), enc_hook=found.append)
    return found


def _whole(project: Project) -> bytes:
    try:
        # Listing millions of numbers is slow, and each takes a character at the least.
        _check_size(sum(map(size_of, _arrays(project))), MOST_JSON_BYTES)
        return _encoded(project, written_out)
    except InputError as error:
        raise InputError(f"{error} {tr('A .neurosim file can hold it.')}") from error


def _encoded(project: Project, pack: Callable[[Any], object]) -> bytes:
    plain = {"format": FORMAT} | msgspec.to_builtins(for_encoding(project), enc_hook=pack)
    try:
        document = msgspec.json.encode(plain)
    except UnicodeEncodeError:
        # Half of a character, as from a file's name or a cut paste, becomes a question mark.
        mended = json.dumps(plain, ensure_ascii=False).encode(errors="replace")
        document = msgspec.json.encode(json.loads(mended))
    _check_size(len(document), MOST_JSON_BYTES)
    return document


def _check_size(size: int, most: int) -> None:
    if size > most:
        limit = show_count(most // 2**20)
        raise InputError(tr("The project is too large: the limit is {n} MB.", n=limit))


def _unzip(file: IO[bytes], size: int, most_bytes: int) -> Project:
    import zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            _check_size(unpacked - size, most_bytes)
            _check_size(archive.getinfo(_DOCUMENT).file_size, MOST_JSON_BYTES)
            with archive.open(_DOCUMENT) as document:
                return decode(document.read(MOST_JSON_BYTES), archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise InputError(tr("The project file is damaged or incomplete.")) from error


def decode(raw: bytes, archive: "ZipFile | None" = None) -> Project:
    try:
        document = json.loads(raw, parse_constant=_finite, parse_float=_finite)
        heading = msgspec.convert(document, FileHeader)
        if heading.assignment:
            raise InputError(
                tr("These are answers saved by a web page. Hand this file in to your teacher.")
            )
        format = heading.format
        if not 1 <= format <= FORMAT:
            raise InputError(
                tr(
                    "format: this neurosim reads format {ours}, and the project has format "
                    "{theirs}. A newer neurosim may open it.",
                    ours=FORMAT,
                    theirs=format,
                )
            )
        project = msgspec.convert(document, Project, dec_hook=Unpacker(archive).unpack)
    except msgspec.ValidationError as error:
        raise InputError(validation_message(str(error))) from error
    except json.JSONDecodeError as error:
        raise InputError(
            tr(
                "This is not valid JSON: see line {line}, column {column}.",
                line=error.lineno,
                column=error.colno,
            )
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(tr("A project must be saved as UTF-8 text.")) from error
    except (RecursionError, ValueError, OverflowError) as error:
        raise InputError(tr("The project file is damaged or incomplete.")) from error
    project = after_decoding(project)
    if format == FORMAT:
        return project
    from neurosim.project.migrations import migrated

    return migrated(project, format)


def _finite(text: str) -> float | str:
    """NaN and 1e999 stay text, to be refused under their key."""
    return number if abs(number := float(text)) < float("inf") else text
