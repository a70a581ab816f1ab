"""Every entry of the API reference documents its parameters and result, with an example."""

import doctest
import inspect
import re

import pytest

from tests.run_examples import iter_public_objects

OBJECTS = dict(iter_public_objects())


def find_undocumented(function, docstring):
    signature = inspect.signature(function)
    headings = " ".join(re.findall(r"(?m)^[\w*, ]+(?=$| :)", docstring))
    missing = set(signature.parameters) - {"self", "cls", *re.findall(r"\w+", headings)}
    if signature.return_annotation not in (None, signature.empty) and "Returns\n" not in docstring:
        missing.add("Returns")
    return missing


@pytest.mark.parametrize("name", OBJECTS)
def test_docstring_is_complete(name):
    value = OBJECTS[name]
    docstring = inspect.getdoc(value)
    assert "Examples\n--------\n" in docstring
    assert not find_undocumented(value, docstring)
    for method_name, method in vars(value).items() if inspect.isclass(value) else ():
        if inspect.isfunction(method) and not method_name.startswith("_"):
            assert not find_undocumented(method, inspect.getdoc(method)), method_name


@pytest.mark.parametrize("name", [name for name in OBJECTS if name.startswith("swlib.book.")])
def test_book_example_is_self_contained(name):
    """The other packages' examples run in a plain install: see `test_install.py`."""
    for test in doctest.DocTestFinder().find(OBJECTS[name], name, globs={}):
        assert doctest.DocTestRunner().run(test).failed == 0
