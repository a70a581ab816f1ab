"""Endpoint columns and relations come from the data, and each error's advice resolves it."""

import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import swlib as sw
from swlib._core.messages import Option, get_error_message

EDGES = sw.watts_strogatz(30, 6, 0.3, seed=0).edges + 1
RNG = np.random.default_rng(0)
START = np.sort(RNG.integers(100, 220, len(EDGES)))
COLUMNS = pd.DataFrame(
    {
        "giver": EDGES[:, 0],
        "taker": EDGES[:, 1],
        "row_number": np.arange(len(EDGES)) + 1,
        "second": 5000 + 20 * (np.arange(len(EDGES)) // 3),
        "day": [f"2024-03-{day:02}" for day in RNG.integers(1, 29, len(EDGES))],
        "site": 77,
        "rating": RNG.integers(1, 6, len(EDGES)),
        "score": RNG.integers(1, 31, len(EDGES)),
        "similarity": RNG.uniform(0.1, 1, len(EDGES)),
        "giver_class": [f"class {'ABC'[node % 3]}" for node in EDGES[:, 0]],
        "taker_class": [f"class {'ABC'[node % 3]}" for node in EDGES[:, 1]],
        "start": START,
        "end": START + RNG.integers(1, 9, len(EDGES)),
    }
)


def get_labelled_edges(g):
    labels = g.labels or range(g.n_nodes)
    return {frozenset((labels[tail], labels[head])) for tail, head in g.edges.tolist()}


def get_advice(read_network, content, name="network.csv"):
    with pytest.raises(ValueError, match="cannot read") as raised:
        read_network(content, name)
    return [part for part in get_error_message(raised.value).parts if isinstance(part, Option)]


def format_table(columns, header, label_format):
    table = COLUMNS[columns.split()].copy()
    table[["giver", "taker"]] = table[["giver", "taker"]].map(label_format)
    expected = set(map(frozenset, table[["giver", "taker"]].to_numpy().tolist()))
    return table.to_csv(index=False, header=header), expected


@pytest.mark.parametrize("label_format", [int, "p{}".format])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        "giver taker rating",
        "giver taker score",
        "giver taker day similarity rating",
        "row_number giver taker",
        "second giver taker",
        "second giver taker giver_class taker_class",
        "giver_class taker_class giver taker",
        "giver giver_class taker taker_class",
        "site day giver taker",
        "similarity giver taker",
    ],
)
def test_endpoints_are_found_and_noted(read_network, columns, header, label_format):
    text, expected = format_table(columns, header, label_format)
    g = read_network(text, header=header)
    assert get_labelled_edges(g) == expected
    names = [end if header else columns.split().index(end) + 1 for end in ("giver", "taker")]
    assert f"Took the endpoints from columns '{names[0]}' and '{names[1]}'." in g.notes


@pytest.mark.parametrize("label_format", [int, "p{}".format])
@pytest.mark.parametrize("columns", ["giver taker start end", "start end giver taker"])
def test_overlapping_times_raise_with_the_endpoints_as_advice(read_network, columns, label_format):
    text, expected = format_table(columns, True, label_format)
    option = get_advice(read_network, text)[0]
    assert get_labelled_edges(read_network(text, **{option.name: option.value})) == expected


@pytest.mark.parametrize("has_labels", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(0, 2, (20, 3)),
        RNG.poisson(3, (20, 6)),
        RNG.normal(size=(200, 2)),
        RNG.normal(size=(200, 7)),
        RNG.integers(0, 300, (400, 8)),
    ],
)
def test_incidence_tables_and_time_series_raise_without_an_option(read_network, values, has_labels):
    table = pd.DataFrame(values).add_prefix("x").add_prefix("unit ", axis=0)
    text = table.to_csv(index=has_labels, header=has_labels)
    assert get_advice(read_network, text) == []
    with pytest.raises(ValueError, match=r"two-mode.*time series"):
        read_network(text)


TYPED = nx.MultiGraph()
TYPED.add_edges_from([("a", "b"), ("b", "c")], type="kin")
TYPED.add_edges_from([("a", "b"), ("a", "c")], type="trade")
VERTICES = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
MULTIPLEX_FILES = {
    "long.csv": nx.to_pandas_edgelist(TYPED).to_csv(index=False),
    "layers.csv": "from,to,layer\na,b,kin\nb,c,kin\na,c,trade\n",
    "wide.csv": "from,to,kin,trade\na,b,1,1\nb,c,1,0\na,c,0,1\n",
    "a.graphml": "\n".join(nx.generate_graphml(TYPED)),
    "a.sif": "b kin a c\na trade c\n",
    "a.net": VERTICES + '*Edges :1 "kin"\n1 2\n2 3\n*Edges :2 "trade"\n1 3\n',
    "prefixes.net": VERTICES + "*Edges\n1: 1 2\n2: 1 3\n1: 2 3\n",
    "a.paj": f"*Network kin\n{VERTICES}*Edges\n1 2\n2 3\n*Vector v\n*Vertices 3\n1\n2\n3\n"
    f"*Network trade\n{VERTICES}*Edges\n1 3\n",
    "matrices.dl": "dl n=3 nm=2\nlabels:\na b c\nmatrix labels:\nkin trade\ndata:\n"
    "0 1 0\n1 0 1\n0 1 0\n0 0 1\n0 0 0\n1 0 0\n",
    "lists.dl": "dl n=3 nm=2 format=edgelist1\nlabels:\na b c\ndata:\n1 2\n2 3\n!\n1 3\n",
    "neighbours.txt": "a b\nb a c\nc b\n",
}


