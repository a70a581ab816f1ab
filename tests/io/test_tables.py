"""Edge lists and matrices as text, written as real programs write them."""

import gzip
import random
import re

import numpy as np
import pandas as pd
import pytest

import swlib as sw

# A triangle with a tail of two edges.
PAIRS = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)]
WEIGHTS = [1.5, 2, 1234.5, 4, 0.25]
NAMES = ["Ana", "Björn", "Chen Li", "Dev", "Eve"]
MATRIX = sw.Graph(5, PAIRS, weights=WEIGHTS).to_scipy().toarray()


def format_rows(pattern, mark="."):
    return "".join(
        pattern.format(
            a=NAMES[i], b=NAMES[j], i=i, j=j, w=str(w).replace(".", mark), row=row, r=row + 1
        )
        for row, ((i, j), w) in enumerate(zip(PAIRS, WEIGHTS, strict=True))
    )


def assert_expected_graph(g, labels, weights=WEIGHTS):
    assert g == sw.Graph(5, PAIRS, weights=weights, labels=labels)


NAMED_EDGE_LISTS = {
    "plain": "source,target,weight\n" + format_rows("{a},{b},{w}\n"),
    "no header": format_rows("{a},{b},{w}\n"),
    "unusual header": "person,friend,letters\n" + format_rows("{a},{b},{w}\n"),
    "columns in another order": "Weight,Target,Source\n" + format_rows("{w},{b},{a}\n"),
    "Gephi": "Source,Target,Type,Id,Label,timeset,Weight\n"
    + format_rows("{a},{b},Undirected,{row},,,{w}\n"),
    "R write.csv": '"","from","to","weight"\n' + format_rows('"{r}","{a}","{b}",{w}\n'),
    "R write.table": '"from" "to" "weight"\n' + format_rows('"{r}" "{a}" "{b}" {w}\n'),
    "R write.csv2": '"";"V1";"V2";"V3"\n' + format_rows('"{r}";"{a}";"{b}";{w}\n', ","),
    "pandas": ",0,1,2\n" + format_rows("{row},{a},{b},{w}\n"),
    "Excel": "\ufeffsep=;\r\nVon;Nach;Gewicht;;\r\n"
    + format_rows("{a};{b};{w};;\r\n", ",")
    + ";;;;\r\n",
    "thousands": "from,to,weight\n" + format_rows("{a},{b},{w}\n").replace("1234.5", '"1,234.5"'),
    "title": "Friends,,\n\nsource,target,weight\n" + format_rows("{a},{b},{w}\n"),
    "old Mac, padded": format_rows(" {a} , {b} , {w} \r"),
    "tabs": format_rows("{a}\t{b}\t{w}\n"),
    "decomposed accent": format_rows("{a},{b},{w}\n").replace("ö", "o\u0308", 1),
    "header twice": "from,to,weight\n" + format_rows("{a},{b},{w}\n") + "from,to,weight\n",
}
NUMBERED_EDGE_LISTS = {
    "mixed whitespace": format_rows(" {i}  {j}\t{w}\n"),
    "decimal commas": format_rows("{i} {j} {w}\n", ","),
    "networkx": format_rows("{i} {j} {{'colour': 'red', 'weight': {w}}}\n"),
    "MATLAB -ascii": format_rows("   {i:.7e}   {j:.7e}   {w}\n"),
    "KONECT with times": "% sym posweighted\n% 5 5 5\n" + format_rows("{i} {j} {w} 116{row}\n"),
    "commented header": "# weight,target,source\n" + format_rows("{w},{j},{i}\n"),
    "comment at the end": format_rows("{i},{j},{w}\n") + "# done, at last\n",
}
DATAFRAME = pd.DataFrame(MATRIX, NAMES, NAMES)
MATRICES = {
    "both labels": (DATAFRAME.to_csv(), NAMES),
    "named corner": (DATAFRAME.rename_axis("source").to_csv(sep="\t"), NAMES),
    "header only": (DATAFRAME.to_csv(index=False), NAMES),
    "row names only": (DATAFRAME.to_csv(header=False), NAMES),
    "columns in another order": (DATAFRAME.iloc[:, ::-1].to_csv(), NAMES),
    "Gephi and Excel": (DATAFRAME.to_csv(sep=";", decimal=","), NAMES),
    "R write.table": (DATAFRAME.to_csv(sep=" ", index_label=False, quoting=2), NAMES),
    "R's column names": (DATAFRAME.rename(columns={"Chen Li": "Chen.Li"}).to_csv(), NAMES),
    "blanks for zeros": (DATAFRAME.replace(0, np.nan).to_csv(), NAMES),
    "upper triangle": (DATAFRAME.where(np.triu(MATRIX >= 0)).to_csv(), NAMES),
    "lower triangle": (pd.DataFrame(np.tril(MATRIX)).to_csv(header=False, index=False), None),
    "bare": (DATAFRAME.to_csv(header=False, index=False), None),
    "aligned": (DATAFRAME.to_string(header=False, index=False), None),
    "numbered": (pd.DataFrame(MATRIX).to_csv(), None),
    "numbered header": (pd.DataFrame(MATRIX).to_csv(index=False), None),
    "NaN diagonal": (DATAFRAME.mask(np.eye(5) > 0).to_csv(na_rep="NA"), NAMES),
}


