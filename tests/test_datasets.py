import hashlib
import shutil

import numpy as np
import platformdirs
import pytest
from scipy.spatial import KDTree

import swlib as sw
from swlib import datasets

MANIFEST = datasets.manifest()
OPTIONAL = sorted(name for name, entry in MANIFEST.items() if "download" in entry)
BUNDLED = [name for name in MANIFEST if name not in OPTIONAL]

# N, M, C, L over connected pairs, and global and local efficiency, ignoring direction.
# Measured on the original files without swlib.
REFERENCE = {
    "celegans": (282, 1973, 0.278, 2.630, 0.416, 0.485),
    "celegans-full": (297, 2148, 0.292, 2.455, 0.445, 0.513),
    "celegans-varshney": (279, 2287, 0.337, 2.436, 0.450, 0.577),
    "power-grid": (4941, 6594, 0.080, 18.989, 0.063, 0.085),
    "internet": (22963, 48436, 0.230, 3.842, 0.276, 0.242),
    "coauthors": (16726, 47594, 0.620, 6.628, 0.111, 0.660),
    "email": (36692, 183831, 0.497, 4.025, 0.221, 0.557),
    "blogs": (1490, 16715, 0.263, 2.738, 0.268, 0.413),
    "food-web": (161, 591, 0.019, 2.793, 0.409, 0.028),
    "words": (112, 425, 0.173, 2.536, 0.442, 0.280),
    "ecoli": (1805, 6619, 0.247, 2.985, 0.363, 0.334),
    "flights": (305, 2834, 0.657, 2.326, 0.468, 0.742),
    "roads": (2642, 3303, 0.016, 35.349, 0.040, 0.016),
    "internet-2000": (6474, 12572, 0.252, 3.705, 0.290, 0.264),
    "macaque-visual": (32, 194, 0.649, 1.659, 0.687, 0.822),
    "macaque": (71, 438, 0.503, 2.245, 0.524, 0.704),
    "cat": (52, 515, 0.664, 1.636, 0.690, 0.831),
}


def load_or_skip(name):
    if name in OPTIONAL and not datasets.available(name):
        pytest.skip("optional data: run `make data`")
    return datasets.network(name)


@pytest.fixture
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SWLIB_DATA", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_files_have_their_checksums(name):
    for file, checksum in MANIFEST[name]["files"].items():
        assert hashlib.sha256((datasets.DATA_DIRECTORY / file).read_bytes()).hexdigest() == checksum
    assert datasets.available(name)


def test_every_bundled_file_is_listed_and_they_fit_in_20_mb():
    bundled_paths = [
        *datasets.DATA_DIRECTORY.glob("small/*"),
        *datasets.DATA_DIRECTORY.glob("large/*"),
    ]
    manifest_paths = {
        datasets.DATA_DIRECTORY / file for name in BUNDLED for file in MANIFEST[name]["files"]
    }
    assert set(bundled_paths) == manifest_paths
    assert sum(path.stat().st_size for path in bundled_paths) <= 20e6


@pytest.mark.parametrize("name", MANIFEST)
def test_every_data_set_has_provenance_and_is_in_the_manual(name):
    for key in ["title", "description", "origin", "version", "terms", "citation", "processing"]:
        assert MANIFEST[name][key]
    assert f"| `{name}`" in (datasets.DATA_DIRECTORY.parent / "docs/data.md").read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in MANIFEST if "nodes" in MANIFEST[name]])
def test_networks_match_the_reference_values(name):
    graph = load_or_skip(name).to_undirected()
    length = sw.path_length(graph, unreachable="skip")
    measured = sw.clustering(graph), length, sw.global_efficiency(graph), sw.local_efficiency(graph)
    assert (graph.n_nodes, graph.n_edges, *measured) == pytest.approx(REFERENCE[name], abs=5e-4)
    assert len(datasets.nodes(name)) == graph.n_nodes


@pytest.mark.parametrize(
    ("name", "expected"), [("macaque-visual", (315, 0.554, 1.762)), ("cat", (818, 0.552, 1.808))]
)
def test_cortices_match_the_directed_reference_values(name, expected):
    graph = load_or_skip(name)
    length = sw.path_length(graph, unreachable="skip")
    measured = graph.n_edges, sw.clustering(graph, convention="arcs"), length
    assert measured == pytest.approx(expected, abs=5e-4)


def test_cortices_keep_labels_weights_and_direction():
    visual, cat = load_or_skip("macaque-visual"), load_or_skip("cat")
    assert visual.weights is None
    assert set(cat.weights) == {1, 2, 3}
    assert datasets.nodes("cat")["label"][:4].tolist() == ["17", "18", "19", "PLLS"]
    assert visual.to_networkx().in_degree["MDP"] == 0 < visual.to_networkx().out_degree["MDP"]


def test_nodes_have_labels_and_coordinates():
    airports = datasets.nodes("flights").set_index("label")
    assert airports.loc["JFK"].tolist() == pytest.approx([-73.78, 40.64], abs=0.01)
    assert datasets.network("flights").labels == tuple(airports.index)


@pytest.mark.parametrize("name", [name for name in MANIFEST if "arrays" in MANIFEST[name]])
def test_arrays_match_the_manifest_and_are_finite(name):
    arrays = datasets.arrays(name)
    assert list(arrays) == list(MANIFEST[name]["arrays"])
    assert all(np.isfinite(a).all() for a in arrays.values() if a.dtype.kind != "U")


