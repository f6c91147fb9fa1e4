"""Writing a long text file one line at a time."""

from collections.abc import Iterable

from neurosim.project.files.safe_writing import Path, replacing


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write lines of text as UTF-8. An old file is replaced only when all are written."""
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode(errors="replace") for line in lines)
