"""Reading and writing the project file.

A .neurosim file is a zip of one JSON document and the large arrays that it refers to. A .json file
is the document alone, with every array inline.
"""

import contextlib
import json
import math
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
from neurosim.project.schema.stored_data import after_decoding, check_fits_file, for_encoding

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".neurosim"
MOST_JSON_BYTES = 50 * 2**20
# How much larger than its file a project may be, once it is unpacked.
MOST_BYTES = 2 * 2**30
_DOCUMENT = "project.json"
_ZIP_SIGNATURE = b"PK"
# In a zip, the name of the first member follows a header of this size.
_ZIP_HEADER_BYTES = 30


def is_project(path: Path) -> bool:
    """Return whether a file has a project's name, or is a zip that starts with the document."""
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
    """Return whether a file's first bytes are those of a zip that starts with the document."""
    return start.startswith(_DOCUMENT.encode(), _ZIP_HEADER_BYTES)


def load(path: Path) -> Project:
    """Read a project. Whether its parts fit each other is for `CompiledProject` to say."""
    try:
        with open(path, "rb") as file:
            return read(file)
    except OSError as error:
        raise cannot_open(path, error) from error


def read(file: IO[bytes], most_bytes: int = MOST_BYTES) -> Project:
    """Read a project from an open file, which may be a zip or plain JSON.

    A zip is refused if unpacking would make it over `most_bytes` larger.
    """
    is_zip = file.read(2) == _ZIP_SIGNATURE
    size = file.seek(0, os.SEEK_END)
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

    check_fits_file(project)
    if _is_json(path):
        document = _as_plain_json(project)
        with replacing(path) as file:
            file.write(document)
        return
    packer = Packer(_arrays(project))
    members = {_DOCUMENT: _encoded(project, packer.pack), **packer.members}
    # Opening refuses a file that unpacks to over `MOST_BYTES` more than its size, so a project
    # that is about so large is stored without compression.
    sizes = (len(item) if isinstance(item, bytes) else item.nbytes for item in members.values())
    method = zipfile.ZIP_DEFLATED if sum(sizes) < MOST_BYTES * 0.9 else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=name != _DOCUMENT) as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    np.save(member, content, allow_pickle=False)


def check_savable(project: Project, path: Path) -> None:
    """Raise InputError now if saving would surely fail, so that no training is wasted."""
    check_fits_file(project)
    check_writable(path, _as_plain_json(project)[:20] if _is_json(path) else _ZIP_SIGNATURE)


def _is_json(path: Path) -> bool:
    return os.fspath(path).lower().endswith(".json")


def _arrays(project: Project) -> list[Numbers | Rows]:
    """Return every table and array in a project, repeats included."""
    found: list[Numbers | Rows] = []
    msgspec.to_builtins(for_encoding(project), enc_hook=found.append)
    return found


def _as_plain_json(project: Project) -> bytes:
    """Return the document with all of its arrays inline, or raise InputError if that is too big."""
    try:
        # Listing millions of numbers is slow, and each takes a character at the least.
        _check_size(sum(map(size_of, _arrays(project))), MOST_JSON_BYTES)
        return _encoded(project, written_out)
    except InputError as error:
        raise InputError(f"{error} {tr('A .neurosim file can hold it.')}") from error


def _encoded(project: Project, pack: Callable[[Any], object]) -> bytes:
    """Return the document as JSON. `pack` returns what to write for each table or array."""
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
    """Read a project from a zip of `size` bytes."""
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
    """Return the project in a JSON document, migrated to today's format, or raise InputError."""
    try:
        document = json.loads(raw, parse_constant=_float_if_finite, parse_float=_float_if_finite)
        header = msgspec.convert(document, FileHeader)
        _check_header(header)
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
    if header.format == FORMAT:
        return project
    from neurosim.project.migrations import migrated

    return migrated(project, header.format)


def _check_header(header: FileHeader) -> None:
    """Raise InputError unless the file is a project in a format that this release reads."""
    if header.assignment:
        raise InputError(
            tr("These are answers saved by a web page. Hand this file in to your teacher.")
        )
    if not 1 <= header.format <= FORMAT:
        raise InputError(
            tr(
                "format: this neurosim reads format {ours}, and the project has format "
                "{theirs}. A newer neurosim may open it.",
                ours=FORMAT,
                theirs=header.format,
            )
        )


def _float_if_finite(text: str) -> float | str:
    """Return a JSON number as a float. NaN and 1e999 stay text, to be refused under their key."""
    number = float(text)
    return number if math.isfinite(number) else text