@pytest.mark.parametrize("form", NAMED_EDGE_LISTS)
def test_edge_lists_of_names(read_network, form):
    assert_expected_graph(read_network(NAMED_EDGE_LISTS[form]), NAMES)


@pytest.mark.parametrize("form", NUMBERED_EDGE_LISTS)
def test_edge_lists_of_numbers(read_network, form):
    assert_expected_graph(read_network(NUMBERED_EDGE_LISTS[form], "out.network"), None)


@pytest.mark.parametrize("form", MATRICES)
def test_matrices(read_network, form):
    text, labels = MATRICES[form]
    assert_expected_graph(read_network(text), labels)


def test_gzip_and_encodings(read_network):
    assert_expected_graph(
        read_network(gzip.compress(NAMED_EDGE_LISTS["plain"].encode()), "a.csv.gz"), NAMES
    )
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(ValueError, match="encoding="):
            read_network(NAMED_EDGE_LISTS["plain"].encode(encoding))
        assert_expected_graph(
            read_network(NAMED_EDGE_LISTS["plain"].encode(encoding), encoding=encoding), NAMES
        )


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    DATAFRAME.to_excel(path, startrow=2, startcol=1)
    assert_expected_graph(sw.read_graph(path), NAMES)
    with pd.ExcelWriter(path) as book:
        DATAFRAME.to_excel(book, sheet_name="matrix")
        pd.DataFrame(PAIRS, columns=["Source", "Target"]).to_excel(book, sheet_name="edges")
    with pytest.raises(ValueError, match=r"'matrix', 'edges'.*matrix="):
        sw.read_graph(path)
    assert_expected_graph(sw.read_graph(path, matrix="edges"), None, None)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1 99999999999999999999\n1 99999999999999999998\n", (1, 10**20 - 2, 10**20 - 1)),
        ("7,007\n7,8\n", ("007", "7", "8")),
        ("99999,1e+05\n100000,3\n", (3, 99999, 100000)),
        ("from,to\nNA,ZA\nnull,ZA\n", ("NA", "ZA", "null")),
        ("#a,#b\n#b,c\n", ("#a", "#b", "c")),
        ('"Li, Chen",Ana\nAna,C#\n', ("Ana", "C#", "Li, Chen")),
        ("V1,V2\nV2,V10\n", ("V1", "V2", "V10")),
        ("node1,node2\na,b\nb,c\n", ("a", "b", "c")),
    ],
)
def test_ids_are_parsed_as_labels(read_network, text, labels):
    g = read_network(text)
    assert (g.labels, g.n_edges) == (labels, 2)


def test_result_is_independent_of_row_order(read_network):
    lines = [f"n{i % 7},n{i % 5},{0.1 * i + 0.1}\n" for i in range(140)]
    first = read_network("".join(lines))
    random.Random(0).shuffle(lines)
    assert read_network("".join(lines)) == first


