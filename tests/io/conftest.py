import pytest

import swlib as sw


@pytest.fixture
def read_network(tmp_path):
    """Write text or bytes to a file, and read it."""

    def write_and_read(content, name="network.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return sw.read_graph(path, **options)

    return write_and_read
