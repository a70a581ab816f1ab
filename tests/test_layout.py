"""Imports point one way, with no cycle, whether they are eager, lazy or inside a function."""

from graphlib import TopologicalSorter

from swlib._core.paths import PACKAGE_DIRECTORY
from swlib._core.source_hash import find_imports

# A package may import only itself and packages of a lower rank. Topic packages have rank 4.
RANKS = {"_core": 0, "style": 0, "_sweep": 1, "graphs": 1, "io": 2, "datasets": 2, "tails": 2}
RANKS |= {"downloads": 3, "cli": 5, "book": 5, "__main__": 6, "__init__": 6}


def is_parent_package(module, source):
    """`from package import module` names the package's __init__ too, which is no dependency."""
    return module.name == "__init__.py" and source.is_relative_to(module.parent)


IMPORTS = {
    source: {module for module in find_imports(source) if not is_parent_package(module, source)}
    for source in PACKAGE_DIRECTORY.rglob("*.py")
}


def get_package(source):
    return source.relative_to(PACKAGE_DIRECTORY).parts[0].removesuffix(".py")


def test_no_module_is_in_an_import_cycle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(IMPORTS)  # or CycleError


def test_packages_import_only_lower_ranks():
    pairs = {(get_package(a), get_package(b)) for a, modules in IMPORTS.items() for b in modules}
    assert ("graphs", "_core") in pairs
    assert not {(a, b) for a, b in pairs if a != b and RANKS.get(a, 4) <= RANKS.get(b, 4)}
