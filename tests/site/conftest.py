import pytest

from swlib.book._builder.runner import Build
from swlib.book._builder.site import build_book


@pytest.fixture(scope="session")
def quick_site(root, tmp_path_factory):
    """The whole book, executed at quick scale, outside `_build`."""
    return build_book(Build(root, tmp_path_factory.mktemp("book"), scale="quick")).parent
