"""Writes arrays and lists as Python source: in full if they are small, and else packed.

A packed value is compressed into one call, `unpack("eJw…")`, of a function that the script defines.
"""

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

# Larger arrays and tables than these are packed.
_MOST_NUMBERS = 300
_MOST_CELLS = 8000
_UNPACK = '''def unpack(text):
    """{about}"""
    raw = zlib.decompress(base64.b64decode(text))
    return np.load(io.BytesIO(raw)) if raw[1:6] == b"NUMPY" else json.loads(raw)'''


def array_literal(array: Array, indent: str = "") -> str:
    """Return an array as nested lists, or packed. Later lines are indented beyond `indent`."""
    if array.size > _MOST_NUMBERS:
        file = io.BytesIO()
        np.save(file, array, allow_pickle=False)
        return _packed(file.getvalue())
    # Adding 0 turns −0.0 into 0.0. As text, a float32 keeps its own few digits.
    texts = (array + 0).astype(str).tolist()
    listed = re.sub(r"\.0\b|'", "", repr(texts))
    return f"\n{indent}    ".join(textwrap.wrap(listed, 84, break_on_hyphens=False))


def list_literal(
    items: Sequence[object], cells_per_item: int = 1, most_cells: int = _MOST_CELLS
) -> str:
    """Return a list's source, or pack it. Items that have several cells get a line each.

    Users' text goes in only by `repr` or JSON, so it cannot become code.
    """
    if len(items) * cells_per_item > most_cells:
        return _packed(json.dumps(items, separators=(",", ":")).encode())
    lines = [""]
    for text in map(repr, items):
        if lines[-1] and (cells_per_item > 1 or len(lines[-1] + text) > 82):
            lines.append("")
        lines[-1] += f" {text},"
    if len(lines) == 1 and len(lines[0]) < 70:
        return repr([*items])
    return "[\n" + "".join(f"   {line}\n" for line in lines) + "]"


def calls_unpack(code: str) -> bool:
    """Return whether code has a packed value, and not just a text that looks like one."""
    return bool(re.search(r'^[^\'#]*\bunpack\("', code, re.M))


def unpack_source() -> str:
    """Return the definition of the script's function `unpack`."""
    return _UNPACK.format(about=tr("A long table or array is packed into one line of this file."))


def _packed(raw: bytes) -> str:
    return f'unpack("{base64.b64encode(zlib.compress(raw, 3)).decode()}")'
