"""The formats other than tables, damaged and oversized files, and real published files."""

import gzip
import io
import json
import pickle
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse

import swlib as sw
from swlib.io import parsing

SHARED = Path(__file__).parents[3] / "shared"
NAMES = ["Ana", "Björn", "Chen Li", "<Dev>", "Eve"]


def make_example(directed, labels=None):
    pairs = [(0, 1), (2, 0), (1, 2), (2, 3), (3, 4)]
    return sw.Graph(5, pairs, directed=directed, weights=[1.5, 2, 1e-5, 4, 1], labels=labels)


def to_dense(g):
    return g.to_scipy().toarray()


def encode_zip(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


WRITERS = {
    "a.json": lambda g, path: path.write_text(json.dumps(nx.node_link_data(g.to_networkx()))),
    "a.graphml": lambda g, path: nx.write_graphml(g.to_networkx(), path),
    "a.gexf": lambda g, path: nx.write_gexf(g.to_networkx(), path),
    "a.gml": lambda g, path: nx.write_gml(g.to_networkx(), path),
    "a.net": lambda g, path: nx.write_pajek(g.to_networkx(), path),
    "a.mat": lambda g, path: scipy_io.savemat(path, {"W": to_dense(g), "names": g.labels, "n": 5}),
    "sparse.mat": lambda g, path: scipy_io.savemat(
        path, {"Problem": {"A": g.to_scipy(), "names": np.array(g.labels, object)}}
    ),
    "a.npz": lambda g, path: np.savez_compressed(path, W=to_dense(g), names=g.labels),
    "a.mtx": lambda g, path: scipy_io.mmwrite(path, g.to_scipy()),
    "dense.mtx": lambda g, path: scipy_io.mmwrite(path, to_dense(g)),
    "a.npy": lambda g, path: np.save(path, np.asfortranarray(to_dense(g))),
    "sparse.npz": lambda g, path: sparse.save_npz(path, g.to_scipy()),
}
LABELS = {"a.mtx": range(1, 6), "dense.mtx": range(1, 6), "a.npy": None, "sparse.npz": None}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_plain_compressed_and_truncated(tmp_path, name, directed):
    path, expected = tmp_path / name, make_example(directed, LABELS.get(name, NAMES))
    WRITERS[name](expected, path)
    assert sw.read_graph(path) == expected
    data = path.read_bytes()
    (tmp_path / "unnamed").write_bytes(gzip.compress(data))
    assert sw.read_graph(tmp_path / "unnamed") == expected
    (tmp_path / "a.zip").write_bytes(encode_zip({"data/" + name: data, "README.txt": b"Hello"}))
    assert sw.read_graph(tmp_path / "a.zip") == expected
    if name != "a.net":  # which does not say how many links follow
        path.write_bytes(data[: len(data) * 2 // 3])
        with pytest.raises(ValueError, match="cannot read"):
            sw.read_graph(path)


GEPHI = """<?xml version='1.0' encoding='UTF-8'?>
<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed" mode="static">
<nodes><node id="0" label="a"/><node id="1" label="b"/><node id="2" label="c"/></nodes>
<edges><edge id="0" source="0" target="1" weight="2.0"/><edge id="1" source="1" target="2" {}/>
</edges></graph></gexf>"""
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="Weight" attr.type="double"><default>3</default></key>
<graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
<edge source="a" target="b"><data key="w">2</data></edge><edge source="b" target="c" {}/>
</graph></graphml>"""
GML = """Creator "a graph [ tool" graph [ directed 1 node [ id 5 label "x" ] node [ id 6 label "x" ]
node [ id 7 label "y" ] edge [ source 5 target 6 value 1 ] edge [ source 5 target 6 value 1 ]
edge [ source 6 target 7 value 1e-05 ] ]"""
D3 = """{{"nodes": [{{"name": "a"}}, {{"name": "b"}}, {{"name": "c"}}],
"links": [{{"source": {}, "target": {}}}, {{"source": {}, "target": {}}}]}}"""
CYTOSCAPE = json.dumps(nx.cytoscape_data(nx.path_graph("abc")))
CHAIN = [[0, 2, 0], [0, 0, 1], [0, 0, 0]]
PATH = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("text", "matrix"),
    [
        (GEPHI.format(""), [[0, 2, 0], [0, 0, 1], [0, 0, 0]]),
        (GEPHI.format('type="undirected"'), [[0, 2, 0], [0, 0, 1], [0, 1, 0]]),
        (GRAPHML.format(""), [[0, 2, 0], [2, 0, 3], [0, 3, 0]]),
        (GRAPHML.format('directed="true"'), [[0, 2, 0], [2, 0, 3], [0, 0, 0]]),
        (GML, [[0, 2, 0], [0, 0, 1e-5], [0, 0, 0]]),
        ("*Vertices 3\r\n*Edges\r\n1 2\r\n", [[0, 1, 0], [1, 0, 0], [0, 0, 0]]),
        ('*vertices 2\n1 "a" 0.1 0.2\n2 "a"\n*arcs\n1 2 3 c Blue\n', [[0, 3], [0, 0]]),
        ("% a\n*Vertices 3\n*Arcs\n1 2 2\n*Edges\n2 3\n", [[0, 2, 0], [0, 0, 1], [0, 1, 0]]),
        ("*Vertices 3\n*Arcslist\n1 2 3\n", [[0, 1, 1], [0, 0, 0], [0, 0, 0]]),
        ("*Vertices 2\n*Matrix\n0 2\n3 0\n", [[0, 2], [3, 0]]),
        (GEPHI.format("").replace("//gexf.net/1.3", "//www.gexf.net/1.3"), CHAIN),
        (GEPHI.format("").replace(' xmlns="http://gexf.net/1.3"', ""), CHAIN),
        (GEPHI.format('start="2001"').replace("static", "dynamic"), CHAIN),
        (GEPHI.format('type="mutual"'), [[0, 2, 0], [0, 0, 1], [0, 1, 0]]),
        (GRAPHML.format('directed="1"'), [[0, 2, 0], [2, 0, 3], [0, 0, 0]]),
        (
            GRAPHML.format("").replace("double", "int").replace(">2<", ">0.5<"),
            [[0, 0.5, 0], [0.5, 0, 3], [0, 3, 0]],
        ),
        (GML.replace('label "y"', 'label "y" a -Inf b NaN'), [[0, 2, 0], [0, 0, 1e-5], [0, 0, 0]]),
        ('*Vertices 3\n*Description\ntext\n*Arcs :1 "x"\n1 2 2\n2 3\n', CHAIN),
        ("*Vertices 3\n*Arcs\n1 2 2\n2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n", CHAIN),
        ("c roads\np sp 3 2\na 1 2 2\na 2 3 1\n", CHAIN),
        ("p min 3 2\nn 1 5\na 1 2 0 9 2\na 2 3 0 9 1\n", CHAIN),
        ("p col 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", PATH),
        ('dl n 3 format = el1\nlabels:\n"A a",B\nC\ndata:\n1,2,2\n2 3\n', CHAIN),
        ("DL N=3\nformat=edgelist1\nlabels embedded:\ndata:\nx y 2\nY z\n", CHAIN),
        (
            "dl n=3 labels embedded\ndata:\nx y z\nx 0 2 0\ny 0 0 1\nz 1 0 0\n",
            [[0, 2, 0], [0, 0, 1], [1, 0, 0]],
        ),
        ("dl n=3 format=lowerhalf diagonal=absent\ndata:\n1\n0 1\n", PATH),
        ("dl n=3 format=upperhalf\ndata:\n0 1 0\n0 1\n0\n", PATH),
        ("dl n=3 format=nodelist1\ndata:\n2 1 3\n", [[0, 0, 0], [1, 0, 1], [0, 0, 0]]),
        (D3.format(0, 1, 1.0, 2.0), PATH),
        (D3.format('"a"', '"b"', '"b"', '"c"'), PATH),
        (CYTOSCAPE, PATH),
        ("% asym positive\n1 2 2\n2 3\n", CHAIN),
        ("% sym dynamic\n3 1 -1 9\n1 2 +1 1\n1 3 +1 2\n2 3 +1 3\n2 3 -1 4\n3 2 +1 5\n", PATH),
        ("%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1", [[0, 1], [1, 0]]),
    ],
)
def test_dialects(tmp_path, text, matrix):
    (tmp_path / "file").write_text(text)
    assert to_dense(sw.read_graph(tmp_path / "file")).tolist() == matrix


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sif", "b pp a c\nb pp a\nd\n"),
        ("a.sif", "a\tbinds to\tb\nb\tbinds to\tc\nd\n"),
        ("a.adjlist", "#script.py\n# GMT today\n# \na b\nb c\nc\nd\n"),
        ("a.adjlist", "a: b\nb: a, c\nc: b\nd:\n"),
    ],
)
def test_neighbour_lists_keep_isolated_nodes(read_network, name, text):
    g = read_network(text, name)
    assert g == sw.Graph(4, [(0, 1), (1, 2)], labels="abcd")
    assert g.multiplicities is None


def test_sif_names_are_normalised(read_network):
    g = read_network("Bj\u00f6rn pp Ana\nBjo\u0308rn pp ana\n", "a.sif")
    assert g.n_nodes == 3
    assert any("look alike" in note for note in g.notes)


@pytest.mark.parametrize("size_line", ["", "4 4 4\n"])
def test_mtx_without_a_banner_is_an_edge_list(read_network, size_line):
    g = read_network(size_line + "1 2\n2 3\n3 4\n4 1\n", "a.mtx")
    assert g == sw.Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)], labels=[1, 2, 3, 4])


def test_zip_member_is_selected_by_name(read_network):
    data = encode_zip({"nodes.csv": b"id,label\n1,a\n", "edges.csv": b"1 2\n2 3\n"})
    assert read_network(data, matrix="edges.csv").n_edges == 2


def test_arrays_of_edges(tmp_path):
    for edges in (np.array([[7, 9], [9, 2**60], [7, 8]]), np.array([[7, 9, 7], [9, 2**60, 8]])):
        np.save(tmp_path / "edges.npy", np.tile(edges, (2, 1) if len(edges) == 3 else (1, 2)))
        g = sw.read_graph(tmp_path / "edges.npy")
        assert g == sw.Graph(4, [(0, 2), (2, 3), (0, 1)], labels=[7, 8, 9, 2**60])


def test_several_matrices_require_a_selection(tmp_path):
    path = tmp_path / "two.mat"
    scipy_io.savemat(path, {"one": to_dense(make_example(True)), "two": np.ones((3, 3), np.uint8)})
    with pytest.raises(ValueError, match=r"'one', 'two'.*matrix="):
        sw.read_graph(path)
    assert sw.read_graph(path, matrix="one") == make_example(True)


def encode_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def encode_npy_header(shape):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


MATRIX_MARKET = b"%%MatrixMarket matrix coordinate real general\n"
INVALID_FILES = {
    "pickled": encode_npy(np.array([{}, {}])),
    "a pickle": pickle.dumps([1]),
    "no square matrix": encode_npy(np.zeros((4, 5, 5))),
    "real numbers": encode_npy(np.ones((4, 4), complex)),
    "too large: 10,000,000,000 entries": encode_npy_header((10**5, 10**5)),
    "too large: 2,000,000,000 nodes": MATRIX_MARKET + b"2000000000 2000000000 1\n1 2 1\n",
    "too large: 9,000,000,000 entries": MATRIX_MARKET + b"5 5 9000000000\n1 2 1\n",
    "too large: 99,999,999,999 nodes": b"*Vertices 99999999999\n",
    "not square": MATRIX_MARKET + b"2 3 1\n1 2 1\n",
    "line 3 does not contain valid real": MATRIX_MARKET + b"2 2 1\n1 2 1,5\n",
    "line 3: '3' is not a vertex": b"*Vertices 2\n*Edges\n1 3\n",
    "-v7": b"MATLAB 7.3 MAT-file" + bytes(200),
    "entities": b'<!DOCTYPE g [<!ENTITY a "b">]><graphml></graphml>',
    "2 graphs": b"<graphml><graph ></graph><graph ></graph></graphml>",
    "files 'a.csv', 'b.csv'.*matrix=": encode_zip({"a.csv": b"1 2", "b.csv": b"3 4"}),
    "nested": encode_zip({"a.zip": encode_zip({"a.csv": b"1 2"})}),
    "does not use deflate": encode_zip({"a.csv": b"1 2"}, zipfile.ZIP_BZIP2),
    "too large: 7,000,000 nodes": b"DL n=7000000 format=edgelist1\ndata:\n1 2\n",
    "too large: 36,000,000 entries": b"DL n=6000\ndata:\n0 1\n",
    "too large: 8,000,000 nodes": b"p edge 8000000 1\ne 1 2\n",
    "line 2: '4' is not a vertex": b"p edge 3 1\ne 1 4\n",
    "must have 4 entries, got 3": b"dl n=2\ndata:\n0 1 1\n",
    "3 columns are not the same nodes": b"dl nr=2, nc=3\ndata:\n0 1 1\n1 0 0\n",
    "endpoint 'z'": b'{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "z"}]}',
    "line 3 is outside any known section": b"*Vertices 2\n*Arcz\n1 2\n",
    "damaged": gzip.compress(b"1 2\n" * 99)[:-9],
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_invalid_file_error_names_the_cause(tmp_path, message):
    (tmp_path / "file").write_bytes(INVALID_FILES[message])
    with pytest.raises(ValueError, match=message):
        sw.read_graph(tmp_path / "file")


def test_sparse_indices_and_shape_are_validated(tmp_path):
    parts = {"format": "csr", "data": [1.0], "indices": [10**6], "indptr": [0, 1, 1]}
    for shape, message in (((2, 2), "indices"), ((10**9, 10**9), "too large")):
        np.savez(tmp_path / "a.npz", shape=shape, **parts)
        with pytest.raises(ValueError, match=message):
            sw.read_graph(tmp_path / "a.npz")


def test_size_limit_applies_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_BYTES", 1000)
    for content in (
        b"1 2\n" * 300,
        gzip.compress(b"1 2\n" * 300),
        encode_zip({"a": b"1 2\n" * 300}),
    ):
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(ValueError, match="too large"):
            sw.read_graph(tmp_path / "file")


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("samples/got-edges.csv", (107, 352, 0.551443, 2.903897, 0.398331)),
        ("samples/foodweb-baydry.konect", (128, 2106, 0.334642, 1.772392, 0.624303)),
        ("samples/chesapeake.mtx", (39, 170, 0.450237, 1.835358, 0.603914)),
        ("samples/Cat53_cortex.net", (53, 523, 0.667501, 1.653120, 0.684325)),
        ("samples/celegansneural.gml", (297, 2148, 0.292363, 2.455319, 0.444823)),
        ("samples/strucMatrix_ctx.csv", (68, 697, 0.561596, 1.729148, 0.647132)),
        ("data/as20000102.txt", (6474, 12572, 0.252222, 3.705003, 0.290399)),
        ("data/cat.mat", (52, 515, 0.664165, 1.635747, 0.690171)),
    ],
)
def test_published_files(file, expected):
    if not (SHARED / file).exists():
        pytest.skip("the published files are not beside the repository")
    g = sw.read_graph(SHARED / file, directed=False, matrix="CIJctx")
    actual = g.n_nodes, g.n_edges, sw.clustering(g), sw.path_length(g), sw.global_efficiency(g)
    assert actual == pytest.approx(expected, abs=1e-6)