@pytest.mark.parametrize("name", MULTIPLEX_FILES)
def test_advice_selects_the_first_relation(read_network, name):
    option = get_advice(read_network, MULTIPLEX_FILES[name], name)[0]
    g = read_network(MULTIPLEX_FILES[name], name, **{option.name: option.value})
    assert get_labelled_edges(g) == {frozenset("ab"), frozenset("bc")}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("layers.csv", {"relation": "trade"}),
        ("a.sif", {"relation": ["trade"]}),
        ("a.net", {"matrix": "trade"}),
        ("a.paj", {"matrix": "trade"}),
        ("matrices.dl", {"matrix": "trade"}),
        ("lists.dl", {"matrix": "2"}),
    ],
)
def test_second_relation_keeps_all_nodes(read_network, name, options):
    g = read_network(MULTIPLEX_FILES[name], name, **options)
    assert (g.n_nodes, get_labelled_edges(g)) == (3, {frozenset("ac")})


def test_pooling_is_noted(read_network):
    categorised = MULTIPLEX_FILES["layers.csv"].replace("layer", "type")
    for g in (read_network(MULTIPLEX_FILES["long.csv"], relation="all"), read_network(categorised)):
        assert g.n_edges == 3
        assert any(note.startswith("Pooled the relations 'kin', 'trade'") for note in g.notes)


@pytest.mark.parametrize("name", ["layers.csv", "a.net"])
def test_unknown_relation_raises(read_network, name):
    with pytest.raises(ValueError, match=r"relation.*'gossip'"):
        read_network(MULTIPLEX_FILES[name], name, relation="gossip")


@pytest.mark.parametrize("total", ["Total,,9", "Sum,All,9", ",,9"])
def test_total_row_is_skipped(read_network, total):
    g = read_network(f"from,to,weight\na,b,2\nb,c,3\nc,a,4\n{total}\n")
    assert (g.n_nodes, g.edge_weights.sum()) == (3, 9)


def test_edge_whose_weight_equals_the_sum_is_kept(read_network):
    assert read_network("a,b,1\nb,c,1\nc,a,1\nx,y,3\n").n_edges == 4


@pytest.mark.parametrize(
    ("first_line", "labels"),
    [
        ("#news,bo", ("#news", "ana", "bo", "cy")),
        ("#ana,cy", ("ana", "bo", "cy")),
        ("#exported,today", ("ana", "bo", "cy")),
    ],
)
def test_hashtag_is_distinguished_from_a_comment(read_network, first_line, labels):
    assert read_network(f"{first_line}\nana,bo\nbo,cy\n").labels == labels


@pytest.mark.parametrize("label_format", [int, "p{}".format])
@pytest.mark.parametrize("extra", ["day", "second", "rating"])
def test_self_loops_do_not_make_the_endpoints_ambiguous(read_network, extra, label_format):
    text, expected = format_table(f"giver taker {extra}", True, label_format)
    loops = (
        f"{label_format(node)},{label_format(node)},{COLUMNS[extra][0]}\n" for node in range(1, 20)
    )
    assert get_labelled_edges(read_network(text + "".join(loops), header=True)) == expected


def test_regular_adjacency_list_is_advised(read_network):
    text = "".join(f"{node} {(node + 1) % 40} {(node + 2) % 40}\n" for node in range(40))
    assert Option("format", "adjlist") in get_advice(read_network, text)
    assert read_network(text, format="adjlist") == sw.ring_lattice(40, 4)


def test_spreadsheet_error_is_not_a_comment(read_network):
    assert read_network("time,from,to\n#DIV/0!,a,b\n5,b,c\n#N/A,c,a\n").n_edges == 3


def test_delimiters_inside_quotes_are_ignored(read_network):
    text = 'Source Target Spells\na b "[1, 2]; [4, 5]"\nb c "[1, 3]; [6, 7]"\n'
    assert read_network(text) == sw.Graph(3, [(0, 1), (1, 2)], labels="abc")


def test_workbook_with_group_headings_and_a_distant_style(read_network):
    expected = sw.Graph(6, sw.ring_lattice(6, 2).edges, labels="abcdef")
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append([None, None, "left", None, None, "right"])
    workbook.active.append([None, None, *"abcdef"])
    for label, row in zip("abcdef", expected.to_scipy().toarray(), strict=True):
        group = {"a": "left", "d": "right"}.get(label)
        workbook.active.append([group, label, *(value or None for value in row)])
    workbook.active["XFD9000"].number_format = "0.00"
    workbook.save(file)
    assert read_network(file.getvalue()) == expected
