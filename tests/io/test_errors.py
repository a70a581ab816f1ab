"""Notes and errors are records, and only faults of the file are attributed to the file."""

import pickle
import warnings

import pytest

from swlib._core.messages import Option, get_error_message
from swlib.graphs import cleaning
from swlib.io import matrix_market

MATRIX_MARKET = "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"


def test_error_keeps_its_options_when_pickled(read_network):
    with pytest.raises(ValueError, match="cannot read network") as raised:
        read_network("a,b,1\nb,c,NaN\n")
    error = pickle.loads(pickle.dumps(raised.value))
    assert Option("missing", "zero") in get_error_message(error).parts


def test_notes_keep_their_records_when_pickled(read_network):
    g = read_network("a,b,1\nb,c,NaN\nc,c,2\n", missing="zero")
    notes = pickle.loads(pickle.dumps(g)).notes
    methods = [getattr(note, "methods", None) for note in notes]
    assert "We dropped 1 self-loop." in methods
    assert "We read 1 missing or infinite weight as no link." in methods
    assert Option("directed", True) in notes[-1].parts


@pytest.mark.parametrize("error_type", [OSError, EOFError, ValueError, IndexError])
def test_kernel_failure_is_not_attributed_to_the_file(read_network, monkeypatch, error_type):
    def raise_error(*_):
        raise error_type("kernel failed")

    monkeypatch.setattr(cleaning, "_equals_transpose", raise_error)
    with pytest.raises(error_type, match=r"^kernel failed$"):
        read_network(MATRIX_MARKET)


def test_parser_warning_is_not_attributed_to_the_file(read_network, monkeypatch):
    def emit_warning(*_, **__):
        warnings.warn("deprecated", DeprecationWarning, stacklevel=1)

    monkeypatch.setattr(matrix_market, "mmread", emit_warning)
    with warnings.catch_warnings(action="error"), pytest.raises(DeprecationWarning):
        read_network(MATRIX_MARKET)
