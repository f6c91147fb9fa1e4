"""Copying definitions from neurosim's source into a script, in the user's language.

A script reads its examples with the very code of `data/preparation`, and computes its layers with
the functions that open the files of `engine/layers`. It needs only NumPy. The source is read when
a script is written, so an installed build must keep its .py files.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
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


class _Modules(NamedTuple):
    """What some modules define and import, by name. A definition comes after all that it uses."""

    definitions: dict[str, _Definition]
    imports: dict[str, tuple[str, str]]


class Included(NamedTuple):
    """Source that was copied, and the imports that it needs."""

    # Each module, with a name to take from it or else nothing.
    imports: set[tuple[str, str]]
    source: str

    def import_lines(self, more_modules: Iterable[str] = ()) -> list[str]:
        """Write the imports, with those of some more modules, in the usual order."""
        modules = {module for module, name in self.imports if not name} | set(more_modules)
        lines = [f"import {module}" for module in sorted(modules)]
        named = sorted((module, name) for module, name in self.imports if name)
        for module, pairs in groupby(named, key=lambda pair: pair[0]):
            lines.append(f"from {module} import {', '.join(name for _, name in pairs)}")
        return lines


def included(code: str) -> Included:
    """Return the preparation's definitions that this code names, and all that those need."""
    modules = _read(*sorted(FOLDER.glob("*.py")))
    return _copy(_names_in(ast.parse(code)), modules)


def included_function(function: Callable[..., object]) -> Included:
    """Return a function with what it needs from its own module, and without type annotations."""
    modules = _read(Path(inspect.getfile(function)), keep_annotations=False)
    return _copy({function.__name__}, modules)


def _copy(names: set[str], modules: _Modules) -> Included:
    """Return the definitions that have these names, and all that those need in turn."""
    needed: set[str] = set()
    waiting = set(names)
    while waiting:
        name = waiting.pop()
        needed.add(name)
        if name in modules.definitions:
            waiting |= _names_in(modules.definitions[name].node) - needed
    source = ""
    was_constant = False
    for name, definition in modules.definitions.items():
        if name in needed:
            is_constant = isinstance(definition.node, ast.Assign)
            source += "\n" if is_constant and was_constant else "\n\n\n"
            source += _translated(definition)
            was_constant = is_constant
    imports = {modules.imports[name] for name in needed & modules.imports.keys()}
    return Included(imports, source.strip())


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
def _read(*paths: Path, keep_annotations: bool = True) -> _Modules:
    """Parse these modules, each after those of them that it imports."""
    definitions: dict[str, _Definition] = {}
    imports: dict[str, tuple[str, str]] = {}
    unread = {path.stem: path for path in paths}

    def read(stem: str) -> None:
        if stem not in unread:
            return
        source = unread.pop(stem).read_bytes().replace(b"\r\n", b"\n")
        if not keep_annotations:
            source = _without_annotations(source)
        lines = source.split(b"\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and node.module:
                if node.module.startswith("neurosim."):
                    read(node.module.rpartition(".")[2])
                else:
                    imports.update({alias.name: (node.module, alias.name) for alias in node.names})
            elif isinstance(node, ast.Import):
                plain = [alias.name for alias in node.names if not alias.asname]
                imports.update({name: (name, "") for name in plain})
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions[node.name] = _Definition(node, lines)
            elif isinstance(node, ast.Assign):
                definitions[ast.unparse(node.targets[0])] = _Definition(node, lines)

    for path in paths:
        read(path.stem)
    return _Modules(definitions, imports)


class _AnnotationRemover(ast.NodeTransformer):
    """Takes the types off arguments, results and assignments."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value is None:
            return node
        return ast.copy_location(ast.Assign([node.target], node.value), node)


def _without_annotations(source: bytes) -> bytes:
    return ast.unparse(_AnnotationRemover().visit(ast.parse(source))).encode()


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
