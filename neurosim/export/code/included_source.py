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
# The messages of these exceptions are translated, as the docstrings are.
_ERRORS = ("Unreadable", "Unknown", "WrongUnit", "UnsureMark")
_NO_BREAK = "\N{NO-BREAK SPACE}"


class _Definition(NamedTuple):
    """One statement at the top of a module, and that module's lines as UTF-8."""

    node: ast.stmt
    lines: list[bytes]


class _ParsedModules(NamedTuple):
    """What some modules define and import, by name. A definition comes after all that it uses."""

    definitions: dict[str, _Definition]
    imports: dict[str, tuple[str, str]]


class Included(NamedTuple):
    """Source that was copied, and the imports that it needs."""

    # ("math", "") stands for `import math`, and ("math", "pi") for `from math import pi`.
    imports: set[tuple[str, str]]
    source: str


def import_lines(imports: set[tuple[str, str]], more_modules: Iterable[str] = ()) -> list[str]:
    """Return the statements for the imports of an `Included` and some more modules, sorted."""
    modules = {module for module, name in imports if not name} | set(more_modules)
    lines = [f"import {module}" for module in sorted(modules)]
    named = sorted((module, name) for module, name in imports if name)
    for module, pairs in groupby(named, key=lambda pair: pair[0]):
        lines.append(f"from {module} import {', '.join(name for _, name in pairs)}")
    return lines


def included(code: str) -> Included:
    """Return the preparation's definitions that this code names, and all that those need."""
    return _copy(_names_in(ast.parse(code)), _read_preparation())


def included_function(function: Callable[..., object]) -> Included:
    """Return a function with what it needs from its own module, and without type annotations.

    Raise ValueError if one of their names is also defined in `data/preparation`. A script would
    hold both definitions, and the later would silently replace the earlier.
    """
    modules = _read(Path(inspect.getfile(function)), keep_annotations=False)
    copied_names = _needed_names({function.__name__}, modules) & modules.definitions.keys()
    clashes = copied_names & _read_preparation().definitions.keys()
    if clashes:
        raise ValueError(
            f"{function.__module__} and data/preparation both define {', '.join(sorted(clashes))}. "
            "Exported scripts copy from both, so rename one of them."
        )
    return _copy({function.__name__}, modules)


def _read_preparation() -> _ParsedModules:
    return _read(*sorted(FOLDER.glob("*.py")))


def _needed_names(names: set[str], modules: _ParsedModules) -> set[str]:
    """Return these names, those that their definitions use, and so on."""
    needed: set[str] = set()
    waiting = set(names)
    while waiting:
        name = waiting.pop()
        needed.add(name)
        if name in modules.definitions:
            waiting |= _names_in(modules.definitions[name].node) - needed
    return needed


def _copy(names: set[str], modules: _ParsedModules) -> Included:
    """Return the definitions that have these names, and all that those need in turn."""
    needed = _needed_names(names, modules)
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
            first = inner.body[0]
            docstring = ast.get_docstring(inner)
            if docstring and isinstance(first, ast.Expr):
                paragraphs = [" ".join(part.split()) for part in docstring.split("\n\n")]
                yield first.value, "\n\n".join(paragraphs), True
        elif isinstance(inner, ast.Call) and getattr(inner.func, "id", "") in _ERRORS:
            yield inner.args[0], ast.literal_eval(inner.args[0]), False


@cache
def _read(*paths: Path, keep_annotations: bool = True) -> _ParsedModules:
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
    return _ParsedModules(definitions, imports)


def _without_annotations(source: bytes) -> bytes:
    """Return source without the types of arguments, results and assignments, in its own layout."""
    annotations: list[tuple[ast.expr, bytes]] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.returns:
            annotations.append((node.returns, b" -> "))
        elif isinstance(node, ast.arg | ast.AnnAssign) and node.annotation:
            annotations.append((node.annotation, b": "))
    # Cutting from the end backwards keeps the places of the remaining annotations right.
    annotations.sort(key=lambda found: (found[0].lineno, found[0].col_offset), reverse=True)
    lines = source.split(b"\n")
    for annotation, sign in annotations:
        start = annotation.lineno - 1
        stop = annotation.end_lineno or 0
        before = lines[start][: annotation.col_offset].removesuffix(sign)
        after = lines[stop - 1][annotation.end_col_offset :]
        lines[start:stop] = [before + after]
    return re.sub(rb"(?ms)^(def \w+)\(\n(.*?)^\):", _signature_on_one_line, b"\n".join(lines))


def _signature_on_one_line(signature: re.Match[bytes]) -> bytes:
    """Join the arguments that only their types had spread over several lines."""
    name, arguments = signature.groups()
    return name + b"(" + b" ".join(arguments.split()).rstrip(b",") + b"):"


def _names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _translated(definition: _Definition) -> str:
    """Return a definition's source with its texts translated, and without its comments."""
    node = definition.node
    lines = list(definition.lines)
    last_line = node.end_lineno or 0
    # Replacing from the bottom up keeps the line numbers of the remaining texts right.
    texts = sorted(user_texts(node), key=lambda found: found[0].lineno, reverse=True)
    for text_node, text, is_docstring in texts:
        start = text_node.lineno - 1
        stop = text_node.end_lineno or 0
        literal = _docstring(tr(text), text_node.col_offset) if is_docstring else repr(tr(text))
        before = lines[start][: text_node.col_offset]
        after = lines[stop - 1][text_node.end_col_offset :]
        lines[start:stop] = [before + literal.encode() + after]
        last_line -= stop - start - 1
    first_line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    source = b"\n".join(lines[first_line - 1 : last_line]).decode()
    return re.sub(r"(?m)^ *#.*\n", "", source)


def _docstring(text: str, indent: int) -> str:
    """Return a docstring's literal, wrapped for a place that is indented by so many spaces."""
    margin = " " * indent
    # A shape such as (positions, units) stays on one line.
    text = re.sub(r"\w+ \([^()]*,[^()]*\)", lambda shape: shape[0].replace(" ", _NO_BREAK), text)
    paragraphs = [textwrap.fill(paragraph, 92 - indent) for paragraph in text.split("\n\n")]
    wrapped = "\n\n".join(paragraphs).replace(_NO_BREAK, " ")
    # After more than one line, the closing quotes get a line of their own.
    ending = f"\n{margin}" if "\n" in wrapped else ""
    return '"""' + textwrap.indent(wrapped, margin).lstrip() + ending + '"""'