@pytest.mark.parametrize(
    ("text", "options", "directed", "edges", "note"),
    [
        ("1 2\n2 1\n2 3\n", {}, False, 2, "Merged 1 pair of opposite"),
        ("1 2\n2 1\n2 3\n", {"directed": True}, True, 3, None),
        ("1 2\n2 1\n2 3\n3 2\n", {}, False, 2, "both directions"),
        ("# Directed graph: a.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", {}, True, 2, None),
        ("% asym unweighted\n1 2\n2 3\n", {"directed": False}, False, 2, "Ignored directions"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", {}, False, 3, "two-mode"),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", {}, True, 3, "opposite arcs"),
        ("1 1\n1 2\n1 2\n2 3\n", {}, False, 2, "1 self-loop.*1 repeated edge"),
        ("from,to,weight\na,b,0\nb,c,2\n", {}, False, 1, "1 edge of weight 0"),
        ("# Nodes: 9 Edges: 20\n1 2\n2 3\n3 4\n", {}, False, 3, "complete"),
        ("from,to\nAna,Bo\nana,Bo\n", {}, False, 2, "look alike"),
        ("0 1 0\n0 0 1\n1 0 0\n", {}, True, 3, "not symmetric"),
        ("0 1 1\n1 0 1\n1 1 0\n", {}, False, 3, None),
        ("0 1 1\n1 2 1\n0 2 0.1\n", {}, False, 3, "column '3'"),
        (",a,b\na,FALSE,TRUE\nb,TRUE,FALSE\n", {}, False, 1, None),
    ],
)
def test_directions_and_notes(read_network, text, options, directed, edges, note):
    g = read_network(text, **options)
    assert (g.directed, g.n_edges) == (directed, edges)
    notes = " ".join(text for text in g.notes if not text.startswith("Took the endpoints"))
    assert re.search(note, notes) if note else not notes


def test_merged_weights(read_network):
    assert read_network("a,b,2\nb,a,2\n").edge_weights.tolist() == [2]
    assert read_network("a,b,2\nb,a,3\n").edge_weights.tolist() == [5]
    assert read_network("a,b,2\na,b,3\n", repeated="min").edge_weights.tolist() == [2]


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("doctor,patient\nAna,Bo\nBo,Cy\n", {"header": True}, 2),
        ("4 3\n1 2\n2 3\n3 4\n", {"header": True}, 3),
        ("1 2 3\n2 3 1\n3 1 2\n", {"layout": "edges"}, 3),
        ('a,b,"1,234"\nb,c,5\n', {"decimal": ","}, 2),
        ("a;b;1.234\nb;c;5\n", {"decimal": "."}, 2),
        ("a pp b\nb pp c\nc pp d\na pp d\n", {"ends": (1, 3)}, 4),
        ("a,b,1\nb,c,NaN\n", {"missing": "zero"}, 1),
        ("a,b,#DIV/0!\nb,c,2\nc,a,3\na,d,4\n", {"weight_from": "none"}, 4),
        ("a:b\nb:c\n", {"delimiter": ":"}, 2),
        ("0 1 2 3 4\n1 0 1 0 0\n2 1 0 1 0\n3 0 1 0 1\n4 0 0 1 0\n", {"header": True}, 3),
    ],
)
def test_ambiguity_error_names_the_resolving_option(read_network, text, options, edges):
    with pytest.raises(ValueError, match=f"`{next(iter(options))}="):
        read_network(text)
    assert read_network(text, **options).n_edges == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# only this\n", "no rows"),
        ("source,target\n", "no edges"),
        ("source,target\na,b\nc\n", "line 3 does not name both ends"),
        ("source,target\na,b\nLi, Chen,b\n", "line 3 has 3 cells"),
        ("Ana Bo\nBo Chen Li\nAna Cy\nCy Bo\n", "line 2 has 3 cells"),
        ('from,to\na,"b\nb,c\nc,d\n', "quote"),
        ("Id,Label\n1,Ana\n2,Bo\n", "table of nodes"),
        ("1.23457E+17,5\n5,6\n6,7\n", "rounded"),
        ("0,1,1,0,1\n1,0,1,0,0\n1,1,0,1,0\n", "3 rows and 5 columns"),
        ("0.31,0.52\n0.11,0.92\n0.5,0.25\n", "not a square"),
        (",a,b,c\na,0,NaN,1\nb,1,0,1\nc,1,1,0\n", "from 'a' to 'b' is missing"),
        (DATAFRAME.rename(index={"Eve": "Eva"}).to_csv(), "row 'Eva' but no such column"),
        (DATAFRAME.rename(index={"Eve": "Total"}, columns={"Eve": "Total"}).to_csv(), "totals"),
        (DATAFRAME.to_csv().replace("0.25", "few", 1), "line 5: 'few' is not a number"),
        ("# Nodes: 9000000000 Edges: 3\n1 2\n2 3\n3 4\n", "too large"),
        ('{"nodes": []}', "JSON"),
        ("<!DOCTYPE html><html>", "web page"),
    ],
)
def test_invalid_table_error_names_the_cause(read_network, text, message):
    with pytest.raises(ValueError, match=f"cannot read network.csv: .*{message}"):
        read_network(text)
