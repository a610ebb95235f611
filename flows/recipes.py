"""Hashes the code that a stage uses, so that it runs again when that changes, and only then."""

import ast
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from avatar.store.book import digest

# These keep the books and report progress. What a stage makes does not depend on them.
BOOKKEEPING = (
    "avatar.console",
    "avatar.flows.job",
    "avatar.flows.recipes",
    "avatar.flows.removal",
    "avatar.flows.versions",
    "avatar.store.book",
    "avatar.store.revision",
)


def recipe(stage: Callable[..., Any], *settings: object) -> str:
    return digest(repr([_code_hash(stage), *settings]))


@cache
def _code_hash(stage: Callable[..., Any]) -> str:
    """Of the stage, what it calls in its own file, and every module of ours that those import."""
    used = list(_reached(_parsed(Path(inspect.getfile(stage))), stage.__name__))
    waiting = [name for node in used for name in _imports(node)]
    modules: dict[str, str] = {}
    while waiting:
        if (name := waiting.pop()) not in modules and (path := _source(name)):
            modules[name] = _module_hash(path)
            waiting += _imports(_parsed(path))
    return digest(repr([sorted(map(ast.dump, used)), sorted(modules.items())]))


@cache
def _parsed(path: Path) -> ast.Module:
    """Without comments, layout or docstrings."""
    tree = ast.parse(path.read_bytes())
    for node in _statements(tree):
        has_docstring = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if has_docstring and ast.get_docstring(node, clean=False) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return tree


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but several times as quick, since it passes over expressions."""
    yield node
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _reached(module: ast.Module, start: str) -> Iterator[ast.stmt]:
    """The definitions and imports of a module that one of its names leads to."""
    defined: dict[str, ast.stmt] = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined[node.name] = node
        elif isinstance(node, ast.Assign):
            defined |= {ast.unparse(target): node for target in node.targets}
        elif isinstance(node, ast.ImportFrom):
            defined |= {
                each.asname or each.name: ast.ImportFrom(node.module, [each], 0) for each in node.names
            }
    waiting = [start]
    while waiting:
        if found := defined.pop(waiting.pop(), None):
            yield found
            waiting += [each.id for each in ast.walk(found) if isinstance(each, ast.Name)]


def _imports(tree: ast.AST) -> Iterator[str]:
    """Our modules, and names in them that may be modules too."""
    for node in _statements(tree):
        if isinstance(node, ast.ImportFrom) and (module := node.module or "").startswith("avatar."):
            yield from [module, *(f"{module}.{each.name}" for each in node.names)]


@cache
def _source(module: str) -> Path | None:
    """Found without importing it, which for some takes seconds."""
    _, top, *rest = module.split(".")
    # These three may lie outside the package's folder.
    is_mapped = top in ("extractors", "flows", "schemas")
    package = import_module(f"avatar.{top}" if is_mapped else "avatar")
    place = Path(package.__path__[0], *(rest if is_mapped else [top, *rest]))
    paths = place / "__init__.py", place.with_suffix(".py")
    return None if module in BOOKKEEPING else next((path for path in paths if path.is_file()), None)


@cache
def _module_hash(path: Path) -> str:
    """With the prompts beside it, and the word lists and weights that it names."""
    code = ast.dump(_parsed(path))
    beside = [
        each
        for each in path.parent.iterdir()
        if each.suffix != ".py" and each.is_file() and (each.stem == path.stem or each.name in code)
    ]
    files = sorted([*beside, *path.parent.glob("prompts/*"), *path.parent.glob("examples/*")])
    return digest(code.encode() + b"".join(each.read_bytes() for each in files))
