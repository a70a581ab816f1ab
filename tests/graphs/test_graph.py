import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import swlib as sw
from swlib.graphs.convert import convert_graph

MATRIX = np.array([[0, 2.0, 0], [-1.0, 0, 0.5], [0, 0, 0]])
DIRECTED = sw.Graph(3, [(0, 1), (1, 0), (1, 2)], directed=True, weights=[2, -1, 0.5])


def test_self_loops_are_dropped_and_duplicates_summed():
    g = sw.Graph(3, [(1, 0), (0, 1), (2, 2), (1, 2)], weights=[1, 2, 9, -4])
    assert g.edges.tolist() == [[0, 1], [1, 2]]
    assert g.edge_weights.tolist() == [3, -4]


def test_graph_is_immutable():
    g = pickle.loads(pickle.dumps(DIRECTED))
    assert g == DIRECTED
    with pytest.raises(AttributeError):
        g.directed = False
    with pytest.raises(ValueError, match="WRITEABLE"):
        g.indices.flags.writeable = True
    g.to_scipy().data[:] = 0
    assert g == DIRECTED


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        np.asfortranarray,
        np.ndarray.tolist,
        sparse.coo_array,
        sparse.csc_matrix,
        pd.DataFrame,
        lambda matrix: nx.from_numpy_array(matrix, create_using=nx.DiGraph),
    ],
)
def test_every_input_type_gives_the_same_graph(convert):
    assert sw.as_graph(convert(MATRIX)) == DIRECTED


def test_round_trips():
    g = sw.as_graph(nx.les_miserables_graph())
    assert nx.utils.graphs_equal(g.to_networkx(), nx.les_miserables_graph())
    assert np.array_equal(DIRECTED.to_scipy().toarray(), MATRIX)
    assert np.array_equal(DIRECTED.reverse().to_scipy().toarray(), MATRIX.T)
    assert np.array_equal(DIRECTED.to_undirected().to_scipy().toarray(), MATRIX + MATRIX.T)
    assert np.array_equal(DIRECTED.subgraph([2, 1]).to_scipy().toarray(), [[0, 0], [0.5, 0]])


def test_dataframe_columns_are_aligned_by_label():
    frame = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))
    g = sw.as_graph(frame[["c", "a", "b"]])
    assert g.labels == ("a", "b", "c")
    assert np.array_equal(g.to_scipy().toarray(), MATRIX)


def test_symmetry_up_to_rounding_is_undirected():
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(30, 50)))
    assert not sw.as_graph(matrix).directed


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_errors_near_zero_are_symmetric(dtype):
    rng = np.random.default_rng(0)
    matrix = np.corrcoef(rng.normal(size=(60, 500))) + rng.normal(0, 1e-7, (60, 60))
    matrix[3, 4], matrix[4, 3], matrix[5, 6], matrix[6, 5] = 2e-8, 0, 1e-8, -1e-8
    g = sw.as_graph(matrix.astype(np.float32).astype(dtype))
    assert (g.directed, g.n_edges) == (False, 60 * 59 // 2 - 1)
    matrix[7, 8] += 1e-3
    assert sw.as_graph(matrix.astype(dtype)).directed


def test_counts_have_no_rounding_errors():
    assert sw.as_graph([[0, 10**9, 1], [10**9, 0, 0], [0, 0, 0]]).directed


@pytest.mark.parametrize("fill_value", [0, np.nan])
@pytest.mark.parametrize("transpose", [np.asarray, np.transpose])
@pytest.mark.parametrize("directed", [None, True, False])
def test_triangular_matrix_is_read_as_from_a_file(tmp_path, fill_value, transpose, directed):
    upper = np.array([[0, 2.0, 0], [0, 0, 3], [0, 0, 0]])
    matrix = transpose(np.where(np.tri(3, k=-1), fill_value, upper))
    np.save(tmp_path / "a.npy", matrix)
    g = sw.as_graph(matrix, directed=directed)
    assert g == sw.read_graph(tmp_path / "a.npy", directed=directed)
    assert np.array_equal(g.to_scipy().toarray(), transpose(upper) if directed else upper + upper.T)


def test_repeated_unweighted_edges_are_summed_as_strengths(tmp_path):
    edges = [("a", "b")] * 3 + [("b", "c"), ("c", "b"), ("a", "c"), ("c", "d")]
    (tmp_path / "a.csv").write_text("".join(f"{u},{v}\n" for u, v in edges))
    weighted = nx.Graph()
    weighted.add_weighted_edges_from([("a", "b", 3), ("b", "c", 2), ("a", "c", 1), ("c", "d", 1)])
    expected = nx.average_clustering(weighted, weight="weight")
    from_file = pickle.loads(pickle.dumps(sw.read_graph(tmp_path / "a.csv")))
    for graph in (nx.MultiGraph(edges), from_file, from_file.subgraph([3, 2, 1, 0])):
        assert sw.as_graph(graph).weights is None
        assert sw.clustering(graph, weights="strength") == pytest.approx(expected)
        assert sw.path_length(graph, weights="length") == pytest.approx(8 / 6)
    g = convert_graph(nx.MultiDiGraph(edges), directed=False, weights="strength")
    assert g == sw.as_graph(weighted)


def test_edges_listed_in_both_directions_are_not_doubled(tmp_path):
    (tmp_path / "a.csv").write_text("1,2\n2,1\n2,3\n3,2\n")
    assert sw.read_graph(tmp_path / "a.csv").multiplicities is None


@pytest.mark.parametrize(
    "measure",
    [sw.clustering, sw.transitivity, sw.path_length, sw.global_efficiency, sw.local_efficiency],
)
def test_measures_reject_negative_entries(measure):
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(10, 50)))
    with pytest.raises(ValueError, match="negative weights"):
        measure(matrix)
    assert measure(matrix > -1) == pytest.approx(1)


