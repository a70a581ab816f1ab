"""The command's reading flags, and its advice when a file is ambiguous."""

import json
import re
import shlex

import networkx as nx
import pytest

from swlib.cli.main import main

EDGES = list(nx.karate_club_graph().edges)


@pytest.fixture
def run_report(tmp_path, capsys):
    """Return the JSON report on `text`, or the error message."""

    def run(text, *flags):
        (tmp_path / "a.csv").write_text(text)
        status = main(["report", str(tmp_path / "a.csv"), "--json", "--nulls", "19", *flags])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_endpoint_columns_are_reported(run_report):
    rows = "".join(f"{900 + row},{u},{v}\n" for row, (u, v) in enumerate(EDGES))
    report = run_report("clock,caller,callee\n" + rows)
    assert (report["nodes"], report["edges"]) == (34, 78)
    assert "Took the endpoints from columns 'caller' and 'callee'." in report["notes"]


def test_advised_relation_flag_resolves_the_error(run_report):
    text = (
        "from,to,relation\n"
        + "".join(f"{u},{v},sparring partner\n" for u, v in EDGES)
        + "0,33,rival\n"
    )
    flags = shlex.split(re.search(r"select one with (.*?), or", run_report(text))[1])
    assert run_report(text, *flags)["edges"] == 78
    assert run_report(text, *flags, "--relation", "rival")["edges"] == 79


@pytest.mark.parametrize("name", ["distance", "fibre_length", "roadKm"])
def test_density_does_not_keep_the_farthest_pairs(run_report, name):
    pairs = nx.complete_graph(20).edges
    text = f"from,to,{name}\n" + "".join(f"{u},{v},{min(v - u, 20 + u - v)}\n" for u, v in pairs)
    assert "--weights length" in run_report(text, "--density", "0.21")
    report = run_report(text, "--density", "0.21", "--weights", "length")
    assert report["edges"] == 40
    assert any("shortest" in note and "weight 2" in note for note in report["notes"])


def test_repeated_edges_are_strengths(run_report):
    listed = "".join(f"{u},{v}\n" * (1 + u % 3) for u, v in EDGES)
    weighted = "".join(f"{u},{v},{1 + u % 3}\n" for u, v in EDGES)
    actual, expected = (run_report(text, "--weights", "strength") for text in (listed, weighted))
    assert actual["measures"] == expected["measures"]
