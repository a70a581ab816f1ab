"""The real data sets that `data/manifest.toml` lists. Loading never downloads anything."""

import functools
import gzip
import hashlib
import os
import tomllib
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy import platformdirs
lazy from scipy.io import loadmat

from swlib._core.paths import DATA_DIRECTORY
from swlib._core.validation import check_option
from swlib.graphs.graph import Graph

__all__ = [
    "arrays",
    "available",
    "download_folder",
    "fetched",
    "intact",
    "manifest",
    "network",
    "nodes",
    "unpacked",
]

_DOWNLOAD_ADVICE = "run `make data` (without a clone: `python -m swlib.downloads`)"
_MAX_DECOMPRESSED_BYTES = 2**26  # exceeds the size of every file in the manifest

type Entry = dict[str, Any]


def manifest() -> dict[str, Entry]:
    """Return the metadata of every data set.

    Returns
    -------
    dict
        An entry for each data set name. Every entry has `title`, `description`, `origin`,
        `version`, `terms`, `citation`, `processing` and `files` (SHA-256 checksums by path).
        A network also has `nodes` and `directed`, any other data set has `arrays`, and an optional
        one has `download`.

    Examples
    --------
    >>> from swlib import datasets
    >>> datasets.manifest()["power-grid"]["nodes"]
    4941
    """
    return tomllib.loads((DATA_DIRECTORY / "manifest.toml").read_text("utf-8"))


def download_folder() -> Path:
    """Return the directory of the optional data sets.

    Returns
    -------
    pathlib.Path
        The environment variable `SWLIB_DATA` if it is not empty, otherwise the user's cache
        directory. The directory need not exist.

    Examples
    --------
    >>> from swlib import datasets
    >>> path = datasets.download_folder() / "cat.mat"
    >>> path.name
    'cat.mat'
    """
    if directory := os.environ.get("SWLIB_DATA"):
        return Path(directory).expanduser()

    return platformdirs.user_cache_path("swlib")


def _get_entry(name: str) -> Entry:
    entries = manifest()
    return entries[check_option("name", name, entries)]


def unpacked(path: Path) -> bytes:
    """Decompress a gzip file. The caller must verify the checksum of the result.

    Parameters
    ----------
    path
        The gzip file.

    Returns
    -------
    bytes
        The first 64 MiB of the content; empty if the file is not valid gzip.

    Raises
    ------
    OSError
        If the file cannot be read.

    Examples
    --------
    >>> import gzip, pathlib, tempfile
    >>> from swlib import datasets
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "edges.gz")
    ...     _ = path.write_bytes(gzip.compress(b"0 1"))
    ...     datasets.unpacked(path)
    b'0 1'
    """
    try:
        with gzip.open(path) as file:
            return file.read(_MAX_DECOMPRESSED_BYTES)
    except gzip.BadGzipFile, EOFError, zlib.error:
        return b""


def _read_verified(entry: Entry, file: str) -> bytes:
    """Return the content of `file`, if its checksum matches the one in `entry`."""
    is_optional = "download" in entry
    path = (download_folder() if is_optional else DATA_DIRECTORY) / file
    # Mirrors compress a file differently, so the checksum is of the decompressed content.
    is_gzipped = entry.get("gzip") and not path.is_file() and Path(f"{path}.gz").is_file()
    if is_gzipped:
        path = Path(f"{path}.gz")
    if not path.is_file():
        advice = (
            f"this data set is optional, so {_DOWNLOAD_ADVICE}"
            if is_optional
            else "only the small networks ship with the installed library; "
            "clone the repository and install it with `pip install -e .`"
        )
        raise FileNotFoundError(f"{path} is missing: {advice}")
    content = unpacked(path) if is_gzipped else path.read_bytes()
    checksum, expected = hashlib.sha256(content).hexdigest(), entry["files"][file]
    if checksum != expected:
        advice = _DOWNLOAD_ADVICE if is_optional else "restore it with git, or reinstall swlib"
        raise OSError(
            f"{path} is corrupt (SHA-256 checksum {checksum}, expected {expected}): {advice}"
        )
    return content


def intact(entry: Entry, *files: str) -> bool:
    """Return whether files of a manifest entry exist and match their checksums.

    Parameters
    ----------
    entry
        A value of `manifest()`.
    *files
        Keys of `entry["files"]`; by default all of them.

    Returns
    -------
    bool
        False if any of the files is missing, unreadable or corrupt.

    Examples
    --------
    >>> from swlib import datasets
    >>> datasets.intact(datasets.manifest()["roads"], "small/roads.edges.csv.gz")
    True
    """
    try:
        for file in files or entry["files"]:
            _read_verified(entry, file)
    except OSError:
        return False
    return True


def available(name: str) -> bool:
    """Return whether a data set can be loaded.

    Parameters
    ----------
    name
        A key of `manifest()`.

    Returns
    -------
    bool
        True if every file of the data set exists and matches its checksum.

    Raises
    ------
    ValueError
        If `name` is not in the manifest.

    Examples
    --------
    >>> from swlib import datasets
    >>> datasets.available("power-grid")
    True
    """
    return intact(_get_entry(name))


def fetched() -> list[str]:
    """List the optional data sets that have been downloaded.

    Returns
    -------
    list of str
        The sorted names of those whose files all exist and match their checksums.

    Examples
    --------
    >>> from swlib import datasets
    >>> "power-grid" in datasets.fetched()  # bundled, so never downloaded
    False
    """
    return sorted(
        name for name, entry in manifest().items() if "download" in entry and intact(entry)
    )


