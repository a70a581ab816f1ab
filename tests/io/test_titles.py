"""A title that holds the delimiter must not become an edge."""

import pytest

EDGES = "a,b\n\nb,c\n,\nc,a\n"


@pytest.mark.parametrize("title", ["Friends, 2024", "Friends, by school, 2024", "A, B\nC, D"])
def test_wide_title_is_skipped(read_network, title):
    g = read_network(f"{title}\n\nFROM,TO\n{EDGES}")
    assert (g.labels, g.n_edges) == (("a", "b", "c"), 3)
    assert "above the table" in g.notes[0]


@pytest.mark.parametrize("top", ["Friends, 2024\n", "1,2\nfrom,to\n", "p,q\nq,r\nr,p\nfrom,to\n"])
def test_ambiguous_title_raises(read_network, top):
    with pytest.raises(ValueError, match="header"):
        read_network(top + EDGES)


def test_nodes_may_have_the_names_of_headings(read_network):
    assert read_network("x,y\nsource,target\nsource,a\n" + EDGES + "y,a\n").n_edges == 7
