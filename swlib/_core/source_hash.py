"""Hashes of source files, which key the caches of kernels, sweeps and chapters."""

import ast
import functools
import hashlib
import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path

from swlib._core.paths import DATA_DIRECTORY, PACKAGE_DIRECTORY


def hash_files(paths: Iterable[Path]) -> str:
    """Hash the names and contents of files, independently of their order and location."""
    entries = (path.name.encode() + hashlib.sha256(path.read_bytes()).digest() for path in paths)
    return hashlib.sha256(b"".join(sorted(entries))).hexdigest()


@functools.cache
def hash_library() -> str:
    """Hash swlib's source and its data manifest, which holds the data's checksums."""
    return hash_files([*PACKAGE_DIRECTORY.rglob("*.py"), DATA_DIRECTORY / "manifest.toml"])


def _iter_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield nested statements; `ast.walk` would also visit every expression."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield child
            yield from _iter_statements(child)


@functools.cache
def find_imports(source: Path) -> frozenset[Path]:
    """Return the swlib modules that `source` imports: eagerly, lazily or in a function."""
    root = PACKAGE_DIRECTORY.parent
    names: list[str] = []
    for node in _iter_statements(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                # `import a.b` binds `a`, through which the rest of the package is reachable.
                names += [alias.name, alias.name if alias.asname else alias.name.split(".")[0]]
        elif isinstance(node, ast.ImportFrom):
            package = ".".join(source.parent.relative_to(root).parts) if node.level else None
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    stems = [root.joinpath(*name.split(".")) for name in names if name.split(".")[0] == "swlib"]
    candidates = (path for stem in stems for path in (stem / "__init__.py", Path(f"{stem}.py")))
    return frozenset(filter(Path.is_file, candidates))


@functools.cache
def hash_imports(source: Path) -> str:
    """Hash the swlib modules that `source` imports, directly or transitively."""
    visited: set[Path] = set()
    pending = set(find_imports(source))
    while pending:
        visited.add(module := pending.pop())
        pending |= find_imports(module) - visited
    return hash_files(visited)
