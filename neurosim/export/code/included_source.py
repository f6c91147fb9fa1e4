"""Copying the definitions of `data/preparation` into a script, in the user's language.

A script then reads its examples with the very code that neurosim uses, and needs only NumPy.
"""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from neurosim.data import preparation
from neurosim.language import tr

FOLDER = Path(preparation.__file__).parent
_ERRORS = ("Unreadable", "Unknown", "WrongUnit", "UnsureMark")


class _Definition(NamedTuple):
    """One statement at the top of a module, and that module's lines as UTF-8."""

    node: ast.stmt
    lines: list[bytes]


class Included(NamedTuple):
    # From the standard library: each module, with a name to take from it or else nothing.
    imports: set[tuple[str, str]]
    source: str

    def import_lines(self, more_modules: Iterable[str] = ()) -> list[str]:
        """Write the imports, with those of some more modules, in the usual order."""
        modules = {module for module, name in self.imports if not name} | set(more_modules)
        lines = [f"import {module}" for module in sorted(modules)]
        named = sorted(each for each in self.imports if each[1])
        for module, own in groupby(named, key=lambda each: each[0]):
            lines.append(f"from {module} import {', '.join(name for _, name in own)}")
        return lines


def included(code: str) -> Included:
    """Return the definitions that this code names, with all that those need in turn."""
    definitions, imports = _package()
    needed, waiting = set[str](), _names_in(ast.parse(code))
    while waiting:
        needed.add(name := waiting.pop())
        if name in definitions:
            waiting |= _names_in(definitions[name].node) - needed
    source, was_constant = "", False
    for name, definition in definitions.items():
        if name in needed:
            is_constant = isinstance(definition.node, ast.Assign)
            source += "\n" if is_constant and was_constant else "\n\n\n"
            source, was_constant = source + _translated(definition), is_constant
    return Included({imports[name] for name in needed & imports.keys()}, source.strip())


def user_texts(node: ast.AST) -> Iterator[tuple[ast.expr, str, bool]]:
    """Yield each docstring and error message: its node, its text, and whether it is a docstring."""
    for inner in ast.walk(node):
        if isinstance(inner, ast.FunctionDef | ast.ClassDef):
            first, about = inner.body[0], ast.get_docstring(inner)
            if about and isinstance(first, ast.Expr):
                yield first.value, " ".join(about.split()), True
        elif isinstance(inner, ast.Call) and getattr(inner.func, "id", "") in _ERRORS:
            yield inner.args[0], ast.literal_eval(inner.args[0]), False


@cache
def _package() -> tuple[dict[str, _Definition], dict[str, tuple[str, str]]]:
    """Return each definition by name, after all that it uses; and each import by its name."""
    definitions: dict[str, _Definition] = {}
    imports: dict[str, tuple[str, str]] = {}
    seen = set()

    def read(path: Path) -> None:
        seen.add(path)
        source = path.read_bytes().replace(b"\r\n", b"\n")
        lines = source.split(b"\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and (module := node.module):
                if not module.startswith("neurosim."):
                    imports.update({k.name: (module, k.name) for k in node.names})
                elif (other := FOLDER / f"{module.rpartition('.')[2]}.py") not in seen:
                    read(other)
            elif isinstance(node, ast.Import):
                imports.update({k.name: (k.name, "") for k in node.names if not k.asname})
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions[node.name] = _Definition(node, lines)
            elif isinstance(node, ast.Assign):
                definitions[ast.unparse(node.targets[0])] = _Definition(node, lines)

    for path in sorted(FOLDER.glob("*.py")):
        if path not in seen:
            read(path)
    return definitions, imports


def _names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _translated(definition: _Definition) -> str:
    """Return a definition's source with its texts translated, and without its comments."""
    node, lines = definition.node, list(definition.lines)
    texts = sorted(user_texts(node), key=lambda found: found[0].lineno, reverse=True)
    last = node.end_lineno or 0
    for place, text, is_docstring in texts:
        start, stop = place.lineno - 1, place.end_lineno or 0
        literal = _docstring(tr(text), place.col_offset) if is_docstring else repr(tr(text))
        before, after = lines[start][: place.col_offset], lines[stop - 1][place.end_col_offset :]
        lines[start:stop] = [before + literal.encode() + after]
        last -= stop - start - 1
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return re.sub(r"(?m)^ *#.*\n", "", b"\n".join(lines[first - 1 : last]).decode())


def _docstring(text: str, indent: int) -> str:
    lines = textwrap.wrap(text, 92 - indent)
    closing = [""] if len(lines) > 1 else []
    return '"""' + f"\n{' ' * indent}".join([*lines, *closing]) + '"""'