def test_fmri_is_standardised_and_aligned_with_its_positions():
    scan = datasets.arrays("fmri")
    z, positions = scan["series"] / 16, scan["positions"]
    assert z.mean(axis=1) == pytest.approx(0, abs=0.005)
    assert z.std(axis=1) == pytest.approx(1, abs=0.005)
    assert np.mean((positions[:, 0] < 0) == (scan["hemisphere"] == "left")) > 0.99
    nearest = KDTree(positions).query(positions, 2)[1][:, 1]
    shuffled = np.random.default_rng(0).permutation(len(z))
    assert np.mean(z * z[nearest]) > 0.5 > 0.2 > np.mean(z * z[shuffled])


def test_human_connectomes_are_aligned_with_their_regions():
    connectomes = datasets.arrays("human-connectomes")
    fibres = connectomes["streamlines"].sum(axis=0)
    assert connectomes["streamlines"].shape == connectomes["lengths"].shape == (5, 94, 94)
    assert connectomes["series"].shape == (5, 94, 355)
    is_left = np.char.endswith(connectomes["regions"], "_L")
    assert fibres[is_left][:, is_left].sum() > 3 * fibres[is_left][:, ~is_left].sum()


def test_spikes_are_sorted_and_keep_their_units():
    recording = datasets.arrays("spikes")
    assert len(recording["times"]) == 98_794
    assert (np.diff(recording["times"]) >= 0).all()
    assert np.bincount(recording["units"])[[0, 1, 14]].tolist() == [8764, 6879, 1588]
    assert recording["locations"].tolist() == ["adn"] * 7 + ["ca1"] * 8
    assert recording["epochs"].tolist() == [[0, 600], [600, 1200]]


@pytest.mark.parametrize(
    ("target", "split"), [("thrombin", [2201, 553]), ("factor-x", [2476, 621])]
)
def test_molecules_keep_the_published_split_and_predict_activity(target, split):
    table = datasets.arrays("molecules")
    is_target = table["target"] == target
    x = np.log1p(table["features"][is_target] / 1)
    y = table["activity"][is_target]
    is_test = table["test"][is_target]
    assert np.bincount(is_test).tolist() == split
    x, y = x - x[~is_test].mean(axis=0), y - y[~is_test].mean()
    weights = np.linalg.solve(
        x[~is_test].T @ x[~is_test] + 50 * np.eye(1024), x[~is_test].T @ y[~is_test]
    )
    assert np.mean((x[is_test] @ weights - y[is_test]) ** 2) < 0.5 * y[is_test].var()


@pytest.mark.parametrize(
    ("name", "first_labels"), [("mnist", [5, 0, 4, 1, 9]), ("fashion-mnist", [9, 0, 0, 3, 0])]
)
def test_images_are_aligned_with_their_labels(name, first_labels):
    data = datasets.arrays(name)
    assert [a.shape for a in data.values()] == [(10_000, 784), (10_000,), (2000, 784), (2000,)]
    assert data["train_labels"][:5].tolist() == first_labels
    means = [data["train_images"][data["train_labels"] == k].mean(axis=0) for k in range(10)]
    nearest = KDTree(means).query(data["test_images"])[1]
    assert np.mean(nearest == data["test_labels"]) > 0.6


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist"])
def test_the_full_images_begin_with_the_bundled_ones(name):
    if not datasets.available(f"{name}-full"):
        pytest.skip("optional data: run `make data`")
    full, bundled = datasets.arrays(f"{name}-full"), datasets.arrays(name)
    assert [len(array) for array in full.values()] == [60_000, 60_000, 10_000, 10_000]
    assert list(full) == list(bundled)
    assert all(np.array_equal(full[key][: len(array)], array) for key, array in bundled.items())


@pytest.mark.parametrize(
    ("loader", "name", "message"),
    [
        (datasets.network, "dog", "must be one of .*'cat'"),
        (datasets.available, None, "must be one of"),
        (datasets.network, "fmri", r"arrays\('fmri'\)"),
        (datasets.nodes, "fmri", "must be a network, got 'fmri'"),
        (datasets.arrays, "cat", r"network\('cat'\)"),
    ],
)
def test_invalid_name_raises(loader, name, message):
    with pytest.raises(ValueError, match=message):
        loader(name)


@pytest.mark.parametrize("name", OPTIONAL)
def test_missing_optional_data_names_the_command(name, empty_directory):
    with pytest.raises(FileNotFoundError, match="make data"):
        (datasets.network if "nodes" in MANIFEST[name] else datasets.arrays)(name)
    assert not datasets.available(name)
    assert datasets.fetched() == []
    assert list(empty_directory.iterdir()) == []


def test_corrupt_optional_data_raises(empty_directory):
    (empty_directory / "as20000102.txt").write_text("0\t1\n")
    with pytest.raises(OSError, match=r"as20000102.txt is corrupt.*checksum.*make data"):
        datasets.network("internet-2000")
    assert datasets.fetched() == []


def test_missing_or_corrupt_bundled_data_raises(tmp_path, monkeypatch):
    shutil.copy(datasets.DATA_DIRECTORY / "manifest.toml", tmp_path)
    monkeypatch.setattr(datasets, "DATA_DIRECTORY", tmp_path)
    with pytest.raises(FileNotFoundError, match="clone the repository"):
        datasets.arrays("spikes")
    (tmp_path / "large").mkdir()
    np.savez(tmp_path / "large/spikes.npz", times=[1.0])
    with pytest.raises(OSError, match="corrupt"):
        datasets.arrays("spikes")
    assert not datasets.available("spikes")


def test_download_directory_defaults_to_the_user_cache(monkeypatch):
    monkeypatch.setenv("SWLIB_DATA", "")
    assert datasets.download_folder() == platformdirs.user_cache_path("swlib")
