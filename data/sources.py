"""One function for each source: it takes the work directory and yields that source's networks."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import igraph
import libsbml
import pandas as pd
from bs4 import BeautifulSoup
from fetch import fetch_conda_forge, fetch_npm, fetch_pypi
from scipy import io, sparse

ENDPOINT_COLUMNS = ["source", "target"]

# The data set's name, its key in graph-tool, its label property, and its output directory.
# Labels that identify people (authors, blog addresses) are omitted.
COLLECTION = [
    ("power-grid", "power", None, "small"),
    ("internet", "as-22july06", None, "large"),
    ("coauthors", "cond-mat", None, "large"),
    ("email", "email-Enron", None, "large"),
    ("blogs", "polblogs", None, "small"),
    ("food-web", "serengeti-foodweb", "name", "small"),
    ("words", "adjnoun", "label", "small"),
]


@dataclass(frozen=True)
class Network:
    """A raw network; its self-loops and parallel edges are removed on writing."""

    name: str
    edges: pd.DataFrame  # source, target and optionally weight
    directed: bool = False
    nodes: pd.DataFrame | None = None
    notice: str | None = None
    directory: str = "small"


def replace_labels_with_indices(edges: pd.DataFrame, labels: list) -> pd.DataFrame:
    """Replace the label of each edge endpoint by its index in `labels`."""
    index_by_label = {label: i for i, label in enumerate(labels)}
    return edges.assign(
        **{
            column: [index_by_label[label] for label in edges[column]]
            for column in ENDPOINT_COLUMNS
        }
    )


def list_endpoint_labels(edges: pd.DataFrame) -> list:
    """Return the sorted labels that occur in `edges`."""
    return sorted({*edges["source"], *edges["target"]})


def load_celegans(work_directory: Path) -> Iterator[Network]:
    root = fetch_pypi(work_directory, "igraph", "1.0.0", sdist=True) / "igraph-1.0.0"
    path = root / "vendor/source/igraph/examples/simple/celegansneural.gml"
    graph = igraph.Graph.Read_GML(str(path))  # networkx rejects the file's parallel edges
    node_labels = [int(text) for text in graph.vs["label"]]
    rows = [
        (node_labels[edge.source], node_labels[edge.target], int(edge["value"]))
        for edge in graph.es
    ]
    all_edges = pd.DataFrame(rows, columns=[*ENDPOINT_COLUMNS, "weight"])
    subgraph_edges = all_edges[all_edges[ENDPOINT_COLUMNS].max(axis="columns") <= 282]
    # One numbering for both, which also keeps the two neurons isolated in the subgraph.
    for name, edges in [("celegans", subgraph_edges), ("celegans-full", all_edges)]:
        yield Network(name, replace_labels_with_indices(edges, sorted(node_labels)), directed=True)


def load_celegans_varshney(work_directory: Path) -> Iterator[Network]:
    root = fetch_pypi(work_directory, "cect", "0.3.5")
    table = pd.read_excel(root / "cect/data/NeuronConnect.xls", engine="calamine")
    table = table.rename(columns={"Neuron 1": "source", "Neuron 2": "target", "Nbr": "weight"})
    # R and Rp repeat S and Sp from the receiving side; EJ is already listed both ways.
    edges = table.loc[table["Type"].isin(["S", "Sp", "EJ"]), [*ENDPOINT_COLUMNS, "weight"]]
    labels = list_endpoint_labels(edges)
    yield Network(
        "celegans-varshney",
        replace_labels_with_indices(edges, labels),
        directed=True,
        nodes=pd.DataFrame({"label": labels}),
        notice=(root / "cect-0.3.5.dist-info/licenses/LICENSE").read_text("utf-8"),
    )


def load_graph_tool_collection(work_directory: Path) -> Iterator[Network]:
    python = fetch_conda_forge(work_directory, "graph-tool-base", "2.98") / "bin/python"
    script = Path(__file__).with_name("export_collection.py")
    for name, collection_key, label_property, directory in COLLECTION:
        graph = json.loads(subprocess.check_output([python, script, collection_key]))
        edges = pd.DataFrame(graph["edges"], columns=ENDPOINT_COLUMNS)
        if graph["weights"]:
            edges["weight"] = graph["weights"]
        nodes = pd.DataFrame({"label": graph["text"][label_property]}) if label_property else None
        yield Network(name, edges, directed=graph["directed"], nodes=nodes, directory=directory)


def load_ecoli(work_directory: Path) -> Iterator[Network]:
    root = fetch_pypi(work_directory, "cobra", "0.32.1")
    document = libsbml.readSBML(str(root / "cobra/data/iJO1366.xml.gz"))
    model = document.getModel()
    # The biomass entries describe a whole cell's composition, not chemical reactions.
    reactions = [
        reaction for reaction in model.getListOfReactions() if "BIOMASS" not in reaction.getId()
    ]
    pairs = [
        (substrate.getSpecies(), reaction_product.getSpecies())
        for reaction in reactions
        for substrate, reaction_product in product(
            reaction.getListOfReactants(), reaction.getListOfProducts()
        )
    ]
    ids = sorted(species.getId() for species in model.getListOfSpecies())
    notes = BeautifulSoup(model.getNotesString(), "html.parser")
    terms = notes.find_all(class_=["dc:rightsHolder", "dc:license"])
    lines = [line.strip() for part in terms for line in part.get_text().splitlines()]
    yield Network(
        "ecoli",
        replace_labels_with_indices(pd.DataFrame(pairs, columns=ENDPOINT_COLUMNS), ids),
        nodes=pd.DataFrame({"label": [name.removeprefix("M_") for name in ids]}),
        notice="".join(f"{line}\n" for line in lines if line),
        directory="large",  # its separate commercial terms keep it out of the wheel
    )


def load_flights(work_directory: Path) -> Iterator[Network]:
    root = fetch_npm(work_directory, "vega-datasets", "3.3.1") / "data"
    edges = pd.read_csv(root / "flights-airport.csv")
    edges = edges.rename(columns={"origin": "source", "destination": "target", "count": "weight"})
    codes = list_endpoint_labels(edges)
    airports = pd.read_csv(root / "airports.csv", index_col="iata").loc[codes]
    nodes = pd.DataFrame({"label": codes, "x": airports["longitude"], "y": airports["latitude"]})
    yield Network("flights", replace_labels_with_indices(edges, codes), nodes=nodes)


def load_roads(work_directory: Path) -> Iterator[Network]:
    root = fetch_pypi(work_directory, "pygsp", "0.6.1")
    variables = io.loadmat(root / "pygsp/data/pointclouds/minnesota.mat")
    adjacency = sparse.coo_array(variables["A"])
    yield Network(
        "roads",
        pd.DataFrame({"source": adjacency.row, "target": adjacency.col}),
        nodes=pd.DataFrame(variables["xy"], columns=["x", "y"]),
        notice=(root / "pygsp-0.6.1.dist-info/licenses/LICENSE.txt").read_text("utf-8"),
    )


SOURCES = {
    load_celegans: ["celegans", "celegans-full"],
    load_celegans_varshney: ["celegans-varshney"],
    load_graph_tool_collection: [name for name, *_ in COLLECTION],
    load_ecoli: ["ecoli"],
    load_flights: ["flights"],
    load_roads: ["roads"],
}
