"""Ctrl-C. Calls that fail to stop would outlast the script's limit of five minutes."""

import sys

import pytest

from tests._core.long_calls import iter_long_calls

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="os.kill would end the process"),
]


def test_long_calls_stop(python):
    output = python("-m", "tests._core.long_calls", "interrupt_each_call")
    expected = [f"{call.func.__name__} interrupted" for call in iter_long_calls(20)]
    assert output.splitlines() == expected


def test_kernels_that_return_tuples_do_not_crash(python):
    assert python("-m", "tests._core.long_calls", "interrupt_tuple_kernels") == "survived"


def test_ctrl_c_is_not_lost_during_compilation(python):
    assert python("-m", "tests._core.long_calls", "interrupt_compilation") == "stopped"


def test_the_threads_of_a_sweep_stop_too(python):
    assert python("-m", "tests._core.long_calls", "interrupt_sweep") == "True True"