def _open_by_suffix(entry: Entry, suffix: str) -> BytesIO | None:
    files = [file for file in entry["files"] if file.endswith(suffix)]
    return BytesIO(_read_verified(entry, files[0])) if files else None


def _read_table(entry: Entry, kind: str) -> pd.DataFrame | None:
    if (file := _open_by_suffix(entry, f".{kind}.csv.gz")) is None:
        return None
    return pd.read_csv(file, compression="gzip", dtype={"label": str}, keep_default_na=False)


@functools.cache
def _load_csv_graph(name: str) -> Graph:
    entry = _get_entry(name)
    edges, table = _read_table(entry, "edges"), _read_table(entry, "nodes")
    assert edges is not None
    return Graph(
        entry["nodes"],
        edges[["source", "target"]].to_numpy(),
        directed=entry["directed"],
        weights=edges.get("weight"),
        labels=None if table is None else table.get("label"),
    )


def _load_matlab_graph(entry: Entry, file: BytesIO) -> Graph:
    variables = loadmat(file)
    matrix = variables[entry["matrix"]]
    return Graph(
        entry["nodes"],
        np.argwhere(matrix),
        directed=entry["directed"],
        weights=matrix[matrix != 0] if matrix.max() > 1 else None,
        labels=[str(label).strip() for label in variables["Names"]],
    )


def _load_edge_list(entry: Entry, file: BytesIO) -> Graph:
    _, node_indices = np.unique(np.loadtxt(file, np.int64), return_inverse=True)
    return Graph(entry["nodes"], node_indices.reshape(-1, 2), directed=entry["directed"])


def network(name: str) -> Graph:
    """Load a real network, with its edge directions, weights and node labels.

    Self-loops are dropped and parallel edges are merged. `manifest()[name]["citation"]` gives the
    source to cite.

    Parameters
    ----------
    name
        A key of `manifest()`.

    Returns
    -------
    Graph
        The network, including its isolated nodes.

    Raises
    ------
    ValueError
        If `name` is not a network in the manifest.
    FileNotFoundError
        If a file is not installed or not downloaded.
    OSError
        If a file's checksum differs from the manifest's.

    Examples
    --------
    >>> from swlib import datasets
    >>> datasets.network("power-grid")
    Graph(4,941 nodes, 6,594 edges, undirected)
    """
    entry = _get_entry(name)
    if "nodes" not in entry:
        raise ValueError(f"name must be a network, got {name!r}; load it with arrays({name!r})")
    if "download" not in entry:
        return _load_csv_graph(name)
    (file,) = entry["files"]
    load_graph = _load_matlab_graph if "matrix" in entry else _load_edge_list
    return load_graph(entry, BytesIO(_read_verified(entry, file)))


def nodes(name: str) -> pd.DataFrame:
    """Load the node attributes of a network.

    Parameters
    ----------
    name
        A key of `manifest()`.

    Returns
    -------
    pandas.DataFrame
        A row for each node of `network(name)`, with those of the columns `label`, `x` and `y`
        that the data set has.

    Raises
    ------
    ValueError
        If `name` is not a network in the manifest.
    FileNotFoundError
        If a file is not installed or not downloaded.
    OSError
        If a file's checksum differs from the manifest's.

    Examples
    --------
    >>> from swlib import datasets
    >>> datasets.nodes("flights").shape
    (305, 3)
    """
    if (table := _read_table(_get_entry(name), "nodes")) is not None:
        return table
    graph = network(name)
    columns = {} if graph.labels is None else {"label": graph.labels}
    return pd.DataFrame(columns, index=range(graph.n_nodes))


def _parse_idx(content: bytes) -> np.ndarray:
    """Parse an IDX file (MNIST's format) into labels, or a row of pixels for each image."""
    dimension_count, item_count = content[3], int.from_bytes(content[4:8])
    values = np.frombuffer(content, np.uint8, offset=4 + 4 * dimension_count).copy()
    return values if dimension_count == 1 else values.reshape(item_count, -1)


def arrays(name: str) -> dict[str, np.ndarray]:
    """Load a data set that is not a network.

    The wheel contains none of these: each needs a clone of the repository or a download.

    Parameters
    ----------
    name
        A key of `manifest()`.

    Returns
    -------
    dict
        The NumPy arrays by name. `manifest()[name]["arrays"]` describes each.

    Raises
    ------
    ValueError
        If `name` is a network, or is not in the manifest.
    FileNotFoundError
        If a file is not installed or not downloaded.
    OSError
        If a file's checksum differs from the manifest's.

    Examples
    --------
    >>> from swlib import datasets
    >>> list(datasets.manifest()["fmri"]["arrays"])
    ['series', 'positions', 'hemisphere']
    >>> if datasets.available("fmri"):
    ...     series = datasets.arrays("fmri")["series"]  # shape (4687, 652)
    """
    entry = _get_entry(name)
    if "idx" in entry:
        return {key: _parse_idx(_read_verified(entry, file)) for key, file in entry["idx"].items()}
    if (file := _open_by_suffix(entry, ".npz")) is None:
        raise ValueError(
            f"name must be an array data set, got {name!r}; load it with network({name!r})"
        )
    with np.load(file, allow_pickle=False) as archive:
        return dict(archive)
