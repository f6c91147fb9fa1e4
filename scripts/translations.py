"""Bring the catalogues up to date with the source, and compile them.

Run it after changing any text, fill in the empty entries of each .po file, and run it again.
"""

import ast
import inspect
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "resources" / "translations"
# The functions that mark a message, and how many of their arguments it takes.
MARKERS = {"tr": 1, "tr_noop": 1, "trn": 2}


def messages() -> Iterator[str | tuple[str, ...]]:
    sys.path.insert(0, str(ROOT))
    from neurosim.export.code import included_source
    from neurosim.teaching.layers import EXPLAINERS

    # Exported scripts hold a copy of this code, so users read its docstrings too.
    copied = [path.read_text("utf-8") for path in included_source.FOLDER.glob("*.py")]
    copied += [inspect.getsource(explainer.numpy_function) for explainer in EXPLAINERS.values()]
    for source in copied:
        yield from (text for _, text, _ in included_source.user_texts(ast.parse(source)))
    for path in (ROOT / "neurosim").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and (count := MARKERS.get(getattr(node.func, "id", ""))):
                texts = tuple(a.value for a in node.args[:count] if isinstance(a, ast.Constant))
                if texts:
                    yield texts if count > 1 else texts[0]


def updated(path: Path) -> Catalog:
    """The catalogue with exactly the source's messages."""
    with path.open("rb") as file:
        old = read_po(file)
    new = Catalog(locale=path.stem, project="neurosim", fuzzy=False, header_comment="")
    # Babel would give Italian a third plural, for millions alone.
    new.mime_headers = [("Plural-Forms", "nplurals=2; plural=(n != 1);")]
    new.creation_date = new.revision_date = old.creation_date
    new.msgid_bugs_address = new.last_translator = new.language_team = new.version = "-"
    for text in messages():
        known = old.get(text)
        new.add(text, known.string if known else "" if isinstance(text, str) else ("", ""))
    return new


def compiled(catalogue: Catalog) -> bytes:
    buffer = io.BytesIO()
    write_mo(buffer, catalogue)
    return buffer.getvalue()


def untranslated(catalogue: Catalog) -> list[str]:
    return [
        m.id[0] if m.pluralizable else m.id
        for m in catalogue
        if m.id and not all(m.string if m.pluralizable else [m.string])
    ]


def write(path: Path, catalogue: Catalog) -> None:
    for message in catalogue:
        message.flags.clear()
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, sort_output=True)
    path.with_suffix(".mo").write_bytes(compiled(catalogue))


if __name__ == "__main__":
    missing = []
    for path in FOLDER.glob("*.po"):
        write(path, catalogue := updated(path))
        missing += [f"{path.name}: {text}" for text in untranslated(catalogue)]
    print(*missing, sep="\n")
    sys.exit(bool(missing))
