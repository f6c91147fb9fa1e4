"""Values inside a script: written out if they are few, and else packed into one line."""

import base64
import io
import json
import re
import textwrap
import zlib
from collections.abc import Sequence

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.language import tr

_MOST_WRITTEN, _MOST_CELLS = 300, 8000
_UNPACK = '''def unpack(text):
    """{about}"""
    raw = zlib.decompress(base64.b64decode(text))
    return np.load(io.BytesIO(raw)) if raw[1:6] == b"NUMPY" else json.loads(raw)'''


def array_literal(array: Array, indent: str = "") -> str:
    if array.size > _MOST_WRITTEN:
        np.save(file := io.BytesIO(), array, allow_pickle=False)
        return _packed(file.getvalue())
    # As text, a float32 keeps its own few digits.
    listed = re.sub(r"\.0\b|'", "", repr((array + 0).astype(str).tolist()))
    return f"\n{indent}    ".join(textwrap.wrap(listed, 84, break_on_hyphens=False))


def list_literal(items: Sequence[object], cells: int = 1, most: int = _MOST_CELLS) -> str:
    """An item a line, if each has several `cells`. Users' text goes in only by `repr` or JSON."""
    if len(items) * cells > most:
        return _packed(json.dumps(items, separators=(",", ":")).encode())
    lines = [""]
    for text in map(repr, items):
        if lines[-1] and (cells > 1 or len(lines[-1] + text) > 82):
            lines.append("")
        lines[-1] += f" {text},"
    if len(lines) == 1 and len(lines[0]) < 70:
        return repr([*items])
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"


def is_packed(code: str) -> bool:
    return bool(re.search(r'^[^\'#]*\bunpack\("', code, re.M))


def unpacking() -> str:
    return _UNPACK.format(about=tr("A long table or array is packed into one line of this file."))


def _packed(raw: bytes) -> str:
    return f'unpack("{base64.b64encode(zlib.compress(raw, 3)).decode()}")'