def test_inhibitory_arcs_of_a_sparse_directed_graph_are_edges():
    g = sw.Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)], directed=True, weights=[1, -1, 1, -1])
    assert sw.path_length(g) == 2


def test_weight_name_survives_derivation():
    g = sw.Graph(3, [(0, 1), (1, 2)], directed=True, weights=[2, 3], weight_name="km")
    derived = g.reverse(), g.to_undirected(), g.subgraph([1, 0]), convert_graph(g, directed=False)
    assert {graph.weight_name for graph in derived} == {"km"}


@pytest.mark.parametrize("directed", [False, True])
def test_igraph_conversion(directed):
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph(4, [(1, 0), (1, 0), (1, 2), (2, 2)], directed=directed)
    assert sw.as_graph(graph) == sw.Graph(4, [(1, 0), (1, 2)], directed=directed)
    graph.vs["name"], graph.es["weight"] = list("abcd"), [2, 3, None, 9]
    expected = sw.Graph(4, [(1, 0), (1, 2)], directed=directed, weights=[5, 1], labels="abcd")
    assert sw.as_graph(graph) == expected
    assert convert_graph(graph, weights="length").edge_weights.tolist() == [2, 1]


def test_parallel_weights_are_summed():
    g = sw.as_graph(nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1), (1, 1)]))
    assert g.edge_weights.tolist() == [3]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sw.as_graph(np.ones((2, 3))), "must be square"),
        (lambda: sw.as_graph(np.array([[0, np.nan], [1, 0]])), "NaN at row 0, column 1"),
        (lambda: sw.as_graph(sparse.csr_array([[0, np.inf], [1, 0]])), "inf at row 0"),
        (lambda: sw.as_graph(np.array([["a"]])), "real numbers"),
        (lambda: sw.as_graph(pd.DataFrame([[0]], index=["a"], columns=["b"])), "no such column"),
        (lambda: sw.as_graph(nx.Graph([(0, 1, {"weight": "x"})])), "must be a number"),
        (lambda: sw.Graph(2, [(0, 2)]), "indices from .* got 2"),
        (lambda: sw.Graph(2, [(0, -1)]), "indices from .* got -1"),
        (lambda: sw.Graph(2, [(0, 0.5)]), "integer node indices"),
        (lambda: sw.Graph(3, [(0, 1, 2)]), "pairs"),
        (lambda: sw.Graph(2, [(0, 1)], weights=[1, 2]), "shape"),
        (lambda: sw.Graph(2, [(0, 1)], weights=[np.nan]), r"finite, got nan for edge \(0, 1\)"),
        (lambda: sw.Graph(2, labels="aa"), "distinct labels"),
        (lambda: sw.Graph(10**12), "n must be"),
    ],
)
def test_invalid_input_raises(make, message):
    with pytest.raises(ValueError, match=message):
        make()
